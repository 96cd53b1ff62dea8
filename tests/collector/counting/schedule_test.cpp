#include "analysis/base/text.h"
#include "analysis/model/event_name.h"
#include "tests/collector/counting/fake_machine.h"

#include <algorithm>
#include <random>

namespace pmubench::test {
namespace {

using Scheduling = FakeMachineTest;

constexpr double whole_fake_count = 12 * 100;

TEST_F(Scheduling, WhatFitsIsCountedInOnePass) {
    options.schedule = Schedule::multiplex;
    run(raw_events(4));
    EXPECT_EQ(schedule(), "single");
    EXPECT_EQ(of("r104").mean, whole_fake_count);
    EXPECT_EQ(of("r104").multiplex, 1);
    EXPECT_TRUE(result.notes.empty());
}

TEST_F(Scheduling, CapacityIsFoundByTrial) {
    const Event event = select_events({.events = {"branch-misses"}}, root.path()).events.at(0);
    EXPECT_EQ(usable_counters(event, host()), 4U);
    kernel.stolen_counters = 1;
    EXPECT_EQ(usable_counters(event, host()), 3U);
    kernel.cores.clear();
    EXPECT_EQ(usable_counters(event, host()), 0U);
    EXPECT_EQ(kernel.open_descriptors(), 0U);
}

TEST_F(Scheduling, FixedCountersAreUsed) {
    kernel.fixed_counters = true;
    run();
    EXPECT_EQ(schedule(), "single");
    EXPECT_EQ(of("cache-misses").mean, whole_fake_count);
    EXPECT_EQ(of("ipc").mean, 1);
}

TEST_F(Scheduling, PassesAreExactAndPrepareComesBeforeEach) {
    options.schedule = Schedule::passes;
    workload.prepare = "echo >> " + root.path("prepared");
    run(raw_events(9) + ",page-faults");
    EXPECT_EQ(root.read("prepared").size(), 2U * 3U);
    EXPECT_TRUE(contains(note("schedule"), "3 passes"));
    for (const std::string& event : split_list(raw_events(9) + ",page-faults")) {
        EXPECT_EQ(of(event).mean, whole_fake_count);
        EXPECT_EQ(of(event).n, 2U);
        EXPECT_EQ(of(event).multiplex, 1);
    }
    EXPECT_EQ(of("wall-time").n, 2U);
}

TEST_F(Scheduling, BatchedPassesKeepEachCountWithItsEvent) {
    options.schedule = Schedule::passes;
    options.runs = 20;
    kernel.rate = [](std::uint64_t config, std::size_t) { return config; };
    run(raw_events(9));
    EXPECT_EQ(of("r101").n, 20U);
    EXPECT_EQ(of("r101").mean, 12 * 0x101);
    EXPECT_EQ(of("r109").min, 12 * 0x109);
    EXPECT_EQ(of("r109").max, 12 * 0x109);
}

TEST_F(Scheduling, EventsTiedToOneCounterGoToDifferentPasses) {
    kernel.first_counter_only = {0x101, 0x102};
    run(raw_events(3));
    EXPECT_TRUE(contains(note("schedule"), "2 passes"));
    EXPECT_EQ(of("r102").mean, whole_fake_count);
}

TEST_F(Scheduling, RotationRemovesTheBiasOfPhases) {
    options.schedule = Schedule::multiplex;
    options.runs.reset();
    kernel.cores[0].ticks = 5;
    kernel.rate = [](std::uint64_t, std::size_t tick) { return tick < 2 ? 1000 : 10; };
    run(raw_events(8));
    EXPECT_EQ(series().rotation, 8U);
    EXPECT_EQ(of("wall-time").n, 16U) << "10 runs, rounded up to whole rotations";
    for (const std::string& event : split_list(raw_events(8))) {
        EXPECT_NEAR(of(event).mean.value_or(0), 2030, 1e-6) << event;
        EXPECT_NEAR(of(event).multiplex.value_or(0), 0.5, 1e-9) << event;
    }
    EXPECT_EQ(note("partial-rotation"), "no such note");
}

TEST_F(Scheduling, AFixedRunCountIsKeptAndItsBiasNoted) {
    options.schedule = Schedule::multiplex;
    options.runs = 1;
    kernel.cores[0].ticks = 1;
    run(raw_events(6));
    EXPECT_EQ(of("r104").mean, 100);
    EXPECT_EQ(of("r105").missing, Missing::not_counted);
    EXPECT_TRUE(contains(note("partial-rotation"), "multiple of 6"));
    EXPECT_TRUE(contains(note("event-unavailable"), "r105, r106"));
    EXPECT_TRUE(measuring_failed(result));
}

TEST_F(Scheduling, GatedEventsAreNeverMultiplexed) {
    options.schedule = Schedule::multiplex;
    run(raw_events(6) + ",instructions");
    EXPECT_EQ(of("instructions").multiplex, 1);
    EXPECT_EQ(of("r101").multiplex, 0.5);

    options.events.definitions = {parse_definition("sum=r102+r103")};
    options.gates = {"sum"};
    run(raw_events(6) + ",instructions");
    EXPECT_EQ(of("r102").multiplex, 1);
    EXPECT_EQ(of("r103").multiplex, 1);
    EXPECT_LT(of("instructions").multiplex, 1);
}

TEST_F(Scheduling, TooManyGatedEventsMeanPasses) {
    options.schedule = Schedule::multiplex;
    options.gates = split_list(raw_events(4));
    run(raw_events(6));
    EXPECT_EQ(schedule(), "passes");
    EXPECT_TRUE(contains(note("schedule"), "gated"));
}

TEST_F(Scheduling, AGatedEventLeavesItsRatioWhenOthersNeedTheRoom) {
    options.schedule = Schedule::multiplex;
    kernel.cores[0].counters = 3;
    run("instructions,cycles,branches,branch-misses");
    EXPECT_EQ(schedule(), "multiplex");
    EXPECT_EQ(of("instructions").multiplex, 1);
    EXPECT_EQ(of("branches").multiplex, 0.5);
}

TEST_F(Scheduling, APinnedEventThatLosesItsCounterDoesNotPassForWhole) {
    options.schedule = Schedule::multiplex;
    kernel.evict_pinned_at = 3;
    run(raw_events(6) + ",instructions");
    EXPECT_EQ(of("instructions").multiplex, 0.25);
    EXPECT_EQ(of("instructions").mean, whole_fake_count);
}

TEST_F(Scheduling, AnEventThatTheUserPinsIsKeptWholeOrShownAsEvicted) {
    options.schedule = Schedule::multiplex;
    run(raw_events(6) + ",r200:D");
    EXPECT_EQ(series().rotation, 6U);
    EXPECT_EQ(of("r200:D").multiplex, 1);
    kernel.evict_pinned_at = 3;
    run(raw_events(6) + ",r200:D");
    EXPECT_EQ(of("r200:D").mean, whole_fake_count);
    EXPECT_EQ(of("r200:D").multiplex, 0.25);
}

TEST_F(Scheduling, OnlyTheLeaderOfAGroupIsExclusive) {
    run("{r101,r102}:e");
    EXPECT_EQ(of("r102:e").mean, whole_fake_count);
}

TEST_F(Scheduling, TheInputsOfARatioSeeTheSameSlices) {
    options.schedule = Schedule::multiplex;
    kernel.rate = [](std::uint64_t config, std::size_t tick) {
        return (tick * tick + 1) * (config == PERF_COUNT_HW_BRANCH_MISSES ? 1 : 10);
    };
    run("branches," + raw_events(5) + ",branch-misses");
    EXPECT_LT(of("branch-miss-rate").multiplex, 1);
    EXPECT_NEAR(of("branch-miss-rate").min.value_or(0), 0.1, 1e-12);
    EXPECT_NEAR(of("branch-miss-rate").max.value_or(0), 0.1, 1e-12);
}

TEST_F(Scheduling, AutoMultiplexesOnlyRunsThatAreLongEnough) {
    options.warmup = 1;
    set_pmu_file("cpu/type", "4");
    set_pmu_file("cpu/perf_event_mux_interval_ms", "1000");
    run(raw_events(6));
    EXPECT_EQ(schedule(), "passes");
    EXPECT_TRUE(contains(note("schedule"), "30000 ms"));

    set_pmu_file("cpu/perf_event_mux_interval_ms", "1");
    workload.command = {workload_path("spin"), "400000000"};
    run(raw_events(6));
    EXPECT_EQ(schedule(), "multiplex");
    EXPECT_TRUE(contains(note("schedule"), "6 groups"));

    options.warmup = 0;
    run(raw_events(6));
    EXPECT_EQ(schedule(), "passes");
}

TEST_F(Scheduling, AGroupThatOpensAndNeverRunsIsAFailure) {
    kernel.stolen_counters = 1;
    run("{" + raw_events(4) + "},r200");
    EXPECT_EQ(of("r101").missing, Missing::not_counted);
    EXPECT_EQ(of("r200").mean, whole_fake_count);
    EXPECT_TRUE(contains(note("event-unavailable"), "nmi_watchdog"));
    EXPECT_TRUE(measuring_failed(result));
}

TEST_F(Scheduling, AnEventInTwoGroupsIsCountedOnce) {
    run("{r101,r102},{r101,r103}");
    EXPECT_EQ(of("r101").mean, whole_fake_count);
    EXPECT_EQ(of("r103").mean, whole_fake_count);
}

TEST_F(Scheduling, AnyOrderOnAnyMachineGivesTheTrueCounts) {
    std::mt19937 random(7); // NOLINT(cert-msc32-c,cert-msc51-cpp)
    kernel.rate = [](std::uint64_t config, std::size_t) { return config + 1; };
    for (int trial = 0; trial < 12; ++trial) {
        kernel.cores[0].counters = 2 + random() % 5;
        kernel.stolen_counters = random() % 2;
        kernel.fixed_counters = random() % 2 == 0;
        options.schedule = random() % 2 == 0 ? Schedule::passes : Schedule::multiplex;
        std::vector<std::string> events =
            split_list(raw_events(static_cast<int>(1 + random() % 7)) + ",cycles,instructions,branches,branch-misses");
        std::shuffle(events.begin(), events.end(), random);
        run(join(events, ","));
        SCOPED_TRACE(join(events, ","));
        for (const std::string& event : events) {
            if (event.starts_with('r')) {
                EXPECT_NEAR(of(event).mean.value_or(0), 12 * (std::stoi(event.substr(1), nullptr, 16) + 1), 1e-6);
            }
        }
        EXPECT_NEAR(of("ipc").mean.value_or(0), 2, 1e-9);
        EXPECT_NEAR(of("branch-misses").mean.value_or(0), 12 * 6, 1e-6);
        EXPECT_EQ(of("instructions").multiplex, 1);
        EXPECT_EQ(kernel.open_descriptors(), 0U);
    }
}

class HybridScheduling : public FakeMachineTest {
  protected:
    HybridScheduling() {
        kernel.cores = {{.type = 4, .cpu = 0, .counters = 8, .ticks = 9},
                        {.type = 10, .cpu = 8, .counters = 2, .ticks = 1}};
        set_pmu_file("cpu_core/type", "4");
        set_pmu_file("cpu_core/cpus", "0-7");
        set_pmu_file("cpu_atom/type", "10");
        set_pmu_file("cpu_atom/cpus", "8-15");
    }
};

TEST_F(HybridScheduling, CoreTypesAreAddedBeforeScaling) {
    kernel.rate = [](std::uint64_t, std::size_t tick) { return tick < 9 ? 100 : 50; };
    run("{instructions,cycles,page-faults}");
    EXPECT_EQ(schedule(), "single");
    for (const char* event : {"instructions", "cycles", "page-faults"}) {
        EXPECT_EQ(of(event).mean, 950) << event;
        EXPECT_EQ(of(event).multiplex, 1) << event;
    }
}

TEST_F(HybridScheduling, ACoreTypeThatWasNeverUsedTakesNothingAway) {
    kernel.cores[1].ticks = 0;
    run("instructions");
    EXPECT_EQ(of("instructions").mean, 900);
    EXPECT_EQ(of("instructions").multiplex, 1);
}

TEST_F(HybridScheduling, CountersThatNeverMoveAreFoundOnEachCoreType) {
    kernel.rate = [](std::uint64_t, std::size_t) { return 0; };
    run("instructions");
    EXPECT_EQ(of("instructions").missing, Missing::unsupported);
}

TEST_F(HybridScheduling, TheSmallerCoreSetsTheCapacity) {
    run("instructions,cycles,branches,branch-misses");
    EXPECT_TRUE(contains(note("schedule"), "2 passes"));
    EXPECT_EQ(of("branch-misses").mean, 1000);
    EXPECT_EQ(usable_counters(select_events({.events = {"branches"}}, root.path()).events.at(0), host()), 2U);
}

TEST_F(HybridScheduling, AnEventOfOneCoreTypeShowsItsShare) {
    kernel.refuse = [](const perf_event_attr& attr, bool) { return attr.config >> 32 == 10 ? ENOENT : 0; };
    run("branches");
    EXPECT_NEAR(of("branches").multiplex.value_or(0), 0.9, 1e-12);
    EXPECT_TRUE(contains(note("one-core-type"), "--cpu"));
}

} // namespace
} // namespace pmubench::test
