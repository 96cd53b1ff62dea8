#include "analysis/base/error.h"
#include "collector/profile/profile.h"
#include "tests/support/support.h"
#include "tests/support/this_machine.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace pmubench::test {
namespace {

class Profiling : public testing::Test {
  protected:
    void SetUp() override {
        if (!may_count()) {
            GTEST_SKIP() << "perf_event is refused here";
        }
    }

    Json profile(const std::vector<std::string>& command,
                 std::vector<std::string> options = {"--profile", "function"}) {
        options.insert(options.begin(), {"run", "-r", "1", "--warmup", "0", "--format", "json"});
        options.emplace_back("--");
        options.insert(options.end(), command.begin(), command.end());
        const Finished finished = sandbox.pmubench(options);
        EXPECT_EQ(finished.status, 0) << finished.err;
        return finished.json();
    }

    Json interleave(const std::string& baseline, const std::string& candidate) {
        return sandbox
            .pmubench({"ab", "--profile", "function", "-r", "2", "--profile-runs", "20", "--warmup", "0", "--format",
                       "json", workload_path(baseline) + " 3000000", workload_path(candidate) + " 3000000"})
            .json();
    }

    static std::vector<Json> function_rows(const Json& report, const std::string& metric = "cpu-time") {
        std::vector<Json> rows;
        for (const Json& row : report["rows"].elements()) {
            if (row["labels"].has("function") && row["metric"].text() == metric) {
                rows.push_back(row);
            }
        }
        return rows;
    }

    static double seconds_in(const Json& report, const std::map<std::string, std::string>& labels) {
        return report.row("cpu-time", "", labels)["mean"].number();
    }

    static std::map<std::string, double> split_shares(const Json& report) {
        std::map<std::string, double> shares{{"sixty", 0}, {"thirty", 0}, {"ten", 0}};
        double total = 0;
        for (auto& [name, share] : shares) {
            total += share = seconds_in(report, {{"function", name}});
        }
        for (auto& entry : shares) {
            entry.second /= total;
        }
        return shares;
    }

