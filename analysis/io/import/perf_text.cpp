// What perf stat prints for people. A row is
// [time] [place [CPUs]] value [unit] event [cgroup] [# comment] [( +- P% )] [(M%)]
#include "analysis/base/text.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/perf_totals.h"
#include "analysis/io/import/written_number.h"

#include <algorithm>
#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr std::string_view perf_block_header = "Performance counter stats for ";
constexpr std::string_view perf_elapsed_footer = "seconds time elapsed";

bool is_perf_interval_header(std::string_view line) {
    return take_word(line) == "#" && take_word(line) == "time" && line.find(" counts ") != std::string_view::npos;
}

bool is_perf_text_line(std::string_view line, std::string_view) {
    return line.find(perf_block_header) != std::string_view::npos || is_perf_interval_header(line);
}

// Removes "( +- 1.43% )" and "(83.33%)", in old versions "[83.33%]", from the end of the line.
void take_perf_percentages(std::string_view& line, PerfRow& row) {
    while (line.ends_with(')') || line.ends_with(']')) {
        const std::size_t open = line.rfind(line.ends_with(')') ? '(' : '[');
        std::string_view inside =
            open == std::string_view::npos ? "" : trim(line.substr(open + 1, line.size() - open - 2));
        const bool is_error = inside.starts_with("+-");
        for (const std::string_view lead : {"+-", "scaled from"}) {
            inside.remove_prefix(inside.starts_with(lead) ? lead.size() : 0);
        }
        if (!inside.ends_with('%')) {
            return;
        }
        (is_error ? row.error_percent : row.running_percent) =
            parse_ungrouped_number(trim(inside.substr(0, inside.size() - 1)));
        line = trim(line.substr(0, open));
    }
}

bool starts_with_perf_value(std::string_view text) {
    return is_digits(text.substr(0, 1)) || text.starts_with('<');
}

// Removes the interval's time and the place from the start of a row.
void take_perf_prefix(std::string_view& text, PerfRow& row) {
    std::string_view rest = text;
    if (const std::string_view word = take_word(rest); is_perf_timestamp(word)) {
        row.time = parse_ungrouped_number(word);
        text = trim(rest);
    }
    // A thread is its name, which may hold spaces or start with a digit, a dash and its number.
    for (rest = text; !rest.empty();) {
        const std::string_view word = take_word(rest);
        const std::size_t dash = word.rfind('-');
        const bool is_first = word.data() == text.data();
        const bool is_thread = dash != std::string_view::npos && is_digits(word.substr(dash + 1));
        if (is_thread ||
            (is_first && (is_perf_cpu_group(word) || (word.starts_with("CPU") && is_digits(word.substr(3)))))) {
            row.place = {text.begin(), word.end()};
            if (is_perf_cpu_group(word)) {
                take_word(rest);
            }
            text = trim(rest);
            return;
        }
        if (starts_with_perf_value(word)) {
            return;
        }
    }
}

class PerfTextReader {
  public:
    PerfTextReader(TextInput& input, const ReadOptions& options) : input_(input), totals_(input, options) {}

    std::vector<Result> read() {
        for (std::string_view line; input_.next_line(line);) {
            read_line(trim(line));
        }
        flush_row();
        return totals_.finish();
    }

  private:
    enum class Part : std::uint8_t { outside, intervals, rows, footer };

    void read_line(std::string_view line) {
        if (line.starts_with('#') && (line.starts_with("# started on") || is_perf_interval_header(line))) {
            flush_row();
            part_ = totals_.read_start_line(line) ? Part::outside : Part::intervals;
            return;
        }
        // Most lines of a large file are these, so they are spared the search for a header.
        if (std::string_view rest = line; part_ == Part::intervals && is_perf_timestamp(take_word(rest))) {
            read_row(line);
            return;
        }
        if (part_ == Part::intervals && input_.line_lacks_end() && is_digits(line.substr(0, 1))) {
            throw input_.error("the row is cut short");
        }
        if (const std::size_t at = line.find(perf_block_header); at != std::string_view::npos) {
            flush_row();
            read_header(std::string(line.substr(at + perf_block_header.size())));
        } else if (part_ == Part::intervals ? line.starts_with('#')
                                            : part_ != Part::outside && !read_footer(line) && part_ == Part::rows) {
            read_row(line);
        }
    }

