// The JSON that the servers of LNT and Bencher take in. Both judge for themselves, so they get figures, not verdicts.
// Neither can mark a figure as one that cannot be trusted, so those are left out.
#include "analysis/base/json_writer.h"
#include "analysis/base/timestamp.h"
#include "analysis/report/data/data.h"
#include "analysis/verdict/evidence.h"

#include <fmt/core.h>

#include <array>
#include <ctime>
#include <set>

namespace pmubench {
namespace {

struct SubmittedFigure {
    std::string_view metric, unit;
    const Column* column = nullptr; // null where only the value is known
    std::optional<double> value;
    std::optional<State> state;
};

struct SubmittedBenchmark {
    std::string name, hash;
    std::vector<SubmittedFigure> figures;
};

// Makes one benchmark at a time, so that a report of any size takes no memory.
class Submission {
  public:
    Submission(const Report& report, std::string_view format) {
        if (const auto* summary = std::get_if<const Summary*>(&report)) {
            summary_ = *summary;
            context = summary_->result->context;
        } else if (const auto* comparison = std::get_if<const Comparison*>(&report)) {
            comparison_ = *comparison;
            context = comparison_->context != nullptr ? *comparison_->context : Context{};
            context.commit = comparison_->candidate_commit.empty() ? context.commit : comparison_->candidate_commit;
        } else {
            throw Error(
                fmt::format("the format {} holds one measurement, which this report is not; use json or csv", format));
        }
    }

    Context context;

    void for_each(const std::function<void(const SubmittedBenchmark&)>& take) const {
        SubmittedBenchmark benchmark;
        const SeriesKey* last = nullptr;
        const auto add = [&](const SeriesKey& key, const std::string& hash, const SubmittedFigure& figure) {
            if (key.is_function() || key.labels.contains(labels::startup) || (!figure.value && !figure.state)) {
                return;
            }
            if (last == nullptr || *last != key) {
                if (last != nullptr) {
                    take(benchmark);
                }
                benchmark = {name_of_series(key), hash};
                last = &key;
            }
            benchmark.figures.push_back(figure);
        };
        if (summary_ != nullptr) {
            const Doubts doubts(summary_->notes);
            for (const SummaryRow& row : summary_->rows) {
                if (row.state || !doubts.on(row.series->key, *row.column, summary_->result->info(row.column->metric))) {
                    add(row.series->key, value_of(row.series->details, hash_detail),
                        {row.column->metric, row.unit, row.column, row.statistics.mean, row.state});
                }
            }
        } else {
            for (const ComparisonRow& row : comparison_->rows) {
                const ComparisonSide& side = row.candidate;
                if (side.state || !row.doubted) {
                    add(*row.key, "", {row.metric, row.unit, side.column, side.value, side.state});
                }
            }
        }
        if (last != nullptr) {
            take(benchmark);
        }
    }

  private:
    // The only candidate of an A/B run continues what the server knows under the benchmark's plain name.
    std::string name_of_series(SeriesKey key) const {
        if (comparison_ != nullptr && !comparison_->overhead && !comparison_->factors &&
            !comparison_->candidate_name.empty() && key.labels.contains(labels::variant) && has_one_variant()) {
            key.labels.erase(labels::variant);
        }
        return key.title();
    }

    bool has_one_variant() const {
        if (!one_variant_) {
            std::set<std::string_view> variants;
            for (const ComparisonRow& row : comparison_->rows) {
                if (row.candidate.value || row.candidate.state) {
                    variants.insert(value_of(row.key->labels, labels::variant));
                }
            }
            one_variant_ = variants.size() == 1;
        }
        return *one_variant_;
    }

