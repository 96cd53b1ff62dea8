#include "analysis/model/result.h"

#include <algorithm>

namespace pmubench {

const Column* Series::find(std::string_view metric) const {
    for (const Column& candidate : columns) {
        if (candidate.metric == metric) {
            return &candidate;
        }
    }
    const Column* match = nullptr;
    for (const Column& candidate : columns) {
        if (names_metric(metric, candidate.metric)) {
            if (match != nullptr) {
                return nullptr;
            }
            match = &candidate;
        }
    }
    return match;
}

Column& Series::column(std::string_view metric) {
    for (Column& candidate : columns) {
        if (candidate.metric == metric) {
            return candidate;
        }
    }
    return columns.emplace_back(std::string(metric));
}

std::string short_commit(const std::string& commit) {
    const bool hash = commit.size() >= 40 && commit.find_first_not_of("0123456789abcdef") >= 40;
    return hash ? commit.substr(0, 10) + commit.substr(std::min(commit.find('-'), commit.size())) : commit;
}

MetricInfo Result::info(std::string_view metric) const {
    const auto found = metrics.find(metric);
    return found == metrics.end() ? describe_metric(metric) : found->second;
}

} // namespace pmubench
