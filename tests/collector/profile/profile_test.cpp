#include "collector/profile/profile.h"

#include "analysis/base/error.h"
#include "analysis/stats/statistics.h"
#include "collector/measure/measurement.h"
#include "tests/support/support.h"
#include "tests/support/this_machine.h"

namespace pmubench::test {
namespace {

SamplingPlan cycles_and_instructions(bool user_only) {
    perf_event_attr attr{};
    attr.freq = 1;
    return {{{"cycles", {}, 1, {attr}, false, user_only}, {"instructions", {}, 1, {attr}}}};
}

// 3 s in user space and 1 s in the kernel; instructions had their counter half of the time.
SampledRun run_of_three_modules() {
    SampledRun run{{{{"[hot]"}, {"[warm]"}, {"[cold]"}}}, {{1000, 0}, {500, 0}}, 1000, 3, 1};
    run.tally.places[{0, 0}] = {{750, 750e3, 750e6}, {100, 1e6, 1e10}};
    run.tally.places[{1, 0}] = {{248, 248e3, 248e6}, {}};
    run.tally.places[{2, 0}] = {{2, 2e3, 2e6}, {}};
    return run;
}

Profile profile_from(const SamplingPlan& plan, const SampledRun& run) {
    SampledProfile profile({"app"}, plan);
    Symbolizer symbolizer(ProfileDetail::function);
    profile.add(run, symbolizer);
    return profile.profile(profile.sites_that_matter());
}

double sampled_mean(const Series& series, const char* metric) {
    return condense(*series.find(metric)).mean.value();
}

TEST(Profile, CyclesShareOutTheTimeAndSmallSitesAreSummed) {
    const Profile profile = profile_from(cycles_and_instructions(false), run_of_three_modules());
    ASSERT_EQ(profile.functions.size(), 3);
    EXPECT_DOUBLE_EQ(sampled_mean(profile.functions[0].runs, "cpu-time"), 3);
    EXPECT_DOUBLE_EQ(profile.functions[0].runs.find("cpu-time")->sample_weight, 0.004);
    EXPECT_DOUBLE_EQ(sampled_mean(profile.functions[0].runs, "cycles"), 750e3);
    EXPECT_EQ(profile.functions[2].site.function, "other");
    EXPECT_DOUBLE_EQ(sampled_mean(profile.functions[2].runs, "cpu-time"), 0.008);
    EXPECT_DOUBLE_EQ(profile.cutoffs.at("cpu-time"), 0.008);
}

TEST(Profile, UserCyclesShareOutOnlyUserTime) {
    EXPECT_DOUBLE_EQ(
        sampled_mean(profile_from(cycles_and_instructions(true), run_of_three_modules()).functions.at(0).runs,
                     "cpu-time"),
        2.25);
}

TEST(Profile, AnEventThatSharedItsCounterIsScaledAndOneThatNeverRanIsNotZero) {
    SampledRun run = run_of_three_modules();
    const Series hot = profile_from(cycles_and_instructions(false), run).functions.at(0).runs;
    EXPECT_DOUBLE_EQ(sampled_mean(hot, "instructions"), 2e6);
    EXPECT_EQ(condense(*hot.find("instructions")).multiplex, 0.5);
    run.coverage[1].running_ns = 0;
    EXPECT_EQ(
        condense(*profile_from(cycles_and_instructions(false), run).functions.at(0).runs.find("instructions")).missing,
        Missing::not_counted);
}

TEST(Profile, TheReportShowsIpcAndDoesNotDoubtAFunctionWithoutCycles) {
    SampledRun run = run_of_three_modules();
    run.tally.places[{2, 0}] = {{}, {20, 2e5, 2e9}};
    const Sandbox sandbox;
    const std::string file = sandbox.save(
        "p.json", result_of({{.key = {"app"}, .profile = profile_from(cycles_and_instructions(false), run)}}));
    const Finished finished = sandbox.pmubench({"report", file});
    EXPECT_TRUE(contains(finished.out, "2.667")); // 2 million instructions in 750,000 cycles
    EXPECT_FALSE(contains(finished.out, "zero-count"));
}

TEST(Profile, LostAndThrottledSamplesAreReported) {
    const SamplingPlan plan = cycles_and_instructions(false);
    SampledRun run = run_of_three_modules();
    run.tally.samples = 1100;
    run.tally.lost = 7;
    run.tally.throttled = 2;
    SampledProfile profile({"app"}, plan);
    Symbolizer symbolizer(ProfileDetail::function);
    profile.add(run, symbolizer);
    const std::vector<Note> notes = profile.notes();
    ASSERT_EQ(notes.size(), 2);
    EXPECT_TRUE(contains(notes[0].message, "7 of 1107 samples were lost"));
    EXPECT_EQ(notes[1].code.text(), "throttled-samples");
}

// Leaves its rings to fill up.
class SleepingSampler : public Sampler {
  public:
    using Sampler::Sampler;
    std::vector<int> descriptors() const override { return {}; }
};

TEST(Sampler, SamplesLostToARingThatStaysFullAreCounted) {
    if (!may_count()) {
        GTEST_SKIP() << "perf_event is refused here";
    }
    SamplingPlan plan = plan_sampling({ProfileDetail::function, {"page-faults:u"}});
    if (plan.tracker.read_format == count_format) {
        GTEST_SKIP() << "needs Linux 6.0";
    }
    Collector collector({.warmup = 0});
    Measurement measurement(collector, {.key = {"touch"}, .command = {workload_path("touch_pages"), "8000"}});
    SleepingSampler sampler(plan, page_bytes());
    ASSERT_TRUE(measurement.start() && measurement.run_observed(sampler));
    const SampledRun run = sampler.finish();
    double kept = 0;
    for (const auto& entry : run.tally.places) {
        kept += entry.second[1].samples;
    }
    EXPECT_GT(run.tally.lost, 2000);
    EXPECT_NEAR(kept + static_cast<double>(run.coverage[1].lost), 8100, 100);
}

TEST(Sampler, FollowsALimitThatTheKernelHasLoweredSinceThePlan) {
    if (!may_count()) {
        GTEST_SKIP() << "perf_event is refused here";
    }
    SamplingPlan plan = plan_sampling({ProfileDetail::function, {"page-faults:u"}});
    perf_event_attr& faults = plan.events.back().attrs.front();
    faults.freq = 1;
    faults.sample_freq = 2'000'000'000;
    faults.sample_type |= PERF_SAMPLE_PERIOD;
    Collector collector({.warmup = 0});
    Measurement measurement(collector, {.key = {"true"}, .command = {"true"}});
    Sampler sampler(plan);
    ASSERT_TRUE(measurement.start() && measurement.run_observed(sampler));
    EXPECT_GT(sampler.finish().coverage.back().running_ns, 0U);
}

} // namespace
} // namespace pmubench::test
