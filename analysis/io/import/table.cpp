// The plain table: one row per run, with the columns benchmark, metric and value.
#include "analysis/base/text.h"
#include "analysis/base/timestamp.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/csv_table.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/plain_table.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>
#include <tuple>
#include <utility>

namespace pmubench {
namespace {

bool is_plain_table_header(const std::vector<std::string>& keys) {
    const auto has = [&](std::string_view key) { return std::find(keys.begin(), keys.end(), key) != keys.end(); };
    return has("benchmark") && has("metric") && has("value");
}

class PlainTableReader {
  public:
    explicit PlainTableReader(TextInput& input)
        : table_(input, is_plain_table_header, "the columns benchmark, metric and value") {
        std::set<std::optional<std::size_t>> reserved;
        for (const std::string_view title : plain_table::titles) {
            reserved.insert(table_.column(title));
        }
        for (std::size_t i = 0; i < table_.titles().size(); ++i) {
            if (!reserved.contains(i) && !table_.titles()[i].empty()) {
                add_label(i);
            }
        }
    }

    void read(const ResultSink& take) {
        while (table_.next_row()) {
            read_row();
        }
        for (PendingResult& pending : pending_) {
            ResultBuilder builder;
            std::tie(builder.result.context.machine, builder.result.context.commit, builder.result.context.time) =
                pending.identity;
            builder.result.notes = std::move(pending.notes);
            std::ranges::copy(table_.notes(), std::back_inserter(builder.result.notes));
            for (const PendingRun& run : std::exchange(pending.runs, {})) {
                builder.describe(run.metric->first, run.metric->second.info);
                builder.column(builder.series(*run.key), run.metric->first)
                    .add({.raw = run.value, .missing = run.missing});
            }
            take(std::move(builder.result));
        }
    }

  private:
    struct Metric {
        MetricInfo info;
        bool unit_stated = false, better_stated = false;
        std::size_t value_width = 0; // in the row before
    };

    // Rows wait in this small form, as years of results would not fit into memory as results all at once.
    struct PendingRun {
        const SeriesKey* key;
        const std::pair<const std::string, Metric>* metric;
        double value;
        Missing missing;
    };
    using Identity = std::tuple<std::string, std::string, std::optional<std::int64_t>>; // machine, commit, time
    struct PendingResult {
        Identity identity;
        std::vector<PendingRun> runs;
        std::vector<Note> notes;
    };

    // Letter case in a header means nothing, and labels are matched between files.
    void add_label(std::size_t column) {
        const std::string_view mark = plain_table::label_mark;
        const std::string title = plain_table::unguarded(table_.titles()[column]);
        const std::string name =
            equals_ignoring_case(title.substr(0, mark.size()), mark) ? title.substr(mark.size()) : lower_case(title);
        if (!labels_.emplace(name, column).second) {
            throw table_.error(fmt::format("two columns are the label {}", excerpt(name)));
        }
    }

    std::string text(std::optional<std::size_t> column) const { return plain_table::unguarded(table_.cell(column)); }

    std::string required(std::optional<std::size_t> column, std::string_view title) const {
        if (table_.cell(column).empty()) {
            throw table_.error(fmt::format("the row has no {}", title));
        }
        return text(column);
    }

    void read_row() {
        SeriesKey key{required(benchmark_, "benchmark")};
        for (const auto& [name, column] : labels_) {
            if (!table_.cell(column).empty()) {
                key.labels.emplace(name, text(column));
            }
        }
        const std::string name = required(metric_, "metric");
        auto known = metrics_.find(name);
        if (known == metrics_.end()) {
            known = metrics_.emplace(name, Metric{describe_figure(name)}).first;
        }
        read_direction(known->second);
        const Reading reading = read_value(known->second);
        const PendingRun run{&*keys_.insert(std::move(key)).first, &*known, reading.raw, reading.missing};
        PendingResult& pending = result_of_row();
        if (reading.present() && may_be_cut(run, pending.runs)) {
            pending.notes.push_back(cut_short_note(*run.key, "the last value has no line end"));
        }
        known->second.value_width = text(value_).size();
        pending.runs.push_back(run);
    }

    // Many whole files lack the last line end, so the earlier runs may vouch for the last.
    bool may_be_cut(const PendingRun& last, const std::vector<PendingRun>& earlier) const {
        const Metric& metric = last.metric->second;
        const bool lost_unit = table_.ends_within(unit_) && text(unit_).empty();
        if (metric.info.unit == units::state || (!table_.ends_within(value_) && !lost_unit)) {
            return false;
        }
        const bool is_full_width = !lost_unit && text(value_).size() >= metric.value_width;
        return std::ranges::none_of(earlier, [&](const PendingRun& run) {
            return run.key == last.key && run.metric == last.metric && run.missing == Missing::none &&
                   (is_full_width || run.value <= last.value);
        });
    }

