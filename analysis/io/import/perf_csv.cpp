// What perf stat -x prints. Nothing is quoted, so a row's shape, not a CSV parser, tells its fields:
// [time] [place [CPUs]] value unit event [cgroup] [N.NN%] [running-ns running-%] [metric metric-unit]
#include "analysis/base/text.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/perf_totals.h"
#include "analysis/io/import/written_number.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/core.h>

namespace pmubench {
namespace {

class PerfCsvLine {
  public:
    // False when the line is no row of counts; `problem` then says why, if it was meant as one.
    bool parse(std::string_view line, char delimiter, PerfRow& row) {
        delimiter_ = delimiter;
        problem = nullptr;
        if (interval_fields_ > 0 && parse_like_last_interval(line, row)) {
            return true;
        }
        interval_fields_ = 0;
        split_fields(line);
        std::size_t value = 0;
        while (value < most_leading_fields && !starts_counts(value)) {
            ++value;
        }
        if (value == most_leading_fields) {
            problem = resembles_row() ? "the row does not have a count, a unit and an event" : nullptr;
            return false;
        }
        row = {.unit = field(value + 1)};
        if (!read_tail(read_event(value + 2, row), row) || !read_head(value, row)) {
            return false;
        }
        interval_fields_ =
            row.time && !split_decimals_ && !row.error_percent && line.find('"') == std::string_view::npos ? value : 0;
        return true;
    }

    // Such rows leave the value, unit and event empty.
    bool has_only_metric() const {
        for (std::size_t i = 0; i < most_leading_fields && i + 3 < count_; ++i) {
            if (field(i).empty() && field(i + 1).empty() && field(i + 2).empty()) {
                return true;
            }
        }
        return false;
    }

    const char* problem = nullptr;

  private:
    static constexpr std::size_t most_leading_fields = 6;

    // Large files are all intervals, whose rows have one shape. This reads a plain row of that shape in one pass, and
    // leaves all others to the general rules.
    bool parse_like_last_interval(std::string_view line, PerfRow& row) {
        const auto take = [&] {
            const std::string_view text = line.substr(0, line.find(delimiter_));
            line.remove_prefix(std::min(text.size() + 1, line.size()));
            return text;
        };
        const auto is_word = [](std::string_view text) {
            return !text.empty() && text.front() > '9' && text.back() != ' ';
        };
        line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
        row = {.time = parse_time_field(take())};
        if (interval_fields_ > 1) {
            row.place = take();
            if (!is_word(row.place) || (interval_fields_ > 2 && !is_digits(take()))) {
                return false;
            }
        }
        const std::string_view value = take();
        row.unit = take();
        row.event = take();
        row.running_ns = parse_count(take());
        const std::string_view percent = take();
        row.running_percent = parse_ungrouped_number(percent);
        const auto count = parse_count(value);
        if (!row.time || !count || !row.running_ns || !row.running_percent || percent.size() < 4 ||
            !is_word(row.event) || !(row.unit.empty() || is_word(row.unit))) {
            return false;
        }
        set_count(value, *count, row);
        return true;
    }

    // "<not counted>" is one field even between spaces, as is what a spreadsheet has quoted.
    void split_fields(std::string_view line) {
        const char delimiter = delimiter_;
        std::size_t count = 0;
        for (const char *at = line.data(), *end = at + line.size(); count < fields_.size(); ++at) {
            while (at != end && *at == ' ' && (delimiter != ' ' || count == 0)) {
                ++at;
            }
            const char* start = at;
            if (at != end && (*at == '<' || *at == '"')) {
                at = std::find(at + 1, end, *at == '<' ? '>' : '"');
            }
            at = std::find(at, end, delimiter);
            const std::string_view text = without_padding({start, at});
            // A thread such as 7z-81, in the first or second field, starts with a digit too.
            figures_[count] =
                !text.empty() && (text[0] >= '0' && text[0] <= '9'
                                      ? count > 1 || text.find('-') == std::string_view::npos
                                      : text.starts_with("<not") || (text[0] == '-' && is_digits(text.substr(1, 1))));
            fields_[count++] = text;
            if (at == end) {
                break;
            }
        }
        count_ = count;
    }

    static std::string_view without_padding(std::string_view text) {
        if (!text.ends_with(' ') && !text.ends_with('"')) {
            return text;
        }
        text = trim(text);
        return text.size() > 1 && text.starts_with('"') && text.ends_with('"') ? trim(text.substr(1, text.size() - 2))
                                                                               : text;
    }

