#include "analysis/verdict/function_matching.h"

#include "analysis/base/text.h"
#include "analysis/model/functions.h"
#include "analysis/stats/statistics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <utility>

namespace pmubench {
namespace {

using ModuleNames = std::map<std::string, std::string>; // the baseline's to the candidate's

const std::string& module_of(const Series* series) {
    return value_of(series->key.labels, labels::module);
}
const std::string& function_of(const Series* series) {
    return value_of(series->key.labels, labels::function);
}

std::string executable_among(const FunctionList& side) {
    const auto found =
        std::ranges::find_if(side, [](const Series* s) { return s->details.contains(functions::in_executable); });
    return found == side.end() ? "" : module_of(*found);
}

// The functions in modules that the other side lacks, by name.
std::map<std::string, std::set<std::string>> in_own_modules(const FunctionList& side, const FunctionList& other) {
    std::set<std::string> shared;
    for (const Series* series : other) {
        shared.insert(module_of(series));
    }
    std::map<std::string, std::set<std::string>> modules;
    for (const Series* series : side) {
        if (!shared.contains(module_of(series))) {
            modules[function_of(series)].insert(module_of(series));
        }
    }
    return modules;
}

ModuleNames renamed_modules(const FunctionList& baseline, const FunctionList& candidate) {
    constexpr std::size_t most_namesakes = 8; // a name that every module has tells nothing
    auto after = in_own_modules(candidate, baseline);
    std::map<std::pair<std::string, std::string>, std::size_t> in_common;
    for (const auto& [function, modules] : in_own_modules(baseline, candidate)) {
        for (const std::string& old_name : modules) {
            if (after[function].size() <= most_namesakes) {
                for (const std::string& new_name : after[function]) {
                    ++in_common[{old_name, new_name}];
                }
            }
        }
    }
    std::multimap<std::size_t, std::pair<std::string, std::string>, std::greater<>> likeliest;
    if (const std::pair programs{executable_among(baseline), executable_among(candidate)};
        !programs.first.empty() && !programs.second.empty()) {
        likeliest.emplace(SIZE_MAX, programs);
    }
    for (const auto& [modules, count] : in_common) {
        likeliest.emplace(count, modules);
    }
    ModuleNames renamed;
    std::set<std::string> taken;
    for (const auto& entry : likeliest) {
        if (!renamed.contains(entry.second.first) && taken.insert(entry.second.second).second) {
            renamed.insert(entry.second);
        }
    }
    return renamed;
}

using FunctionIdentity = std::array<std::string, 3>;

// An edit further up in the file shifts a line's number, but not its distance from the start of its function.
FunctionIdentity identity_of(const Series* series, const ModuleNames& renamed, bool by_offset) {
    const auto new_name = renamed.find(module_of(series));
    const bool unnamed = function_of(series) == functions::unnamed_in(module_of(series));
    const std::string& offset = value_of(series->details, functions::line_offset);
    return {new_name != renamed.end() ? new_name->second : module_of(series), unnamed ? "" : function_of(series),
            by_offset && !offset.empty() ? offset : value_of(series->key.labels, labels::line)};
}

// Gives partners from `baseline` to the pairs that have none yet, and takes them off that list.
void find_partners(std::vector<SeriesPair>& pairs, FunctionList& baseline, const ModuleNames& renamed, bool by_offset) {
    std::map<FunctionIdentity, const Series**> waiting;
    for (const Series*& series : baseline) {
        waiting.emplace(identity_of(series, renamed, by_offset), &series);
    }
    for (SeriesPair& pair : pairs) {
        const auto found = waiting.find(identity_of(pair.candidate, {}, by_offset));
        if (pair.baseline == nullptr && found != waiting.end()) {
            pair.baseline = std::exchange(*found->second, nullptr);
        }
    }
    std::erase(baseline, nullptr);
}

// The metric by which functions are ranked: the first, as that is the time in every format, but size last.
std::string leading_metric(const std::vector<SeriesPair>& pairs) {
    for (const SeriesPair& pair : pairs) {
        for (const Column& column : (pair.candidate != nullptr ? pair.candidate : pair.baseline)->columns) {
            if (column.metric != metrics::size) {
                return column.metric;
            }
        }
    }
    return metrics::size;
}

double function_mean(const Series* series, const std::string& metric) {
    const Column* column = series != nullptr ? series->find(metric) : nullptr;
    return column != nullptr ? condense(*column).mean.value_or(0) : 0;
}

const Series* other_among(const FunctionList& side) {
    const auto found = std::ranges::find_if(side, [](const Series* s) { return functions::is_other(s->key); });
    return found == side.end() ? nullptr : *found;
}

// Whether a function is clearly larger than anything that the opposite side summed in its `other`.
bool stands_out(const Series& function, const Series* other) {
    constexpr double standard_errors = 4;
    return other == nullptr || std::ranges::any_of(function.columns, [&](const Column& column) {
               const auto cutoff = parse_number(value_of(other->details, functions::cutoff + column.metric));
               const double mean = function_mean(&function, column.metric);
               const double runs = static_cast<double>(std::max<std::size_t>(column.size(), 1));
               return cutoff && mean - standard_errors * std::sqrt(mean * column.sample_weight / runs) > *cutoff;
           });
}

void rank_by_change(std::vector<SeriesPair>& pairs) {
    constexpr double sizeable_share = 0.01;
    const std::string metric = leading_metric(pairs);
    std::multimap<double, SeriesPair, std::greater<>> ranked;
    double total = 0;
    for (SeriesPair pair : pairs) {
        const double before = function_mean(pair.baseline, metric);
        const double after = function_mean(pair.candidate, metric);
        total += pair.standing.share = before + after;
        ranked.emplace(std::abs(after - before), pair);
    }
    pairs.clear();
    std::size_t peers = 0;
    for (auto& entry : ranked) {
        entry.second.standing.share /= total > 0 ? total : 1;
        peers += entry.second.standing.share >= sizeable_share ? 1 : 0;
        pairs.push_back(entry.second);
    }
    for (SeriesPair& pair : pairs) {
        pair.standing.peers = std::max<std::size_t>(peers, 1);
    }
}

} // namespace

std::vector<SeriesPair> match_functions(const FunctionList& baseline, const FunctionList& candidate) {
    std::vector<SeriesPair> pairs;
    for (const Series* series : candidate) {
        pairs.push_back({nullptr, series});
    }
    const ModuleNames renamed = renamed_modules(baseline, candidate);
    FunctionList unmatched = baseline;
    find_partners(pairs, unmatched, renamed, true);
    find_partners(pairs, unmatched, renamed, false);
    find_partners(pairs, unmatched, {}, false); // both sides ran both programs
    for (const Series* series : unmatched) {
        pairs.push_back({series, nullptr});
    }
    const Series* other_before = other_among(baseline);
    const Series* other_after = other_among(candidate);
    const std::size_t left_out = std::erase_if(pairs, [&](const SeriesPair& pair) {
        return (pair.baseline == nullptr && !stands_out(*pair.candidate, other_before)) ||
               (pair.candidate == nullptr && !stands_out(*pair.baseline, other_after));
    });
    for (SeriesPair& pair : pairs) {
        pair.standing.unlike = left_out > 0 && functions::is_other(pair.key());
        pair.standing.profile_gone = other_before != nullptr && candidate.empty();
    }
    rank_by_change(pairs);
    return pairs;
}

std::optional<bool> hashes_differ(const SeriesPair& pair) {
    if (pair.baseline == nullptr || pair.candidate == nullptr) {
        return std::nullopt;
    }
    const std::string& before = value_of(pair.baseline->details, functions::hash);
    const std::string& after = value_of(pair.candidate->details, functions::hash);
    return before.empty() || after.empty() ? std::nullopt : std::optional(before != after);
}

} // namespace pmubench
