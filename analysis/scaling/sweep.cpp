#include "analysis/scaling/sweep.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/stats/merge.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace pmubench {
namespace {

std::set<SeriesKey> swept_benchmarks(const Result& result) {
    std::set<SeriesKey> benchmarks;
    for (const Series& series : result.series) {
        benchmarks.insert(series.key);
    }
    return benchmarks;
}

// Every label, with the numbers among its values.
std::map<std::string, std::set<double>> label_numbers(const Result& result) {
    std::map<std::string, std::set<double>> numbers;
    for (const SeriesKey& key : swept_benchmarks(result)) {
        for (const auto& [name, value] : key.labels) {
            std::set<double>& seen = numbers[name];
            if (const auto number = parse_number(value)) {
                seen.insert(*number);
            }
        }
    }
    return numbers;
}

// The key as it is, then with the size in its name replaced everywhere, then in one place at a time.
std::vector<SeriesKey> possible_curves(SeriesKey key, const std::string& parameter) {
    constexpr std::size_t most_places = 16;
    const std::string size = value_of(key.labels, parameter);
    const std::string placeholder = '{' + parameter + '}';
    key.labels.erase(parameter);
    std::vector<SeriesKey> curves{key, key};
    std::size_t place = key.benchmark.size();
    while (place >= size.size() && curves.size() < most_places) {
        place = key.benchmark.rfind(size, place - size.size());
        if (place == std::string::npos) {
            break;
        }
        curves[1].benchmark.replace(place, size.size(), placeholder);
        curves.push_back(key);
        curves.back().benchmark.replace(place, size.size(), placeholder);
    }
    return curves;
}

void label_with_size(SizedResult& part, const std::string& parameter) {
    if (label_numbers(part.result)[parameter].size() > 1) {
        throw Error(fmt::format("{}: holds several values of '{}', so it cannot stand for one; give it alone, or "
                                "name the files' size with --by",
                                part.path, parameter));
    }
    for (Series& series : part.result.series) {
        series.key.labels[parameter] = fmt::format("{}", part.size);
    }
}

// Files of one benchmark each form one curve, whatever the benchmarks are called.
void unite_lone_benchmarks(std::vector<SizedResult>& parts, const std::string& parameter) {
    std::vector<SeriesKey> keys;
    for (const SizedResult& part : parts) {
        const std::set<SeriesKey> benchmarks = swept_benchmarks(part.result);
        if (benchmarks.size() != 1) {
            return;
        }
        keys.push_back(*benchmarks.begin());
    }
    std::set<std::string> varying;
    for (const SeriesKey& key : keys) {
        for (const auto& label : key.labels) {
            const auto differs = [&](const SeriesKey& peer) {
                return value_of(peer.labels, label.first) != label.second;
            };
            if (label.first != parameter && std::any_of(keys.begin(), keys.end(), differs)) {
                varying.insert(label.first);
            }
        }
    }
    const bool same_name = keys.front().benchmark == keys.back().benchmark;
    const std::string name = possible_curves(keys.back(), parameter)[same_name ? 0 : 1].benchmark;
    for (SizedResult& part : parts) {
        for (Series& series : part.result.series) {
            series.key.benchmark = name;
            std::erase_if(series.key.labels, [&](const auto& label) { return varying.contains(label.first); });
        }
    }
}

} // namespace

std::string sweep_parameter(const Result& result, const std::string& wanted) {
    const auto numbers = label_numbers(result);
    std::vector<std::string> names;
    std::vector<std::string> swept;
    for (const auto& [name, values] : numbers) {
        names.push_back(name);
        if (values.size() > 1) {
            swept.push_back(name);
        }
    }
    if (!wanted.empty()) {
        const auto found = numbers.find(wanted);
        if (found == numbers.end()) {
            throw Error(fmt::format("--by: no benchmark has the parameter '{}'{}", wanted, suggestion(wanted, names)));
        }
        if (found->second.empty()) {
            throw Error(fmt::format("--by: no value of the parameter '{}' is a number", wanted));
        }
        return wanted;
    }
    if (swept.empty()) {
        throw Error("no parameter takes several numeric values; give a result with a sweep, or one file per size, as "
                    "in 1696=a.csv 6784=b.csv");
    }
    if (swept.size() > 1) {
        throw Error(fmt::format("several parameters could be the size ({}); choose one with --by", join(swept, ", ")));
    }
    return swept.front();
}

std::map<SeriesKey, SeriesKey> sweep_curves(const Result& result, const std::string& parameter) {
    std::set<SeriesKey> benchmarks = swept_benchmarks(result);
    std::erase_if(benchmarks, [&](const SeriesKey& key) { return !parse_number(value_of(key.labels, parameter)); });
    std::map<SeriesKey, std::set<std::string>> sizes;
    for (const SeriesKey& key : benchmarks) {
        for (const SeriesKey& curve : possible_curves(key, parameter)) {
            sizes[curve].insert(value_of(key.labels, parameter));
        }
    }
    std::map<SeriesKey, SeriesKey> curves;
    for (const SeriesKey& key : benchmarks) {
        const std::vector<SeriesKey> possible = possible_curves(key, parameter);
        curves[key] = *std::max_element(possible.begin(), possible.end(), [&](const auto& a, const auto& b) {
            return sizes[a].size() < sizes[b].size();
        });
    }
    return curves;
}

Result join_sizes(std::vector<SizedResult> parts, const std::string& parameter) {
    std::stable_sort(parts.begin(), parts.end(), [](const auto& a, const auto& b) { return a.size < b.size; });
    for (SizedResult& part : parts) {
        label_with_size(part, parameter);
    }
    unite_lone_benchmarks(parts, parameter);
    std::vector<Result> results;
    results.reserve(parts.size());
    for (SizedResult& part : parts) {
        results.push_back(std::move(part.result));
    }
    return merge(std::move(results));
}

} // namespace pmubench