    std::string_view field(std::size_t index) const { return index < count_ ? fields_[index] : std::string_view(); }
    std::string_view span(std::size_t first, std::size_t last) const {
        return {field(first).begin(), field(last).end()};
    }

    bool is_figure(std::size_t index) const { return index < count_ && figures_[index]; }

    bool starts_counts(std::size_t index) const {
        return is_figure(index) && !is_figure(index + 1) && !field(index + 2).empty() && !is_figure(index + 2);
    }

    // Whether a name is followed by a running time and a percentage.
    bool has_named_tail() const {
        for (std::size_t i = 2; i + 2 < count_; ++i) {
            const std::string_view percent = field(i + 2);
            if (!field(i).empty() && !is_figure(i) && is_digits(field(i + 1)) && is_figure(i + 2) &&
                percent.size() > 3 && percent.find_first_of(".,") == percent.size() - 3) {
                return true;
            }
        }
        return false;
    }

    bool resembles_row() const {
        return !has_only_metric() && (has_named_tail() || is_perf_timestamp(field(0)) ||
                                      (count_ > 1 && is_figure(0) && (field(1).empty() || field(1) == "msec")));
    }

    // The terms of cpu/event=1,umask=2/ may have been split. Returns the field after the event.
    std::size_t read_event(std::size_t first, PerfRow& row) const {
        row.event = field(first);
        if (delimiter_ == ',' && std::count(row.event.begin(), row.event.end(), '/') == 1) {
            for (std::size_t last = first + 1; last < count_ && !is_figure(last); ++last) {
                if (field(last).find('/') != std::string_view::npos) {
                    row.event = span(first, last);
                    return last + 1;
                }
            }
        }
        return first + 1;
    }

    // Takes two fields for one where a decimal comma has split a percentage.
    std::optional<double> take_percentage(std::size_t& index) {
        std::string_view text = field(index++);
        std::string_view decimals = field(index);
        decimals.remove_suffix(decimals.ends_with('%') ? 1 : 0);
        if (delimiter_ == ',' && decimals.size() == 2 && is_digits(text) && is_digits(decimals)) {
            text = span(index - 1, index);
            ++index;
            split_decimals_ = true;
        }
        text.remove_suffix(text.ends_with('%') ? 1 : 0);
        return parse_ungrouped_number(text);
    }

    bool starts_error_percent(std::size_t index) const {
        return field(index).ends_with('%') ||
               (delimiter_ == ',' && field(index + 1).size() == 3 && field(index + 1).ends_with('%'));
    }

    bool read_tail(std::size_t index, PerfRow& row) {
        split_decimals_ = false;
        if (index < count_ && !is_figure(index) && !field(index).ends_with('%')) {
            row.cgroup = field(index++);
        }
        if (starts_error_percent(index)) {
            row.error_percent = take_percentage(index);
        }
        if (field(index).empty()) {
            return true; // before Linux 4.1
        }
        row.running_ns = parse_count(field(index++));
        row.running_percent = take_percentage(index);
        if (!row.running_ns || !row.running_percent) {
            problem = "the event is not followed by its running time and percentage";
            return false;
        }
        if (field(index).ends_with('%') && is_figure(index)) {
            row.error_percent = take_percentage(index); // where perf's manual puts it
        }
        row.metric_value = field(index);
        row.metric_unit = field(index + 1);
        return true;
    }

    bool read_head(std::size_t value, PerfRow& row) {
        std::size_t index = 0;
        const bool may_be_time = value > 0 && is_figure(0) && (!split_decimals_ || !is_digits(field(0)));
        if (may_be_time) {
            row.time = parse_time_field(field(0));
            index += row.time ? 1 : 0;
        }
        index += value > 0 && field(0) == "summary" ? 1 : 0;
        if (index < value && !is_digits(field(index))) {
            row.place = field(index++);
            index += index < value && is_perf_cpu_group(row.place) ? 1 : 0;
        }
        const bool is_split =
            split_decimals_ && index + 1 == value && (field(value).size() == 2 || field(value).size() == 6);
        if (index != value && !is_split) {
            problem = delimiter_ == ',' ? "the row is ambiguous: a decimal comma collides with -x, so run perf with "
                                          "-x';' or LC_NUMERIC=C"
                                        : "the row has more fields before its count than perf writes";
            return false;
        }
        return read_value(span(index, value), row);
    }

    // The rows of one interval all have the same time.
    std::optional<double> parse_time_field(std::string_view text) {
        if (text != time_text_) {
            time_text_ = text;
            time_ = parse_ungrouped_number(text);
        }
        return time_;
    }