    Sandbox sandbox;
};

TEST_F(Profiling, ReadsASplitOfSixtyThirtyTen) {
    for (const char* workload : {"split_work", "split_work_fixed"}) {
        const Json report = profile({workload_path(workload), "300000000"});
        auto shares = split_shares(report);
        EXPECT_NEAR(shares["sixty"], 0.6, 0.05);
        EXPECT_NEAR(shares["thirty"], 0.3, 0.05);
        EXPECT_NEAR(shares["ten"], 0.1, 0.04);
        EXPECT_NEAR(std::log(seconds_in(report, {{"function", "sixty"}}) / report.row("cpu-time")["mean"].number()),
                    std::log(0.6), std::log(2));
        EXPECT_EQ(function_rows(report).front()["labels"]["module"].text(), workload);
        EXPECT_EQ(function_rows(report).back()["labels"]["function"].text(), "other");
        EXPECT_GT(report.row("size")["mean"].number(), report.row("size", "", {{"function", "ten"}})["mean"].number());
    }
}

TEST_F(Profiling, AgreesWithPerfReport) {
    const std::string program = workload_path("split_work");
    const Finished perf = sandbox.shell("perf record -q -N -o data " + program +
                                        " 300000000 && perf report -i data --stdio -q --sort symbol | head -3");
    if (perf.status != 0) {
        GTEST_SKIP() << "perf does not work here";
    }
    auto shares = split_shares(profile({program, "300000000"}));
    std::istringstream lines(perf.out);
    for (int line = 0; line < 3; ++line) {
        std::string percent, level, name, rest;
        std::getline(lines >> percent >> level >> name, rest);
        EXPECT_NEAR(shares.at(name), std::stod(percent) / 100, 0.07) << perf.out;
    }
}

TEST_F(Profiling, FollowsExecThreadsChildrenLibrariesAndPlugins) {
    const Json report = profile({"sh", "-c", "\"$@\"; true", "sh", workload_path("everywhere"), "20000000",
                                 workload_path("libplugin_a.so"), workload_path("libplugin_b.so")});
    const double one_part = seconds_in(report, {{"function", "in_child"}, {"module", "everywhere"}});
    for (const auto& [function, module] : {std::pair{"void* shapes::in_thread<long>(void*)", "everywhere"},
                                           {"in_library", "liblinked.so"},
                                           {"in_plugin", "libplugin_a.so"},
                                           {"in_plugin", "libplugin_b.so"}}) {
        EXPECT_NEAR(std::log(seconds_in(report, {{"function", function}, {"module", module}}) / one_part), 0, 1);
    }
    EXPECT_EQ(report.row("size")["mean"].number(), Binary::open(workload_path("everywhere"))->size());
}

TEST_F(Profiling, AStrippedOrVanishedProgramFallsBackToItsModule) {
    const std::string copy = "cp " + workload_path("split_work");
    ASSERT_EQ(sandbox.shell(copy + " bare && strip bare").status, 0);
    const Json report = profile({"sh", "-c", "./bare 30000000; " + copy + " brief; ./brief 30000000; rm brief"});
    EXPECT_GT(seconds_in(report, {{"function", "[bare]"}, {"module", "bare"}}), 0.005);
    EXPECT_GT(seconds_in(report, {{"function", "[brief]"}, {"module", "brief"}}), 0.005);
}

TEST_F(Profiling, NeverAsksADebuginfodServer) {
    const Finished finished = sandbox.shell("set -e; cp " + workload_path("split_work") + R"sh( bare
        served=server/buildid/$(readelf -n bare | awk '/Build ID/ { print $3 }')
        mkdir -p "$served"; objcopy --only-keep-debug bare "$served/debuginfo"; strip bare
        export DEBUGINFOD_URLS="file://$PWD/server" DEBUGINFOD_CACHE_PATH="$PWD/cache"
        pmubench run -r 1 --profile line --format json -- ./bare 10000000)sh");
    EXPECT_GT(seconds_in(finished.json(), {{"function", "[bare]"}}), 0);
    EXPECT_FALSE(sandbox.exists("cache"));
}

TEST_F(Profiling, AttributesToSourceLines) {
    const Json report = profile({workload_path("split_work"), "50000000"}, {"--profile", "line"});
    EXPECT_EQ(function_rows(report).at(0)["labels"]["line"].text(), "split_work.c:4");
    EXPECT_EQ(function_rows(report).at(0)["labels"]["function"].text(), "sixty");
}

TEST_F(Profiling, OnlyMarkedRegionsCount) {
    const Json report = profile({workload_path("work_in_region"), "30000000"}, {"--profile", "function", "--regions"});
    EXPECT_GT(seconds_in(report, {{"function", "inside"}}), 0.005);
    for (const Json& row : function_rows(report)) {
        EXPECT_NE(row["labels"]["function"].text(), "outside");
    }
}

TEST_F(Profiling, FurtherEventsAreAttributedAndTheTotalsAreUndisturbed) {
    const Json report = profile({"sh", "-c", "echo >> executions; exec \"$0\" 3000", workload_path("touch_pages")},
                                {"--profile", "function", "--profile-events", "page-faults:u", "--profile-runs", "2"});
    EXPECT_NEAR(report.row("page-faults:u", "", {{"module", "touch_pages"}})["mean"].number(), 3000, 10);
    EXPECT_EQ(report.row("wall-time")["n"].number(), 1);
    EXPECT_EQ(sandbox.read("executions"), "\n\n\n");
}

TEST_F(Profiling, NamesTheOneOfTenFunctionsThatGotSlower) {
    const Json report = interleave("ten_functions", "ten_functions_slower");
    const Json first = function_rows(report).at(0);
    EXPECT_EQ(first["labels"]["function"].text(), "step_7");
    EXPECT_NEAR(first["ratio"].number(), 1.3, 0.2);
    EXPECT_TRUE(first["code_changed"].boolean());
    EXPECT_FALSE(first["gated"].boolean());
    EXPECT_FALSE(report.row("cpu-time", "", {{"function", "step_2"}})["code_changed"].boolean());
}

TEST_F(Profiling, IdenticalCommandsNameNoFunction) {
    // One comparison in a hundred may raise a false alarm; two in a row would be a fault.
    const auto names_any = [&] {
        const std::vector<Json> rows = function_rows(interleave("ten_functions", "ten_functions"));
        EXPECT_GE(rows.size(), 10);
        return std::ranges::any_of(rows, [](const Json& row) {
            return row["verdict"].text() != "unchanged" && row["verdict"].text() != "inconclusive";
        });
    };
    const bool first = names_any(), second = names_any();
    EXPECT_FALSE(first && second);
}

TEST_F(Profiling, ALiveSweepShowsWhichFunctionIsQuadratic) {
    sandbox.write("suite.toml", "[defaults]\nruns = 3\nwarmup = 0\nprofile = 'function'\n[[benchmark]]\nname = 'grow'\n"
                                "command = ['" +
                                    workload_path("two_growths") +
                                    "', '{n}']\n"
                                    "parameters = { n = [2000, 4000, 12000] }\n");
    ASSERT_EQ(sandbox.pmubench({"run", "--suite", "suite.toml", "-o", "sweep.json"}).status, 0);
    const Json report = sandbox.pmubench({"scaling", "sweep.json", "--format", "json"}).json();
    EXPECT_NEAR(report.row("cpu-time", "grow", {{"function", "linear"}})["exponent"].number(), 1, 0.3);
    EXPECT_NEAR(report.row("cpu-time", "grow", {{"function", "quadratic"}})["exponent"].number(), 2, 0.3);
}

TEST_F(Profiling, AFailureInAProfiledRunIsReportedAndTheCountedRunsSurvive) {
    const Finished finished = sandbox.pmubench(
        {"run", "-r", "1", "--warmup", "0", "--profile", "function", "--format", "json", "--", "mkdir", "only-once"});
    EXPECT_EQ(finished.status, 3);
    EXPECT_EQ(finished.json().row("wall-time")["n"].number(), 1);
    EXPECT_TRUE(function_rows(finished.json()).empty());
}

TEST_F(Profiling, BadOptionsAreRefusedBeforeAnythingRuns) {
    const auto status_with = [&](std::vector<std::string> options) {
        options.insert(options.begin(), "run");
        options.insert(options.end(), {"--", "touch", "ran"});
        return sandbox.pmubench(options).status;
    };
    EXPECT_EQ(status_with({"--profile", "tree"}), 2);
    EXPECT_EQ(status_with({"--profile-events", "page-faults"}), 2);
    EXPECT_EQ(status_with({"--profile", "line", "--profile-events", "page-fault"}), 2);
    EXPECT_EQ(status_with({"--profile", "line", "--profile-events", "software/config=999/"}), 3);
    EXPECT_FALSE(sandbox.exists("ran"));
}

} // namespace
} // namespace pmubench::test
