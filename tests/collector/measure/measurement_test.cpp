#include "collector/measure/measurement.h"

#include "analysis/base/error.h"
#include "analysis/stats/summary.h"
#include "collector/system/shell_words.h"
#include "tests/support/support.h"

#include <filesystem>

namespace pmubench::test {
namespace {

Result measured_alone(const Workload& workload, std::size_t runs) {
    Collector collector({.runs = runs, .warmup = 0});
    Result result = collector.empty_result();
    measure(collector, workload, result, {});
    return result;
}

TEST(Measuring, AnInspectorAddsRemovesAndFails) {
    int calls = 0;
    const auto inspect = [&calls](RunInspection& run) {
        EXPECT_EQ(run.standard_output, "out\n");
        EXPECT_EQ(run.standard_error, "err\n");
        std::erase_if(run.readings, [](const auto& reading) { return reading.first == "max-rss"; });
        if (++calls == 2) {
            run.failure = "wrong answer";
        } else if (calls == 3) {
            run.readings.emplace_back("score", Reading::of(7.0));
        }
    };
    const Result result = measured_alone({.command = shell_command("echo out; echo err >&2"), .inspect = inspect}, 4);
    const Series& series = result.series.at(0);
    EXPECT_EQ(series.find("max-rss"), nullptr);
    EXPECT_EQ(series.failures, (std::vector<Failure>{{2, "run 2: wrong answer", "err"}}));
    const Column& score = *series.find("score");
    ASSERT_EQ(score.size(), 4U);
    EXPECT_EQ(score[0].missing, Missing::not_counted);
    EXPECT_EQ(score[1].missing, Missing::failed);
    EXPECT_EQ(score[2].raw, 7);
    EXPECT_EQ(score[3].missing, Missing::not_counted);
}

TEST(Measuring, AnExpectedFailureIsNoFailure) {
    const Result result = measured_alone({.command = {"false"}, .expect_failure = true}, 5);
    const Column& states = *result.series.at(0).find("exec-status");
    EXPECT_EQ(states.size(), 1U);
    EXPECT_EQ(states[0].state(), State::xfail);
    EXPECT_FALSE(measuring_failed(result));
}

TEST(Measuring, InterleavedRunsKeepTheirOrder) {
    Collector collector({});
    Measurement a(collector, {.command = {"true"}}), b(collector, {.command = {"true"}});
    ASSERT_TRUE(a.start() && b.start());
    for (Measurement* next : {&a, &b, &b, &a}) {
        EXPECT_TRUE(next->run_once());
    }
    EXPECT_EQ(a.series().order, (std::vector<std::uint64_t>{0, 3}));
    EXPECT_EQ(b.series().order, (std::vector<std::uint64_t>{1, 2}));
}

struct RecordingObserver : Observer {
    void attach(pid_t process) override {
        program_at_attach = std::filesystem::read_symlink("/proc/" + std::to_string(process) + "/exe");
        if (refuses) {
            throw Error("no ring");
        }
    }
    std::vector<int> descriptors() const override { return {}; }
    void drain() override { calls += 'd'; }
    void set_in_region(bool inside) override { calls += inside ? '(' : ')'; }

    bool refuses = false;
    std::string program_at_attach, calls;
};

TEST(Measuring, AnObserverAttachesBeforeTheExecAndHearsOfRegions) {
    Collector collector({.warmup = 0, .regions = true});
    Measurement measurement(collector, {.command = {workload_path("marked_regions"), "begin", "end", "begin", "end"}});
    RecordingObserver observer;
    ASSERT_TRUE(measurement.start());
    EXPECT_TRUE(measurement.run_observed(observer));
    EXPECT_EQ(observer.program_at_attach, std::filesystem::read_symlink("/proc/self/exe"));
    EXPECT_EQ(observer.calls, "()()d");
    EXPECT_TRUE(measurement.series().columns.empty());
}

TEST(Measuring, AnObserverThatFailsKeepsTheCommandFromRunning) {
    const Sandbox sandbox;
    Collector collector({.warmup = 0});
    Measurement measurement(collector, {.command = {"touch", sandbox.path("ran")}});
    RecordingObserver observer;
    observer.refuses = true;
    ASSERT_TRUE(measurement.start());
    EXPECT_EQ(error_of([&] { measurement.run_observed(observer); }), "no ring");
    EXPECT_FALSE(sandbox.exists("ran"));
    EXPECT_TRUE(measurement.run_once());
    EXPECT_TRUE(sandbox.exists("ran"));
}

TEST(Measuring, LeaksNoDescriptor) {
    const auto open_descriptors = [] {
        return std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    };
    const Workload workload{.command = {"true"}, .input = "/dev/null", .prepare = "true"};
    measured_alone(workload, 1);
    const auto before = open_descriptors();
    measured_alone(workload, 3);
    EXPECT_EQ(open_descriptors(), before);
}

} // namespace
} // namespace pmubench::test
