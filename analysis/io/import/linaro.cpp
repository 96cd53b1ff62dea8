// Linaro's results.csv: both sides of a comparison, in a row per executable or symbol.
#include "analysis/io/import/linaro.h"

#include "analysis/base/text.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/csv_table.h"
#include "analysis/io/import/formats.h"
#include "analysis/model/functions.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr std::array<const char*, 2> linaro_sides = {"baseline", "candidate"};

// "sample" for rel_sample, sample_x and sample_y; empty for other columns.
std::string_view linaro_metric_of(std::string_view key) {
    if (key.starts_with("rel_")) {
        return key.substr(4);
    }
    return key.ends_with("_x") || key.ends_with("_y") ? key.substr(0, key.size() - 2) : std::string_view();
}

bool is_linaro_header(const std::vector<std::string>& keys) {
    const auto has = [&](std::string_view key) { return std::find(keys.begin(), keys.end(), key) != keys.end(); };
    return has("benchmark") && has("symbol") &&
           std::any_of(keys.begin(), keys.end(), [](const std::string& key) { return !linaro_metric_of(key).empty(); });
}

MetricInfo describe_linaro_metric(std::string_view name) {
    if (name == "size") {
        return {.unit = units::bytes, .gated = true, .exact = true};
    }
    if (name.ends_with("_loops")) {
        return {.better = Better::higher, .gated = true, .exact = true};
    }
    MetricInfo info = describe_figure(name, units::count);
    info.direction_assumed = info.direction_assumed && name != "sample";
    info.never_zero = info.never_zero || name == "sample";
    info.gated = true;
    return info;
}

double linaro_threshold(std::string_view metric, Level level) {
    if (metric == "sample") {
        return level == Level::exe ? 0.02 : 0.15;
    }
    if (metric == "size") {
        return level == Level::exe ? 0.01 : 0.10;
    }
    return metric.ends_with("_loops") ? 0 : 0.05;
}

std::optional<State> parse_linaro_state(std::string_view text) {
    const std::string word = lower_case(text);
    if (word == "success" || word == "passed" || word == "ok") {
        return State::pass;
    }
    return word.starts_with("fail") || word == "error" ? State::fail : parse_state(word);
}

// perf puts "[.] " before a symbol of user space, and "[k] " before one of the kernel.
std::string_view without_perf_mark(std::string_view symbol) {
    return symbol.size() > 4 && symbol[0] == '[' && symbol.substr(2, 2) == "] " ? trim(symbol.substr(4)) : symbol;
}

class LinaroReader {
  public:
    explicit LinaroReader(TextInput& input)
        : table_(input, is_linaro_header, "the columns benchmark, symbol and such as sample_x and sample_y") {
        std::set<std::string> seen = {"", "status", "symbol_md5sum"};
        for (const std::string& title : table_.titles()) {
            if (const std::string name(linaro_metric_of(title_key(title))); seen.insert(name).second) {
                metrics_.push_back(columns_of(name));
            }
        }
    }

    std::vector<Result> read() {
        while (table_.next_row()) {
            if (!equals_ignoring_case(table_.cell(benchmark_), "Mean")) {
                read_row();
            }
        }
        Result& result = builder_.result;
        result.design = {Design::Kind::sides, {linaro_sides[0], linaro_sides[1]}};
        for (const auto& [name, info] : result.metrics) {
            if (info.unit != units::state) {
                result.thresholds.push_back({name, "", Level::exe, linaro_threshold(name, Level::exe)});
                result.thresholds.push_back({name, "", Level::symbol, linaro_threshold(name, Level::symbol)});
            }
        }
        result.notes.insert(result.notes.end(), table_.notes().begin(), table_.notes().end());
        return builder_.finish();
    }

  private:
    struct Columns {
        std::string name;
        std::array<std::optional<std::size_t>, 2> side;
        std::optional<std::size_t> relative;
    };
    using Sides = std::array<Series, 2>;

    Columns columns_of(const std::string& name) const {
        return {name, {table_.column(name + "_x"), table_.column(name + "_y")}, table_.column("rel_" + name)};
    }

    std::string_view text(std::optional<std::size_t> column) const {
        const std::string_view cell = table_.cell(column);
        return cell == "-1" || cell == "-1.0" || equals_ignoring_case(cell, "nan") ? std::string_view() : cell;
    }

    std::optional<double> number(std::optional<std::size_t> column) {
        const auto value = table_.number(column);
        if (value && *value < 0 && *value != -1) {
            throw table_.error(fmt::format("{} is negative, and not the -1 that means missing", excerpt(text(column))));
        }
        return value && *value >= 0 ? value : std::nullopt;
    }

