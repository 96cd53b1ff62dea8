#include "analysis/model/ratios.h"

#include <algorithm>
#include <array>

namespace pmubench {
namespace {

constexpr StandardRatio miss_rate(const char* name, const char* formula, const char* description) {
    return {name, formula, Better::lower, true, true, description};
}

constexpr StandardRatio overhead_share(const char* name, const char* formula, const char* description) {
    return {name, formula, Better::lower, true, false, description};
}

constexpr StandardRatio overhead_ratio(const char* name, const char* formula, Better better, const char* description) {
    return {name, formula, better, false, false, description};
}

constexpr std::array standard_ratio_table{
    StandardRatio{"ipc", "instructions / cycles", Better::higher, false, true, "instructions per cycle"},
    miss_rate("branch-miss-rate", "branch-misses / branches", "mispredicted share of branches"),
    miss_rate("cache-miss-rate", "cache-misses / cache-references", "share of cache references that miss"),
    miss_rate("L1-dcache-load-miss-rate", "L1-dcache-load-misses / L1-dcache-loads",
              "share of loads that miss the L1 data cache"),
    miss_rate("L1-icache-load-miss-rate", "L1-icache-load-misses / L1-icache-loads",
              "share of fetches that miss the L1 instruction cache"),
    miss_rate("LLC-load-miss-rate", "LLC-load-misses / LLC-loads", "share of last-level cache loads that miss"),
    miss_rate("dTLB-load-miss-rate", "dTLB-load-misses / dTLB-loads", "share of data TLB loads that miss"),

    overhead_share("fetch-stalls-per-cycle", "fetch-stalls / cycles", "share of cycles with instruction fetch stalled"),
    overhead_share("decode-stalls-per-cycle", "decode-stalls / cycles", "share of cycles with the decoder stalled"),
    overhead_share("resource-stalls-per-cycle", "resource-stalls / cycles", "share of cycles that wait for a resource"),
    overhead_ratio("data-references-per-instruction", "data-references / instructions", Better::neither,
                   "loads and stores per instruction"),
    overhead_ratio("branches-per-instruction", "branches / instructions", Better::neither, "branches per instruction"),
    overhead_ratio("l1d-miss-latency", "l1d-miss-cycles / l1d-lines-in", Better::lower,
                   "cycles that an L1 data miss is outstanding"),
    overhead_share("l1d-miss-rate", "l1d-lines-in / data-references", "L1 data lines allocated per data reference"),
    overhead_share("l1i-miss-rate", "ifetch-misses / instruction-fetches", "L1 instruction misses per fetch"),
    overhead_share("itlb-miss-rate", "itlb-walks / instruction-fetches", "instruction TLB misses per fetch"),
    overhead_share("l2-miss-rate", "l2-lines-in / (data-references + instruction-fetches)",
                   "L2 lines allocated per data reference or fetch"),
    overhead_share("nta-prefetch-miss-rate", "nta-prefetch-misses / nta-prefetches",
                   "share of non-temporal prefetches that miss every cache"),
    overhead_ratio("data-references-per-nta-prefetch", "data-references / nta-prefetches", Better::neither,
                   "loads and stores per non-temporal prefetch"),
    overhead_ratio("taken-per-branch", "branches-taken / branches", Better::neither, "taken share of branches"),
    overhead_share("taken-misses-per-branch", "branch-misses-taken / branches",
                   "share of branches that are taken and mispredicted"),
    overhead_share("btb-misses-per-branch", "branch-target-misses / branches",
                   "branch target buffer misses per branch"),
    overhead_share("bogus-per-branch", "bogus-branches / branches", "bogus branches per branch"),
    overhead_share("baclears-per-branch", "baclears / branches", "front-end resteers per branch"),
};

} // namespace

Definition StandardRatio::definition() const {
    return {name, {.unit = units::ratio, .better = better, .share = share, .formula = formula}};
}

std::span<const StandardRatio> standard_ratios() {
    return standard_ratio_table;
}

const StandardRatio* find_standard_ratio(std::string_view name) {
    const auto* found = std::find_if(standard_ratio_table.begin(), standard_ratio_table.end(),
                                     [&](const StandardRatio& ratio) { return name == ratio.name; });
    return found == standard_ratio_table.end() ? nullptr : found;
}

} // namespace pmubench