    // "'sh -c make' (3 runs):", where the command may have several lines.
    void read_header(std::string text) {
        constexpr std::size_t longest = 1 << 20;
        const auto complete = [&] { return trim(text).ends_with("':") || trim(text).ends_with("runs):"); };
        for (std::string_view line; text.starts_with('\'') && !complete();) {
            if (text.size() > longest || !input_.next_line(line)) {
                throw input_.error("the header 'Performance counter stats for' does not end");
            }
            text.append("\n").append(line);
        }
        std::string_view command = trim(text);
        command.remove_suffix(command.ends_with(':') ? 1 : 0);
        double runs = 1;
        if (const std::size_t open = command.rfind('(');
            command.ends_with(" runs)") && open != std::string_view::npos) {
            std::string_view count = command.substr(open + 1);
            runs = std::clamp(parse_number(take_word(count)).value_or(1), 1.0, 1e9);
            command = trim(command.substr(0, open));
        }
        if (command.size() > 1 && command.starts_with('\'') && command.ends_with('\'')) {
            command = trim(command.substr(1, command.size() - 2));
        }
        totals_.start_block(std::string(command), static_cast<std::size_t>(runs));
        part_ = Part::rows;
        mark_ = DecimalMark::unknown;
    }

    // "0.304 +- 0.116 seconds time elapsed  ( +- 38.02% )", "0.002 seconds user" and "0.001 seconds sys"
    bool read_footer(std::string_view line) {
        PerfRow row{.unit = units::seconds};
        take_perf_percentages(line, row);
        row.event = line.ends_with(perf_elapsed_footer) ? metrics::wall_time
                    : line.ends_with("seconds user")    ? metrics::user_time
                    : line.ends_with("seconds sys")     ? metrics::system_time
                                                        : "";
        if (row.event.empty()) {
            return false;
        }
        const std::string_view text = take_word(line);
        const auto seconds = parse_ungrouped_number(text);
        if (!seconds) {
            throw input_.error(fmt::format("the time {} is not a number", excerpt(text)));
        }
        row.value = *seconds;
        if (!row.error_percent && take_word(line) == "+-" && row.value > 0) {
            row.error_percent = 100 * parse_ungrouped_number(take_word(line)).value_or(0) / row.value;
        }
        flush_row();
        totals_.add(row);
        part_ = Part::footer;
        return true;
    }

    void read_row(std::string_view line) {
        PerfRow row;
        take_perf_percentages(line, row);
        const std::size_t comment = line.find('#');
        std::string_view text = trim(line.substr(0, comment));
        take_perf_prefix(text, row);
        if (text.empty() && row.time && comment == std::string_view::npos && input_.line_lacks_end()) {
            throw input_.error("the row is cut short");
        }
        if (text.empty()) {
            // perf puts an event's percentages after the last line of its comment.
            if (comment != std::string_view::npos && held_ && !held_->error_percent && !held_->running_percent) {
                held_->error_percent = row.error_percent;
                held_->running_percent = row.running_percent;
            }
            return;
        }
        flush_row();
        if (!starts_with_perf_value(text)) {
            // A group of derived metrics has a name, such as "TopdownL1 (cpu_core)", in place of a count.
            take_word(text);
            const bool has_columns =
                comment != std::string_view::npos || text.starts_with("  ") || text.starts_with(" msec ");
            if (has_columns && !text.empty() && !text.ends_with(')')) {
                throw input_.error("the row does not start with a count");
            }
            return;
        }
        // The row outlives its line.
        held_place_ = row.place;
        held_text_ = text;
        held_comment_ = comment == std::string_view::npos ? "" : line.substr(comment + 1);
        std::string_view derived = held_comment_;
        row.metric_value = take_word(derived);
        row.metric_unit = take_word(derived);
        row.place = held_place_;
        if (read_counts(held_text_, row)) {
            held_ = row;
        }
    }

