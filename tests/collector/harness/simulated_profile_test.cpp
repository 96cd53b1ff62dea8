#include "collector/harness/callgrind_dump.h"

#include "analysis/base/file.h"
#include "tests/support/support.h"

#include <algorithm>

namespace pmubench::test {
namespace {

std::optional<CallgrindDump> dump_by_address(const std::string& text) {
    TextInput input(text, "dump");
    return read_callgrind_dump(input, [](const std::string& module, std::uint64_t address) {
        return static_cast<CallgrindDump::Place>(address + (module == "/bin/app" ? 0 : 0x1000));
    });
}

Json simulated_profile(const std::string& detail, const std::vector<std::string>& command) {
    std::vector<std::string> words{"run", "--simulate", "--profile", detail, "-r", "1"};
    words.insert(words.end(), {"--warmup", "0", "--format", "json", "--"});
    words.insert(words.end(), command.begin(), command.end());
    const Finished run = Sandbox().pmubench(words);
    EXPECT_EQ(run.status, 0) << run.err;
    return run.json();
}

void expect_parts_to_add_up(const Json& report) {
    for (const SimulatedMetric& metric : simulated_metrics) {
        double rest = 0;
        for (const Json& row : report["rows"].elements()) {
            if (row["metric"].text() == metric.name) {
                rest += row["labels"].has("function") ? -row["mean"].number() : row["mean"].number();
            }
        }
        EXPECT_EQ(rest, 0) << metric.name;
    }
    for (const char* code : {"simulation-fork", "simulation-exec", "simulation-incomplete"}) {
        EXPECT_EQ(report.count_notes(code), 0U) << code;
    }
}

double simulated_inclusive(const Json& report, const std::string& function) {
    return report.row("sim-instructions", "", {{"function", function}})["inclusive"].number();
}

} // namespace

TEST(SimulatedProfile, ReadsADumpOnlyWhenItIsWhole) {
    const std::string text = read_file(source_path("tests/fuzz/seeds/callgrind/two-callers"));
    std::map<std::vector<CallgrindDump::Place>, std::map<CallgrindDump::Place, double>> instructions;
    const CallgrindDump dump = dump_by_address(text).value();
    for (const CallgrindDump::Context& context : dump.contexts) {
        for (const auto& [place, cost] : context.costs) {
            instructions[context.functions][place] = cost.front();
        }
    }
    const decltype(instructions) expected{{{0x100}, {{0x100, 2}, {0x104, 1}, {0x105, 4}}},
                                          {{0x100, 0x1900}, {{0x1900, 10}, {0x1904, 100}}}};
    EXPECT_EQ(instructions, expected);
    EXPECT_EQ(dump.total[1], 4);
    for (std::size_t cut = 0; cut < text.size(); ++cut) {
        EXPECT_FALSE(dump_by_address(text.substr(0, cut))) << cut;
    }
    EXPECT_FALSE(dump_by_address(std::string(text).erase(text.find("-4 10\n"), 6)));
}

TEST(SimulatedProfile, CountsPathsInThreadsAndChildrenAndRecursionOnce) {
    for (const auto& [way, times] : {std::pair{"thread", 1}, {"fork", 1}, {"exec", 2}}) {
        SCOPED_TRACE(way);
        const Json report = simulated_profile("stack", {workload_path("known_callers"), "100000", "300000", way});
        expect_parts_to_add_up(report);
        EXPECT_NEAR(simulated_inclusive(report, "left"), times * 200'000, 40);
        EXPECT_NEAR(simulated_inclusive(report, "right"), times * 600'000, 40);
        EXPECT_NEAR(simulated_inclusive(report, "ping"), times * 100'000, 400);
        EXPECT_NEAR(simulated_inclusive(report, "pong"), times * 80'000, 400);
        EXPECT_NEAR(report.row("sim-instructions", "", {{"function", "helper"}})["mean"].number(), times * 900'000,
                    100);
    }
}

TEST(SimulatedProfile, CountsEachProgramOfAChainOfExecs) {
    const std::string script = "\"$0\" 100000 0 & \"$0\" 200000 0; wait; exec \"$0\" 400000 0";
    const Json report = simulated_profile("function", {"env", "sh", "-c", script, workload_path("known_callers")});
    expect_parts_to_add_up(report);
    EXPECT_NEAR(report.row("sim-instructions", "", {{"function", "helper"}})["mean"].number(), 1'700'000, 200);
}

TEST(SimulatedProfile, CountsLines) {
    const Json report = simulated_profile("line", {workload_path("known_callers"), "1000000", "0"});
    expect_parts_to_add_up(report);
    const Json& largest = report.row("sim-instructions", "", {{"function", "helper"}});
    EXPECT_TRUE(largest["labels"]["line"].text().starts_with("known_loop.h:"));
    EXPECT_NEAR(largest["mean"].number(), 2'100'000, 20);
}

TEST(SimulatedProfile, NamesThePathOfAChange) {
    const std::string program = workload_path("known_callers");
    const Finished ab = Sandbox().pmubench({"ab", "--simulate", "--profile", "stack", "--format", "json",
                                            program + " 100000 300000", program + " 130000 300000"});
    EXPECT_EQ(ab.status, 1) << ab.err;
    const Json report = ab.json();
    const Json& helper = report.row("sim-instructions", "", {{"function", "helper"}});
    EXPECT_EQ(helper["difference"].number(), 60'000);
    EXPECT_FALSE(helper["code_changed"].boolean());
    const Json& path = report["paths"].at(0);
    EXPECT_EQ(path["difference"].number(), 60'000);
    EXPECT_EQ(path["verdict"].text(), "regressed");
    EXPECT_TRUE(std::ranges::any_of(path["frames"].elements(), [](const Json& name) { return name.text() == "left"; }));
}

TEST(SimulatedProfile, SaysWhenAForkCannotBeFollowed) {
    EXPECT_EQ(
        simulated_profile("function", {workload_path("elsewhere"), "raw-fork", "9"}).count_notes("simulation-fork"),
        1U);
}

TEST(SimulatedProfile, IsNotComparedWithCachegrindAndTakesNoSamplingOptions) {
    const Sandbox box;
    const Finished mixed =
        box.shell("pmubench run --simulate -r 1 --warmup 0 -o plain.json -- true && "
                  "pmubench run --simulate -r 1 --warmup 0 --profile function -o parts.json -- true && "
                  "pmubench compare plain.json parts.json");
    EXPECT_EQ(mixed.status, 2);
    EXPECT_TRUE(contains(mixed.err, "only the candidate is measured with --simulate --profile"));
    const Finished sampled = box.shell("pmubench run --simulate --profile function --profile-runs 3 -- true");
    EXPECT_EQ(sampled.status, 2);
    EXPECT_TRUE(contains(sampled.err, "takes no samples"));
}

} // namespace pmubench::test
