#include "collector/engine/extract.h"

#include "analysis/base/text.h"
#include "analysis/base/text_input.h"
#include "collector/engine/expected_output.h"

#include <fmt/core.h>

#include <cmath>

namespace pmubench {
namespace {

struct ExtractedMatches {
    std::size_t count = 0;
    double value = 0; // not a number when the text was none

    void add(std::string_view text, Extraction::Take take) {
        if (++count == 1 || take != Extraction::Take::first) {
            value = (take == Extraction::Take::sum ? value : 0) + parse_number(trim(text)).value_or(std::nan(""));
        }
    }

    void scan(std::string_view output, const Extraction& extraction) {
        std::string uncoloured;
        while (!output.empty()) {
            const std::string_view line = plain_line(take_output_line(output), uncoloured);
            for (std::size_t from = 0; from <= line.size();) {
                const std::vector<std::string_view> groups = extraction.pattern.match(line, from);
                if (groups.empty()) {
                    break;
                }
                add(groups.size() > 1 ? groups[1] : "", extraction.take);
                from = static_cast<std::size_t>(groups[0].data() - line.data()) +
                       std::max<std::size_t>(groups[0].size(), 1);
            }
        }
    }
};

} // namespace

Reading extract_reading(const Extraction& extraction, std::string_view standard_output, std::string_view standard_error,
                        bool truncated) {
    if (truncated && extraction.take != Extraction::Take::last) {
        return Reading::absent(Missing::not_counted);
    }
    ExtractedMatches matches;
    if (extraction.source != Extraction::Source::standard_error) {
        matches.scan(standard_output, extraction);
    }
    if (extraction.source != Extraction::Source::standard_output) {
        matches.scan(standard_error, extraction);
    }
    if (extraction.take == Extraction::Take::count) {
        return Reading::of(extraction.scale.apply(static_cast<double>(matches.count)));
    }
    return matches.count == 0 ? Reading::absent(Missing::not_counted)
                              : Reading::of(extraction.scale.apply(matches.value));
}

void note_missing_extractions(const std::vector<Extraction>& extractions, const Series& series,
                              std::vector<Note>& notes) {
    for (const Extraction& extraction : extractions) {
        const Column* column = series.find(extraction.metric);
        for (std::size_t run = 0; column != nullptr && run < column->size(); ++run) {
            const Missing missing = (*column)[run].missing;
            if (missing == Missing::not_counted || missing == Missing::undefined) {
                const std::string cause = missing == Missing::not_counted
                                              ? "matched no line of the output, or the output was too long to examine"
                                              : "captured something that is no plain number, such as 1234.5 or 1e6";
                add_once(notes, {"not-extracted", fmt::format("the pattern of {} {}", extraction.metric, cause),
                                 series.key.benchmark, extraction.metric});
                break;
            }
        }
    }
}

} // namespace pmubench