    bool read_counts(std::string_view text, PerfRow& row) {
        const std::size_t missing_end = text.starts_with('<') ? text.find('>') + 1 : 0;
        row.missing = parse_perf_missing(text.substr(0, missing_end));
        const auto number = parse_written_number(text);
        const std::string_view words = number ? number->suffix : trim(text.substr(missing_end));
        if (words.starts_with("(+") || words.starts_with("(-")) {
            return false; // one run in the list that --table adds
        }
        const std::string_view figure = text.substr(0, text.size() - words.size());
        if ((!number && row.missing == Missing::none) || words.empty() || is_digits(figure.substr(figure.size() - 1))) {
            throw input_.error(fmt::format("{} is not a count and an event", excerpt(text)));
        }
        read_names(words, figure.size() - trim(figure).size(), row);
        if (number) {
            row.value = number->ambiguous() ? resolve(*number, row) : number->value(DecimalMark::unknown);
            const std::string_view digits = trim(figure);
            const auto mark = std::find_if(digits.rbegin(), digits.rend(), [](char c) { return c == '.' || c == ','; });
            row.has_decimals = mark != digits.rend() && mark - digits.rbegin() != 3;
        }
        return true;
    }

    // A unit stands one space after the count, while an event without a unit stands further off.
    void read_names(std::string_view words, std::size_t gap, PerfRow& row) {
        std::string_view first = take_word(words);
        std::string_view next = take_word(words);
        if (next.find_first_not_of("([/") == 0 && (gap == 1 || first == "msec" || first == "ns")) {
            row.unit = std::exchange(first, std::exchange(next, take_word(words)));
        }
        if (next.starts_with('[')) { // --no-merge names the PMU
            first = {first.begin(), next.end()};
            next = take_word(words);
        }
        if (next.size() > 2 && next.starts_with('(') && next.ends_with(')')) {
            row.unit = next.substr(1, next.size() - 2);
            totals_.see_version_that_prints_means();
            next = take_word(words);
        }
        if (first == "task-clock-msecs") {
            first = "task-clock";
            row.unit = "msec";
            totals_.see_version_that_prints_means();
        }
        if (is_digits(first) || !words.empty()) {
            throw input_.error("the row has more than a count, a unit, an event and a cgroup");
        }
        row.event = first;
        row.cgroup = next;
    }

    // For 1.234 or 1,234. A count is whole; what has a unit follows the footer's decimal mark.
    double resolve(const WrittenNumber& number, const PerfRow& row) {
        if (!row.unit.empty() && mark_ == DecimalMark::unknown && part_ == Part::rows) {
            const std::string_view ahead = input_.peek(std::size_t{256} << 10);
            const std::size_t footer = ahead.find(perf_elapsed_footer);
            const std::size_t mark = footer == std::string_view::npos ? footer : ahead.find_last_of(".,", footer);
            mark_ = mark != std::string_view::npos && ahead[mark] == ',' ? DecimalMark::comma : DecimalMark::point;
        }
        if (row.unit.empty() || row.unit == "ns" || mark_ == DecimalMark::unknown) {
            return std::max(number.value(DecimalMark::point), number.value(DecimalMark::comma));
        }
        return number.value(mark_);
    }

    void flush_row() {
        if (held_) {
            totals_.add(*held_);
            held_.reset();
        }
    }

    TextInput& input_;
    PerfTotals totals_;
    Part part_ = Part::outside;
    DecimalMark mark_ = DecimalMark::unknown;
    std::optional<PerfRow> held_; // the last row, while its comment may go on
    std::string held_place_, held_text_, held_comment_;
};

} // namespace

InputFormat perf_text_format() {
    return {"perf-text", is_perf_text_line,
            [](TextInput& input, const ReadOptions& options) { return PerfTextReader(input, options).read(); }};
}

} // namespace pmubench
