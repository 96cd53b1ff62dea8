#include "analysis/model/functions.h"

#include "analysis/base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace pmubench {
namespace {

// The further details of a function, as docs/result-file.md describes them.
constexpr const char* executable_detail = "executable";
constexpr const char* line_offset_detail = "line-offset";
constexpr std::string_view cutoff_detail = "cutoff:";

Series flattened(const Series& program, const ProfiledFunction& function) {
    Series flat = function.runs;
    flat.key = function_key(program.key, function.site);
    if (!function.hash.empty()) {
        flat.details[hash_detail] = function.hash;
    }
    if (function.line_offset) {
        flat.details[line_offset_detail] = std::to_string(*function.line_offset);
    }
    if (function.depth) {
        flat.details[loop_depth_detail] = std::to_string(*function.depth);
    }
    if (!function.site.module.empty() && function.site.module == program.profile.executable) {
        flat.details[executable_detail] = "yes";
    }
    if (function.site == Site::other()) {
        for (const auto& [metric, cutoff] : program.profile.cutoffs) {
            flat.details[std::string(cutoff_detail) + metric] = fmt::format("{:.6g}", cutoff);
        }
    }
    return flat;
}

void add_flat_function(Profile& profile, Series flat) {
    const Labels own = std::exchange(flat.key, {}).labels;
    ProfiledFunction function{
        {value_of(own, labels::module), value_of(own, labels::function), value_of(own, labels::line)}};
    for (const auto& [name, text] : std::exchange(flat.details, {})) {
        const std::optional<double> number = parse_number(text);
        if (name == hash_detail) {
            function.hash = text;
        } else if (name == line_offset_detail && number && std::abs(*number) < INT32_MAX) {
            function.line_offset = static_cast<int>(*number);
        } else if (name == loop_depth_detail && number && std::abs(*number) < INT32_MAX) {
            function.depth = static_cast<int>(*number);
        } else if (name.starts_with(cutoff_detail) && number && function.site == Site::other()) {
            profile.cutoffs.emplace(name.substr(cutoff_detail.size()), *number);
        } else if (name == executable_detail && profile.executable.empty()) {
            profile.executable = function.site.module;
        } else if (name != executable_detail || profile.executable != function.site.module) {
            flat.details.emplace(name, text);
        }
    }
    function.runs = std::move(flat);
    profile.functions.push_back(std::move(function));
}

} // namespace

SeriesKey function_key(SeriesKey program, const Site& site) {
    program.labels[labels::function] = site.function;
    for (const auto& [label, value] : {std::pair(labels::module, &site.module), {labels::line, &site.line}}) {
        if (!value->empty()) {
            program.labels[label] = *value;
        }
    }
    return program;
}

SeriesKey program_key(SeriesKey key) {
    if (key.labels.erase(labels::function) > 0) {
        key.labels.erase(labels::module);
        key.labels.erase(labels::line);
    }
    return key;
}

FlatSeries::FlatSeries(const Result& result) {
    for (const Series& series : result.series) {
        if (!series.is_only_profile() || !series.profile.stacks.empty()) {
            emplace_back(series);
        }
        for (const ProfiledFunction& function : series.profile.functions) {
            emplace_back(functions_->emplace_back(flattened(series, function)));
        }
    }
    std::map<SeriesKey, std::size_t> places;
    for (const SeriesKey& key : result.listing) {
        places.emplace(key, places.size());
    }
    if (!places.empty()) {
        std::ranges::stable_sort(
            *this, {}, [&](const Series& series) { return places.try_emplace(series.key, SIZE_MAX).first->second; });
    }
}

void nest_functions(Result& result) {
    if (std::ranges::none_of(result.series, &SeriesKey::is_function, &Series::key)) {
        return;
    }
    std::map<SeriesKey, std::size_t> places;
    bool regrouped = false;
    for (Series& flat : std::exchange(result.series, {})) {
        result.listing.push_back(flat.key);
        const auto [place, is_new] = places.try_emplace(program_key(flat.key), result.series.size());
        Series& program = is_new ? result.series.emplace_back(Series{place->first}) : result.series[place->second];
        regrouped = regrouped || &program != &result.series.back() || !(is_new || flat.key.is_function());
        if (flat.key.is_function()) {
            add_flat_function(program.profile, std::move(flat));
        } else if (is_new || program.is_only_profile()) {
            std::swap(flat.profile, program.profile);
            std::swap(flat.profile.stacks, program.profile.stacks);
            program = std::move(flat);
        } else {
            result.series.push_back(std::move(flat)); // listed twice, which is for a merge to settle
        }
    }
    result.listing.resize(regrouped ? result.listing.size() : 0);
}

} // namespace pmubench