    const Summary* summary_ = nullptr;
    const Comparison* comparison_ = nullptr;
    mutable std::optional<bool> one_variant_;
};

// A server's own name for a metric of ours, if that is in the unit which the server assumes.
struct ServerMetric {
    std::string_view name, metric, unit;
    double factor = 1;
};

// Of two metrics for one name, the first that a benchmark has gets it.
constexpr auto lnt_metrics = std::to_array<ServerMetric>({{"execution_time", "exec-time", units::seconds},
                                                          {"execution_time", metrics::wall_time, units::seconds},
                                                          {"execution_time", metrics::cpu_time, units::seconds},
                                                          {"compile_time", metrics::compile_time, units::seconds},
                                                          {"execution_status", metrics::exec_status, units::state},
                                                          {"compile_status", metrics::compile_status, units::state},
                                                          {"mem_bytes", metrics::max_rss, units::bytes},
                                                          {"code_size", metrics::size, units::bytes},
                                                          {"score", "score", ""},
                                                          {"score", "throughput", "ops/s"}});
constexpr auto bencher_metrics = std::to_array<ServerMetric>({{"latency", "exec-time", units::seconds, 1e9},
                                                              {"latency", metrics::wall_time, units::seconds, 1e9},
                                                              {"build-time", metrics::compile_time, units::seconds},
                                                              {"file-size", metrics::size, units::bytes}});

// Calls `write` for the figures that the server knows, and then for the others, under names that are not taken.
void write_under_server_names(const SubmittedBenchmark& benchmark, std::span<const ServerMetric> known,
                              const std::function<std::string(std::string_view)>& other_name,
                              const std::function<void(std::string_view, const SubmittedFigure&, double)>& write) {
    std::set<std::string, std::less<>> names;
    std::set<const SubmittedFigure*> written;
    for (const ServerMetric& each : known) {
        const auto figure = std::ranges::find(benchmark.figures, each.metric, &SubmittedFigure::metric);
        if (figure != benchmark.figures.end() && (each.unit.empty() || each.unit == figure->unit) &&
            names.emplace(each.name).second) {
            written.insert(&*figure);
            write(each.name, *figure, each.factor);
        }
    }
    for (const ServerMetric& each : known) { // the server would take another metric of that name to be in its unit
        names.emplace(each.name);
    }
    for (const SubmittedFigure& figure : benchmark.figures) {
        std::string name = written.contains(&figure) ? "" : other_name(figure.metric);
        while (!name.empty() && !names.insert(name).second) {
            name += '_';
        }
        if (!name.empty()) {
            write(name, figure, 1);
        }
    }
}

// As a column of LNT's database: `page-faults` is `page_faults`.
std::string lnt_field_name(std::string_view metric) {
    std::string name(metric);
    std::ranges::replace_if(
        name, [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0; }, '_');
    return name == "name" || name == "hash" || name == "profile" ? name + '_' : name;
}

void write_lnt_figure(JsonWriter& json, std::string_view name, const SubmittedFigure& figure) {
    const std::vector<double> runs = figure.column != nullptr ? figure.column->values() : std::vector<double>{};
    if (figure.state) {
        json.field(name, *figure.state == State::pass ? 0 : *figure.state == State::fail ? 1 : 2);
    } else if (runs.size() > 1) {
        json.key(name).begin_array();
        for (const double run : runs) {
            json.value(run);
        }
        json.end();
    } else {
        json.field(name, figure.value);
    }
}

void write_lnt_header(JsonWriter& json, const Context& context) {
    const std::string& machine = context.machine.empty() ? context.host : context.machine;
    json.field("format_version", "2").key("machine").begin_object();
    json.field("name", machine.empty() ? "unknown" : machine).end();
    std::string time = format_time(context.time.value_or(std::time(nullptr)));
    time.pop_back(); // LNT's times are UTC, and name no zone
    json.key("run").begin_object().field("start_time", time).field("end_time", time);
    json.field("llvm_project_revision", context.commit.empty() ? time : context.commit);
    // Not under `machine`: LNT refuses a machine whose description has changed.
    for (const auto& [name, text] : {std::pair("cpu", &context.cpu), {"kernel", &context.kernel}}) {
        if (!text->empty()) {
            json.field(name, *text);
        }
    }
    json.end();
}

} // namespace

void write_lnt(std::ostream& out, const Report& report, bool every_metric) {
    const Submission submission(report, "lnt");
    JsonWriter json(out);
    write_lnt_header(json.begin_object(), submission.context);
    json.key("tests").begin_array();
    submission.for_each([&](const SubmittedBenchmark& benchmark) {
        json.begin_object().field("name", benchmark.name);
        if (!benchmark.hash.empty()) {
            json.field("hash", benchmark.hash);
        }
        write_under_server_names(
            benchmark, lnt_metrics, [&](std::string_view metric) { return every_metric ? lnt_field_name(metric) : ""; },
            [&](std::string_view name, const SubmittedFigure& figure, double) {
                write_lnt_figure(json, name, figure);
            });
        json.end();
    });
    json.end().end();
}

void write_bencher(std::ostream& out, const Report& report) {
    const Submission submission(report, "bencher");
    JsonWriter json(out);
    json.begin_object();
    const auto write = [&](std::string_view name, const SubmittedFigure& figure, double factor) {
        if (!figure.value) {
            return;
        }
        json.key(name).begin_object().field("value", *figure.value * factor);
        if (const Statistics runs = figure.column != nullptr ? condense(*figure.column) : Statistics{};
            runs.low && runs.high) {
            json.field("lower_value", *runs.low * factor).field("upper_value", *runs.high * factor);
        }
        json.end();
    };
    submission.for_each([&](const SubmittedBenchmark& benchmark) {
        if (std::ranges::any_of(benchmark.figures, [](const auto& figure) { return figure.value.has_value(); })) {
            json.key(benchmark.name).begin_object();
            write_under_server_names(
                benchmark, bencher_metrics, [](std::string_view metric) { return std::string(metric); }, write);
            json.end();
        }
    });
    json.end();
}

} // namespace pmubench
