// The summary of DynamoRIO's run logs, which its CombineRuns script reads.
#include "analysis/base/pattern.h"
#include "analysis/base/text.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/written_number.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>
#include <utility>

namespace pmubench {
namespace {

bool is_dynamorio_title_line(std::string_view line, std::string_view = {}) {
    return equals_ignoring_case(take_word(line), "path") && lower_case(take_word(line)).starts_with("traces");
}

// The names that the ratios of analysis/model/ratios.cpp use; other counters keep the header's name.
std::string dynamorio_counter_name(std::string_view title) {
    static const Labels names = {
        {"cycles", "cycles"},
        {"inst._decoded", "instructions-decoded"},
        {"inst._retired", "instructions"},
        {"micro-ops_retired", "uops-retired"},
        {"data_mem_refs", "data-references"},
        {"dcu_misses", "l1d-miss-cycles"}, // the P6 event DCU_MISS_OUTSTANDING, which counts cycles
        {"inst._fetches", "instruction-fetches"},
        {"ifu_misses", "ifetch-misses"},
        {"itlb_misses", "itlb-walks"},
        {"cycles_inst_fetch_stalled", "fetch-stalls"},
        {"cycles_inst_fetch_decode_stalled", "decode-stalls"},
        {"l2_inst_fetches", "l2-instruction-fetches"},
        {"l2_loads", "l2-loads"},
        {"l2_stores", "l2-stores"},
        {"branches_decoded", "branches-decoded"},
        {"branches_retired", "branches"},
        {"branches_mispredicted_retired", "branch-misses"},
        {"branches_taken_retired", "branches-taken"},
        {"branches_taken_mispredicted_retired", "branch-misses-taken"},
        {"btb_misses", "branch-target-misses"},
        {"bogus_branches", "bogus-branches"},
        {"misc_resource_stalls", "resource-stalls"},
        {"baclear_asserted", "baclears"},
        {"dcu_lines_allocated", "l1d-lines-in"},
        {"l2_lines_allocated", "l2-lines-in"},
        {"prefetch_nta_dispatched", "nta-prefetches"},
        {"prefetch_nta_miss_all_caches", "nta-prefetch-misses"},
    };
    const std::string& known = value_of(names, lower_case(title));
    return known.empty() ? std::string(title) : known;
}

struct DynamorioField {
    const char* metric;
    const char* unit;
    double scale;
};
constexpr std::array<DynamorioField, 8> dynamorio_fields = {{
    {"traces", units::count, 1},
    {"fragments", units::count, 1},
    {"heap", units::bytes, 1024},
    {"block-cache-used", units::bytes, 1024},
    {"block-cache-capacity", units::bytes, 1024},
    {"trace-cache-used", units::bytes, 1024},
    {"trace-cache-capacity", units::bytes, 1024},
    {metrics::wall_time, units::seconds, 60},
}};

class DynamorioReader {
  public:
    explicit DynamorioReader(TextInput& input) : input_(input) {
        for (const DynamorioField& field : dynamorio_fields) {
            builder_.describe(field.metric, describe_metric(field.metric, field.unit));
        }
    }

    std::vector<Result> read() {
        bool in_table = false;
        bool in_header = false;
        for (std::string_view line; input_.next_line(line);) {
            line = trim(line);
            if (is_dynamorio_title_line(line)) {
                in_table = in_header = true;
                counters_.clear();
            } else if (!in_table || line.empty()) {
                continue;
            } else if (line.starts_with("---")) {
                in_header = false;
            } else if (const auto cells = row_.match(line); !cells.empty()) {
                in_header = false;
                read_row(cells);
            } else if (in_header) {
                read_counter_names(line);
            } else if (row_start_.found_in(line)) {
                throw input_.error("the row does not have traces / frags, heap, two pairs of cache sizes and minutes");
            }
        }
        return builder_.finish();
    }

  private:
    void read_counter_names(std::string_view line) {
        for (std::string_view title; !(title = take_word(line)).empty();) {
            counters_.push_back(dynamorio_counter_name(title));
        }
    }

    Reading reading_of(std::optional<double> value, std::string_view text, double scale) const {
        if (!value || (*value < 0 && *value != -1)) {
            throw input_.error(fmt::format("{} is {}", excerpt(text), value ? "negative" : "not a number"));
        }
        return *value == -1 ? Reading::absent(Missing::not_counted) : Reading::of(*value * scale);
    }

    void read_row(const std::vector<std::string_view>& cells) {
        const std::string_view path = cells[1];
        Series& series = builder_.series({std::string(path.substr(0, path.rfind('/')))});
        std::string_view rest = trim(cells.back());
        if (lower_case(rest).ends_with("error")) {
            builder_.add_failed_run(series, fmt::format("({}) ended with an error", path));
            return;
        }
        RunReadings readings;
        for (std::size_t i = 0; i < dynamorio_fields.size(); ++i) {
            const std::string_view text = cells[i + 2];
            readings.emplace_back(dynamorio_fields[i].metric,
                                  reading_of(parse_ungrouped_number(text), text, dynamorio_fields[i].scale));
        }
        add_counters(rest, readings);
        const auto width = static_cast<std::size_t>(cells[0].end() - cells[2].begin());
        if (const std::size_t before = std::exchange(row_width_, width); input_.line_lacks_end() && width < before) {
            builder_.result.notes.push_back(cut_short_note(series.key, "the last row is short and has no line end"));
        }
        builder_.add_run(series, readings);
    }

    // The writer leaves out the last counter that its header names.
    void add_counters(std::string_view rest, RunReadings& readings) const {
        std::size_t count = 0;
        for (std::string_view text; !(text = take_word(rest)).empty(); ++count) {
            const auto number = parse_written_number(text);
            const bool whole = number && number->suffix.empty();
            const Reading reading =
                reading_of(whole ? std::optional(number->value(DecimalMark::point)) : std::nullopt, text, 1);
            if (count < counters_.size()) {
                readings.emplace_back(counters_[count], reading);
            }
        }
        if (count > counters_.size() || (count > 0 && count + 1 < counters_.size())) {
            throw input_.error(
                fmt::format("the row has {} counters, but the header names {}", count, counters_.size()));
        }
        for (; count < counters_.size(); ++count) {
            readings.emplace_back(counters_[count], Reading::absent(Missing::not_counted));
        }
    }

    TextInput& input_;
    ResultBuilder builder_;
    std::vector<std::string> counters_;
    std::size_t row_width_ = SIZE_MAX; // of the figures in the row before
    const Pattern row_{R"(^(.+?)\s+(-?\d+) */ *(-?\d+)\s+(-?\d+)\s+(-?\d+) */ *(-?\d+)\s+(-?\d+) */ *(-?\d+))"
                       R"(\s+(-?[\d.,]+)((?:\s.*)?)$)"};
    const Pattern row_start_{R"(^\S*/\d+(\s|$)|\d +/ +\d.*\d +/ +\d)"};
};

} // namespace

InputFormat dynamorio_format() {
    return {sources::dynamorio, is_dynamorio_title_line,
            [](TextInput& input, const ReadOptions&) { return DynamorioReader(input).read(); }};
}

} // namespace pmubench