    SeriesKey key_of_row() {
        SeriesKey key{std::string(table_.cell(benchmark_))};
        const std::string_view symbol = table_.cell(symbol_);
        if (key.benchmark.empty() || symbol.empty()) {
            throw table_.error(key.benchmark.empty() ? "the row has no benchmark" : "the row has no symbol");
        }
        if (const std::string_view function = linaro_function(symbol); !function.empty()) {
            key.labels.emplace(labels::function, function);
        } else if (rows_of_key_.contains(key)) {
            key.labels.emplace("executable", without_perf_mark(symbol)); // a benchmark may run several
        }
        // Static functions may share a name, and are no repeated runs.
        if (const std::size_t count = ++rows_of_key_[key]; count > 1) {
            key.labels.emplace("occurrence", std::to_string(count));
        }
        return key;
    }

    void read_row() {
        const SeriesKey key = key_of_row();
        Sides sides;
        const std::array<bool, 2> failed = key.is_function() ? std::array{false, false} : read_states(sides);
        for (const Columns& metric : metrics_) {
            read_metric(metric, failed, sides);
        }
        const bool relative_only =
            std::ranges::any_of(sides[1].columns, &Boxed<double>::has_value, &Column::stated_ratio);
        for (std::size_t i = 0; i < sides.size(); ++i) {
            Series& series = sides[i];
            const auto has_value = [](const Column& column) { return column[0].present(); };
            if (!relative_only && std::none_of(series.columns.begin(), series.columns.end(), has_value)) {
                continue;
            }
            series.key = key;
            series.key.labels.emplace(labels::variant, linaro_sides[i]);
            series.details.emplace("symbol", table_.cell(symbol_));
            if (!text(hash_.side[i]).empty()) {
                series.details.emplace(hash_detail, text(hash_.side[i]));
            }
            builder_.result.series.push_back(std::move(series));
        }
    }

    // Returns which sides failed.
    std::array<bool, 2> read_states(Sides& sides) {
        std::array<bool, 2> failed{};
        for (std::size_t i = 0; i < sides.size(); ++i) {
            const std::string_view word = text(status_.side[i]);
            if (const auto state = parse_linaro_state(word)) {
                builder_.describe(status_.name, {.unit = units::state, .gated = true});
                sides[i].column(status_.name).add(Reading::of(*state));
                failed[i] = *state != State::pass;
            } else if (!word.empty() && word != text(status_.side[1 - i])) {
                throw table_.error(
                    fmt::format("the status {} is neither success nor a word that starts with fail", excerpt(word)));
            }
        }
        return failed;
    }

    void read_metric(const Columns& metric, const std::array<bool, 2>& failed, Sides& sides) {
        const std::array values = {number(metric.side[0]), number(metric.side[1])};
        const auto percent =
            (values[0] && values[1]) || failed[0] || failed[1] ? std::nullopt : number(metric.relative);
        if (!values[0] && !values[1] && !percent) {
            return;
        }
        if (table_.ends_within(metric.side[0]) || table_.ends_within(metric.side[1])) {
            builder_.result.notes.push_back(
                cut_short_note({std::string(table_.cell(benchmark_))}, "the last value has no line end"));
        }
        builder_.describe(metric.name, describe_linaro_metric(metric.name));
        for (std::size_t i = 0; i < sides.size(); ++i) {
            // What was built but failed to run still has a size.
            const bool counts = values[i] && (!failed[i] || describe_linaro_metric(metric.name).exact);
            sides[i]
                .columns.emplace_back(metric.name)
                .add(counts ? Reading::of(*values[i])
                            : Reading::absent(failed[i] ? Missing::failed : Missing::not_counted));
        }
        if (percent) {
            sides[1].columns.back().stated_ratio = *percent / 100;
        }
    }

    CsvTable table_;
    const std::optional<std::size_t> benchmark_ = table_.column("benchmark"), symbol_ = table_.column("symbol");
    const Columns status_ = columns_of("status"), hash_ = columns_of("symbol_md5sum");
    std::vector<Columns> metrics_;
    std::map<SeriesKey, std::size_t> rows_of_key_;
    ResultBuilder builder_;
};

} // namespace

std::string_view linaro_function(std::string_view symbol) {
    return symbol.ends_with("_base.default") ? std::string_view() : without_perf_mark(symbol);
}

InputFormat linaro_format() {
    return {
        sources::linaro,
        [](std::string_view line, std::string_view) { return header_delimiter(line, is_linaro_header).has_value(); },
        [](TextInput& input, const ReadOptions&) { return LinaroReader(input).read(); }};
}

} // namespace pmubench