    Reading read_value(Metric& metric) {
        const std::string word = lower_case(text(value_));
        if (const auto state = parse_state(word)) {
            state_unit(metric, units::state);
            return Reading::of(*state);
        }
        if (const auto missing = parse_missing(word); missing && *missing != Missing::none) {
            state_unit(metric, unit_scale(text(unit_)).unit);
            return Reading::absent(*missing);
        }
        const auto quantity = table_.quantity(value_);
        const UnitScale scale = scale_of(quantity ? quantity->suffix : "");
        state_unit(metric, scale.unit);
        if (!quantity) {
            return Reading::absent(word.empty() ? Missing::not_counted : Missing::undefined);
        }
        if (metric.info.unit == units::state) {
            throw table_.error(fmt::format("{} is not pass, fail or xfail", excerpt(word)));
        }
        if (quantity->value < 0 && !can_be_negative(text(metric_), metric.info)) {
            throw table_.error(fmt::format("the {} {} is negative; if the run failed, write 'failed', and if this is a "
                                           "difference, put 'delta' in its name",
                                           metric.info.unit == units::seconds ? "time" : "value", excerpt(word)));
        }
        metric.unit_stated = metric.unit_stated || scale.unit.empty();
        return Reading::of(scale.apply(quantity->value));
    }

    // A unit may also follow the number, if it is the row's own or one that pmubench knows.
    UnitScale scale_of(std::string_view suffix) const {
        UnitScale stated = unit_scale(text(unit_));
        if (suffix.empty() || suffix == text(unit_)) {
            return stated;
        }
        UnitScale written = unit_scale(suffix);
        const bool known =
            written.unit == units::seconds || written.unit == units::bytes || written.unit == units::ratio;
        if (!known || (!stated.unit.empty() && stated.unit != written.unit)) {
            throw table_.error(fmt::format("the value {} is not a number", excerpt(text(value_))));
        }
        return written;
    }

    void state_unit(Metric& metric, const std::string& unit) const {
        if (unit.empty()) {
            return;
        }
        if (std::exchange(metric.unit_stated, true) && unit != metric.info.unit) {
            throw table_.error(fmt::format("the unit of {} is {} here, but {} in an earlier row",
                                           excerpt(text(metric_)), excerpt(unit), excerpt(metric.info.unit)));
        }
        if (unit != metric.info.unit) {
            const Better stated = metric.info.better;
            metric.info = describe_figure(text(metric_), unit);
            metric.info.gated = metric.info.gated || unit == units::seconds || unit == units::state;
            if (metric.better_stated) {
                metric.info.better = stated;
                metric.info.direction_assumed = false;
            }
        }
    }

    void read_direction(Metric& metric) const {
        if (text(better_).empty()) {
            return;
        }
        const auto better = parse_better(lower_case(text(better_)));
        if (!better) {
            throw table_.error(fmt::format("'better' is {}; write lower or higher", excerpt(text(better_))));
        }
        if (std::exchange(metric.better_stated, true) && *better != metric.info.better) {
            throw table_.error(fmt::format("{} is better when {} here, but when {} in an earlier row",
                                           excerpt(text(metric_)), name_of(*better), name_of(metric.info.better)));
        }
        metric.info.better = *better;
        metric.info.direction_assumed = false;
    }

    std::optional<std::int64_t> time_of_row() {
        if (table_.cell(time_) != last_time_text_) {
            last_time_text_ = table_.cell(time_);
            try {
                last_time_ = last_time_text_.empty() ? std::nullopt : std::optional(parse_time(last_time_text_));
            } catch (const Error& error) {
                throw table_.error(error.what());
            }
        }
        return last_time_;
    }

    PendingResult& result_of_row() {
        const auto [entry, added] =
            pending_index_.try_emplace({text(machine_), text(commit_), time_of_row()}, pending_.size());
        if (added) {
            pending_.push_back({entry->first});
        }
        return pending_[entry->second];
    }

    CsvTable table_;
    const std::optional<std::size_t> benchmark_ = table_.column("benchmark"), metric_ = table_.column("metric"),
                                     value_ = table_.column("value"), unit_ = table_.column("unit"),
                                     better_ = table_.column("better"), commit_ = table_.column("commit"),
                                     time_ = table_.column("time"), machine_ = table_.column("machine");
    std::map<std::string, std::size_t> labels_; // and their columns
    std::map<std::string, Metric, std::less<>> metrics_;
    std::string last_time_text_;
    std::optional<std::int64_t> last_time_;
    std::set<SeriesKey> keys_;
    std::map<Identity, std::size_t> pending_index_;
    std::vector<PendingResult> pending_;
};

} // namespace

InputFormat table_format() {
    return {sources::table,
            [](std::string_view line, std::string_view) {
                return header_delimiter(line, is_plain_table_header).has_value();
            },
            nullptr, [](TextInput& input, const ResultSink& take) { PlainTableReader(input).read(take); }};
}

} // namespace pmubench