    bool read_value(std::string_view text, PerfRow& row) {
        row.missing = parse_perf_missing(text);
        const auto count = row.missing == Missing::none ? parse_count(text) : 0;
        if (!count) {
            problem = "the count is not a number";
            return false;
        }
        set_count(text, *count, row);
        return true;
    }

    static void set_count(std::string_view text, double count, PerfRow& row) {
        row.value = count;
        row.has_decimals = count != std::floor(count) || text.ends_with(".00") || text.ends_with(",00");
    }

    static std::optional<double> parse_count(std::string_view text) {
        // perf never prints three decimals, so 1,234 is a whole number.
        const bool may_be_grouped = text.size() > 4 && text[text.size() - 4] == ',';
        if (const auto plain = may_be_grouped ? std::nullopt : parse_ungrouped_number(text)) {
            return plain;
        }
        const auto number = parse_written_number(text);
        return number && number->suffix.empty() ? std::optional(number->value(DecimalMark::point)) : std::nullopt;
    }

    char delimiter_ = ',';
    std::array<std::string_view, 48> fields_;
    std::array<bool, 48> figures_{};
    std::size_t count_ = 0;
    bool split_decimals_ = false;
    std::size_t interval_fields_ = 0; // before the count in the last row, if that was a plain row of an interval
    std::string time_text_;
    std::optional<double> time_;
};

bool is_common_perf_event(std::string_view event) {
    const std::string_view plain = plain_name(event);
    return plain == "task-clock" || plain == "cpu-clock" || plain == "cycles" || plain == "instructions" ||
           plain == "page-faults";
}

// The delimiter with which the line is a row, or at least ends like one. Old versions print no running time, so
// there only a well-known event tells a row from any other table's.
std::optional<char> perf_csv_delimiter(std::string_view line) {
    for (const char delimiter : {';', '\t', '|', ',', ' '}) {
        PerfCsvLine parser;
        PerfRow row;
        const bool parsed = parser.parse(line, delimiter, row);
        const bool has_tail = row.running_percent && *row.running_percent <= 100;
        if (delimiter == ' ' ? parsed && has_tail : has_tail || (parsed && is_common_perf_event(row.event))) {
            return delimiter;
        }
    }
    return std::nullopt;
}

class PerfCsvReader {
  public:
    PerfCsvReader(TextInput& input, const ReadOptions& options) : input_(input), totals_(input, options) {}

    std::vector<Result> read() {
        for (std::string_view line; input_.next_line(line);) {
            if (totals_.read_start_line(line)) {
                delimiter_.reset();
            } else if (!line.starts_with('#') && (delimiter_ || find_delimiter(line))) {
                read_row(line, input_.line_number());
            }
        }
        return totals_.finish();
    }

  private:
    // The line before the first clear row may be a row too, though a damaged one.
    bool find_delimiter(std::string_view line) {
        delimiter_ = perf_csv_delimiter(line);
        if (!delimiter_) {
            line_before_ = line;
            return false;
        }
        PerfRow row;
        rows_have_tail_ = parser_.parse(line, *delimiter_, row) && row.running_percent;
        read_row(std::exchange(line_before_, ""), input_.line_number() - 1);
        return true;
    }

    void read_row(std::string_view line, std::size_t line_number) {
        PerfRow row;
        const bool parsed = parser_.parse(line, delimiter_.value_or(','), row);
        // Between spaces, a sentence of the measured program can have the shape of a row's start.
        if (delimiter_ == ' ' && !row.running_percent && !row.unit.empty() && row.unit != "msec") {
            return;
        }
        if (parser_.problem != nullptr || (parsed && rows_have_tail_ && !row.running_percent)) {
            throw Error::at(input_.name(), line_number, parsed ? "the row is cut short" : parser_.problem);
        }
        const std::string_view start = trim(line).substr(0, 1);
        if (!parsed && input_.line_lacks_end() && line_number == input_.line_number() && !parser_.has_only_metric() &&
            (is_digits(start) || start == "<" || start == row_start_)) {
            throw input_.error("the row is cut short");
        }
        if (parsed) {
            row_start_ = start;
            totals_.add(row);
        }
    }

    TextInput& input_;
    PerfTotals totals_;
    PerfCsvLine parser_;
    std::optional<char> delimiter_;
    std::string line_before_;
    std::string row_start_ = "<"; // the first character of the last row
    bool rows_have_tail_ = false;
};

} // namespace

InputFormat perf_csv_format() {
    return {"perf-csv", [](std::string_view line, std::string_view) { return perf_csv_delimiter(line).has_value(); },
            [](TextInput& input, const ReadOptions& options) { return PerfCsvReader(input, options).read(); }};
}

} // namespace pmubench
