#include "collector/harness/simulation.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "analysis/base/text_input.h"
#include "analysis/model/method.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <set>

namespace pmubench {
namespace {

struct SimulatedMetric {
    const char* name;
    std::string_view terms; // cachegrind's events, to be added up
    bool counts_misses = false;
};

// As with perf's generic events, "cache" is the last level.
constexpr std::array simulated_metrics{
    SimulatedMetric{"sim-instructions", "Ir"},
    SimulatedMetric{"sim-branches", "Bc Bi"},
    SimulatedMetric{"sim-branch-misses", "Bcm Bim", true},
    SimulatedMetric{"sim-cache-references", "I1mr D1mr D1mw", true},
    SimulatedMetric{"sim-cache-misses", "ILmr DLmr DLmw", true},
};

// What follows the label on the last line that has it.
std::string_view valgrind_field(std::string_view text, std::string_view label) {
    const std::size_t at = text.rfind(label);
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + label.size());
    return trim(take_line(text));
}

// All that is the same in a command and in Valgrind's spelling of it.
std::string letters_and_digits(std::string_view command) {
    std::string kept(command);
    std::erase_if(kept,
                  [](char c) { return !((c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z')); });
    return kept;
}

// Valgrind writes PID.log when a process starts and anew at each exec, and PID.out when it ends.
struct SimulatedProcesses {
    std::map<std::string, double> totals;
    std::set<std::string> first_commands; // as they were at their end, of the processes with no simulated parent
    bool incomplete = false, forked = false;

    explicit SimulatedProcesses(const std::string& folder) {
        for (const auto& entry : std::filesystem::directory_iterator(folder)) {
            if (entry.path().extension() == ".log") {
                add(entry.path());
            }
        }
    }

    void add(const std::filesystem::path& log_path) {
        const std::filesystem::path counts = std::filesystem::path(log_path).replace_extension(".out");
        const auto own = parse_cachegrind_totals(std::filesystem::exists(counts) ? read_file(counts) : "");
        incomplete |= own.empty();
        for (const auto& total : own) {
            totals[total.first] += total.second;
        }
        const std::string log = read_file(log_path);
        const auto parent = log_path.parent_path() / fmt::format("{}.log", valgrind_field(log, "== Parent PID:"));
        const std::string_view command = valgrind_field(log, "== Command:");
        if (std::filesystem::exists(parent)) {
            forked |= valgrind_field(read_file(parent), "== Command:") == command;
        } else {
            first_commands.insert(letters_and_digits(command));
        }
    }
};

} // namespace

std::map<std::string, double> parse_cachegrind_totals(std::string_view text) {
    const std::vector<std::string_view> events = split(valgrind_field(text, "\nevents:"), ' ');
    const std::vector<std::string_view> counts = split(valgrind_field(text, "\nsummary:"), ' ');
    std::map<std::string, double> totals;
    for (std::size_t i = 0; i < events.size(); ++i) {
        const std::optional<double> count = i < counts.size() ? parse_number(counts[i]) : std::nullopt;
        if (!count || !text.ends_with('\n')) {
            return {};
        }
        totals[std::string(events[i])] = *count;
    }
    return totals;
}

Simulation::Simulation() : valgrind_(find_program({{"valgrind"}}).value_or("")) {
    if (valgrind_.empty()) {
        throw Error("--simulate needs valgrind, which is not on the PATH; on Debian: apt install valgrind");
    }
    valgrind_ = std::filesystem::absolute(valgrind_);
}

bool Simulation::adapt(Collector& /*collector*/, std::vector<Workload>& sides) {
    const std::string files = with_percent_doubled(folder_.path()) + "/%p";
    for (Workload& side : sides) {
        side.add_inspector([this, name = side.key.benchmark, command = join(side.command, " ")](
                                   RunInspection& run) { collect(run, name, command); });
        // Left to itself, cachegrind copies this machine's caches, and the counts would differ between machines.
        side.wrapper = {valgrind_, "--tool=cachegrind", "--command-line-only=yes", "--vgdb=no",
                             "--trace-children=yes", "--cache-sim=yes", "--branch-sim=yes", "--I1=32768,8,64",
                             "--D1=32768,8,64", "--LL=8388608,16,64", "--log-file=" + files + ".log",
                             "--cachegrind-out-file=" + files + ".out", "--"};
        side.before_execution = [this] {
            for (const auto& entry : std::filesystem::directory_iterator(folder_.path())) {
                std::filesystem::remove(entry);
            }
        };
    }
    return true;
}

void Simulation::collect(RunInspection& run, const std::string& benchmark, const std::string& command) {
    std::erase_if(run.readings, [](const auto& reading) { return !is_always_measured(reading.first); });
    SimulatedProcesses processes(folder_.path());
    if (processes.totals.empty()) {
        run.failure = "cachegrind left no counts";
        return;
    }
    for (const SimulatedMetric& metric : simulated_metrics) {
        double sum = 0;
        for (const std::string_view term : split(metric.terms, ' ')) {
            sum += processes.totals[std::string(term)];
        }
        run.readings.emplace_back(metric.name, Reading::of(sum));
    }
    if (processes.incomplete) {
        add_once(notes_,
                 {"simulation-incomplete",
                  "a child was killed or outlived the command, so its work is not in the simulated counts", benchmark});
    }
    if (!processes.first_commands.contains(letters_and_digits(command))) {
        add_once(notes_, {"simulation-exec",
                          "the command replaced itself by exec, and what it did before that is not in the simulated "
                          "counts; measure the last program itself, or let it be started as a child",
                          benchmark});
    }
    if (processes.forked) {
        add_once(notes_, {"simulation-fork",
                          "a child was forked without exec; cachegrind counts its parent's work up to the fork again",
                          benchmark});
    }
}

void Simulation::conclude(Result& result) {
    constexpr double tolerated_spread = 0.005;
    for (Note& note : std::exchange(notes_, {})) {
        add_once(result.notes, std::move(note));
    }
    for (const Series& series : result.series) {
        const Column* column = series.find(simulated_metrics.front().name);
        const std::vector<double> counts = column != nullptr ? column->values() : std::vector<double>{};
        const auto range = std::minmax_element(counts.begin(), counts.end());
        if (!counts.empty() && *range.second > *range.first * (1 + tolerated_spread)) {
            add_once(result.notes, {"simulation-varies",
                                    "the simulated counts differ from run to run, yet are judged as exact; threads, "
                                    "clocks and random seeds cause this",
                                    series.key.benchmark, column->metric});
        }
    }
}

std::vector<std::string> Simulation::metric_names() {
    std::vector<std::string> names;
    for (const SimulatedMetric& metric : simulated_metrics) {
        names.emplace_back(metric.name);
    }
    return names;
}

void Simulation::describe(Result& result, bool gate_misses) {
    for (const char* time : {metrics::wall_time, metrics::cpu_time}) {
        (result.metrics[time] = describe_metric(time)).gated = false;
    }
    for (const SimulatedMetric& metric : simulated_metrics) {
        MetricInfo& info = result.metrics[metric.name] = describe_metric(metric.name);
        info.gated = gate_misses || !metric.counts_misses;
        info.exact = true;
    }
    result.context.details[simulator_detail] = "cachegrind";
    result.context.machine += " (simulated)";
    result.notes.push_back(
        {"simulated", "the counts are simulated; times and memory are those of Valgrind, and are not gated"});
}

} // namespace pmubench
