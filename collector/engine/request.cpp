#include "collector/engine/request.h"

namespace pmubench {

Suite paired_suite(Suite baseline, const Suite& candidate) {
    baseline.design = {Design::Kind::paired, {"baseline", "candidate"}};
    for (std::size_t i = 0; i < baseline.benchmarks.size(); ++i) {
        std::vector<SuiteSide>& sides = baseline.benchmarks[i].sides;
        sides.push_back(candidate.benchmarks[i].sides.front());
        sides.front().workload.key.labels[labels::variant] = baseline.design.variants.front();
        sides.back().workload.key.labels[labels::variant] = baseline.design.variants.back();
    }
    return baseline;
}

} // namespace pmubench
