#include "tests/collector/site/paired_lab.h"

#include "tests/analysis/history/lab.h"

#include <array>

namespace pmubench::test {
namespace {

struct LabBenchmark {
    const char* name;
    double seconds;
    int changes; // the night
    double ratio;
    int accepted; // the last night before the reference moves
};
constexpr std::array<LabBenchmark, 4> lab_benchmarks{
    {{"parse", 0.1, 50, 1.1, 99}, {"sort", 0.2, 54, 0.8, 54}, {"hash", 0.3, 10, 1.08, 12}, {"link", 0.4, 99, 1, 99}}};

NightFinding lab_finding(const LabBenchmark& benchmark) {
    const bool is_parse = benchmark.name == std::string_view("parse");
    NightFinding finding{.key = {benchmark.name},
                         .metric = metrics::wall_time,
                         .verdict = benchmark.ratio > 1 ? Verdict::regressed : Verdict::improved,
                         .good = "c" + std::to_string(benchmark.changes - 1),
                         .bad = "c" + std::to_string(benchmark.changes),
                         .ratio = benchmark.ratio};
    if (finding.verdict == Verdict::regressed) {
        const std::string commit = is_parse ? "guilty" : "safer";
        const ProfileChange path{
            {"main", "load<T>", "lookup"}, metrics::cpu_time, units::seconds, 0, 0.01, Verdict::added};
        finding.culprits.push_back({.commit = commit,
                                    .subject = is_parse ? "Check each key " + markup_bait : "Use a safer hash",
                                    .author = "The <b>parser</b> team",
                                    .last_good = finding.good,
                                    .candidates = {commit},
                                    .key = finding.key,
                                    .metric = finding.metric,
                                    .ratio = benchmark.ratio,
                                    .profile = {.paths = {path}}});
    }
    return finding;
}

void add_lab_night(HistoryStore& store, const std::string& machine, int night) {
    const bool is_arm = machine == "arm";
    const bool other_kernel = is_arm && night >= 25 && night < 40;
    Result result;
    PairedNight paired;
    for (const LabBenchmark& benchmark : lab_benchmarks) {
        const std::string name = benchmark.name;
        const double wild = name == "parse" && night == 20 && !is_arm ? 30 : 1;
        const double value = benchmark.seconds * (night >= benchmark.changes ? benchmark.ratio : 1) * (is_arm ? 2 : 1) *
                             (other_kernel ? 1.3 : 1) * wild * (1 + 0.001 * (night * 2 % 5 - 2));
        const bool moved_on = night > benchmark.accepted;
        const double ratio = night >= benchmark.changes && !moved_on ? benchmark.ratio : 1;
        PairedSeries& pair = paired.series.emplace_back(
            PairedSeries{{name},
                         night == 0 ? "" : "c" + std::to_string(moved_on ? benchmark.accepted : 0),
                         night == 0 || ratio<1, ratio> 1 ? Standing::regressed : Standing::clear});
        const bool fails = name == "link" && night >= 58 && !is_arm;
        Series& series = result.series.emplace_back(Series{.key = pair.key});
        for (const double run : {0.99, 1.0, 1.01}) {
            series.column(metrics::exec_status).add(Reading::of(fails ? State::fail : State::pass));
            series.column(metrics::wall_time).add(fails ? Reading::absent(Missing::failed) : Reading::of(run * value));
            series.column(metrics::cpu_time)
                .add(fails ? Reading::absent(Missing::failed) : Reading::of(run * value / 2));
        }
        pair.rows.push_back({.metric = metrics::exec_status,
                             .unit = units::state,
                             .baseline = {.state = State::pass},
                             .candidate = {.state = fails ? State::fail : State::pass},
                             .gated = true,
                             .basis = Basis::status,
                             .verdict = fails ? Verdict::regressed : Verdict::unchanged});
        if (fails) {
            series.failures.push_back({1, "run 1 exited with status 7", "no such symbol: " + markup_bait});
            pair.standing = Standing::regressed;
            continue;
        }
        for (const auto& [metric, own] :
             {std::pair(metrics::wall_time, value), std::pair(metrics::cpu_time, value / 2)}) {
            pair.rows.push_back({.metric = metric,
                                 .unit = units::seconds,
                                 .baseline = {.value = own / ratio},
                                 .candidate = {.value = own},
                                 .ratio = ratio,
                                 .low = ratio - 0.01,
                                 .high = ratio + 0.01,
                                 .threshold = 0.02,
                                 .gated = true,
                                 .basis = Basis::paired,
                                 .verdict = ratio > 1   ? Verdict::regressed
                                            : ratio < 1 ? Verdict::improved
                                                        : Verdict::unchanged});
        }
        if (night == 0) {
            pair.rows.clear();
        }
        if (night == benchmark.changes) {
            paired.findings.push_back(lab_finding(benchmark));
        }
    }
    result.context = {.machine = machine, .kernel = other_kernel ? "6.2" : "6.1"};
    store.add_paired(Lab::dated(std::move(result), night), paired);
}

} // namespace

void write_paired_lab(const std::string& path) {
    HistoryStore store(path, HistoryStore::Access::create);
    for (int night = 0; night < 60; ++night) {
        add_lab_night(store, "amd", night);
        add_lab_night(store, "arm", night);
    }
    Upkeep pin{.kind = Upkeep::Kind::pin, .series = {{"hash"}}, .text = "worth its cost"};
    for (const StoredResult& result : store.list()) {
        if (result.commit == "c12") {
            pin.targets.push_back({result.id, result.night_id, result.machine, result.commit, result.time});
        }
    }
    store.apply(pin, Lab::first_day);
    store.apply({.kind = Upkeep::Kind::annotate, .subject = "c40", .text = markup_bait}, Lab::first_day);
    store.commit();
}

} // namespace pmubench::test
