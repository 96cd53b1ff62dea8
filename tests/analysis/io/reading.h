#pragma once

#include "analysis/base/error.h"
#include "analysis/io/read.h"
#include "analysis/model/functions.h"
#include "analysis/stats/statistics.h"
#include "tests/support/support.h"

namespace pmubench::test {

inline Result read_sample(const std::string& text) {
    return read_result_text(text, "in");
}

inline std::string reading_error(const std::string& text) {
    return error_of([&] { read_sample(text); });
}

// The column of the series with this title, such as "sort size=10".
inline const Column& imported(const Result& result, std::string_view title, std::string_view metric) {
    std::string known;
    for (const Series& series : result.series) {
        std::vector<std::pair<SeriesKey, const Series*>> parts{{series.key, &series}};
        for (const ProfiledFunction& function : series.profile.functions) {
            parts.emplace_back(function_key(series.key, function.site), &function.runs);
        }
        for (const auto& [key, runs] : parts) {
            for (const Column& column : runs->columns) {
                if (key.title() == title && column.metric == metric) {
                    return column;
                }
                known += "\n" + key.title() + ": " + column.metric;
            }
        }
    }
    throw Error("no " + std::string(metric) + " of " + std::string(title) + " among" + known);
}

inline double imported_mean(const Result& result, const std::string& title, const std::string& metric) {
    return condense(imported(result, title, metric)).mean.value();
}

inline std::vector<std::string> note_codes_of(const Result& result) {
    std::vector<std::string> codes;
    for (const Note& note : result.notes) {
        codes.emplace_back(note.code.text());
    }
    return codes;
}

using Runs = std::vector<double>;
using Words = std::vector<std::string>;

} // namespace pmubench::test
