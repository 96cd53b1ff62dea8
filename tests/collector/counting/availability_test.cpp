#include "tests/collector/counting/fake_machine.h"

namespace pmubench::test {
namespace {

using Availability = FakeMachineTest;

TEST_F(Availability, WithoutAPmuTheDefaultsCostOneNote) {
    kernel.cores.clear();
    run();
    EXPECT_EQ(result.notes.size(), 1U);
    EXPECT_TRUE(contains(note("no-pmu"), "--simulate"));
    EXPECT_FALSE(has_column("instructions"));
    EXPECT_EQ(of("page-faults").mean, 1200);
    EXPECT_FALSE(measuring_failed(result));
}

TEST_F(Availability, AnAbsentEventIsShownWhereAGateOrAFormulaNeedsIt) {
    kernel.cores.clear();
    options.gates = {"ipc"};
    options.events.definitions = {parse_definition("per-fault=branches/page-faults")};
    run();
    EXPECT_EQ(of("cycles").missing, Missing::unsupported);
    EXPECT_EQ(of("per-fault").missing, Missing::unsupported);
    EXPECT_FALSE(has_column("cache-misses"));
}

TEST_F(Availability, LevelTwoNarrowsToUserSpace) {
    kernel.fixed_counters = true;
    be_ordinary_user(2);
    run();
    EXPECT_EQ(result.context.privilege, "user");
    EXPECT_EQ(of("instructions:u").mean, 1200);
    EXPECT_EQ(of("page-faults:u").mean, 1200);
    EXPECT_EQ(of("ipc").mean, 1);
    EXPECT_EQ(series().find("context-switches")->operator[](0).enabled_ns, 0U) << "it comes from rusage";
    EXPECT_EQ(result.notes.size(), 1U);
    EXPECT_TRUE(contains(note("user-space-only"), "kernel.perf_event_paranoid=1"));
}

TEST_F(Availability, NarrowingKeepsOtherModifiersAndMakesNoDuplicate) {
    be_ordinary_user(2);
    run("branches:H,cycles,cycles:u");
    EXPECT_EQ(of("branches:Hu").mean, 1200);
    EXPECT_EQ(of("cycles:u").mean, 1200);
    EXPECT_EQ(of("cycles:u").n, 2U);
}

TEST_F(Availability, WhatOnlyTheKernelDoesIsNotNarrowedToZero) {
    be_ordinary_user(2);
    run("page-faults:k,cpu-migrations");
    EXPECT_EQ(of("page-faults:k").missing, Missing::not_permitted);
    EXPECT_EQ(of("cpu-migrations").missing, Missing::not_permitted);
    for (const char* part : {"page-faults:k", "perf_event_paranoid is 2", "sysctl"}) {
        EXPECT_TRUE(contains(note("event-unavailable"), part));
    }
    EXPECT_TRUE(measuring_failed(result));
}

TEST_F(Availability, LevelThreeFallsBackOnRusage) {
    be_ordinary_user(3);
    workload.command = {workload_path("touch_pages"), "2000"};
    run();
    EXPECT_EQ(result.context.privilege, "none");
    EXPECT_NEAR(of("page-faults").mean.value_or(0), 2100, 100);
    EXPECT_GT(of("cpu-time").mean, 0);
    EXPECT_EQ(result.notes.size(), 1U);
    EXPECT_TRUE(contains(note("perf-refused"), "perf_event_paranoid is 3"));
    EXPECT_FALSE(measuring_failed(result));
}

TEST_F(Availability, AContainerGetsItsOwnRemedy) {
    be_ordinary_user(2);
    kernel.paranoid.reset();
    kernel.refuse = [](const perf_event_attr&, bool) { return EPERM; };
    run();
    EXPECT_EQ(result.notes.size(), 1U);
    EXPECT_TRUE(contains(note("perf-refused"), "CAP_PERFMON"));
    options.profile.detail = ProfileDetail::function;
    EXPECT_TRUE(contains(error_of([&] { run(); }), "CAP_PERFMON"));
}

TEST_F(Availability, EachErrnoKeepsItsMeaningAndZeroStaysZero) {
    kernel.rate = [](std::uint64_t, std::size_t) { return 0; };
    for (const int error : {ENOENT, EINVAL, EOPNOTSUPP, ENODEV, EBUSY, ENOSYS, E2BIG, EACCES, EPERM}) {
        kernel.refuse = [error](const perf_event_attr& attr, bool) { return attr.config == 0x101 ? error : 0; };
        run("r101,r102");
        EXPECT_EQ(of("r101").missing,
                  error == EACCES || error == EPERM ? Missing::not_permitted : Missing::unsupported);
        EXPECT_EQ(of("r102").mean, 0);
        EXPECT_TRUE(measuring_failed(result));
    }
}

TEST_F(Availability, CountersThatNeverMoveAreNoPmu) {
    kernel.rate = [](std::uint64_t, std::size_t) { return 0; };
    run();
    EXPECT_TRUE(contains(note("no-pmu"), "instructions"));
    EXPECT_FALSE(has_column("instructions"));
    EXPECT_FALSE(has_column("cache-misses"));
    EXPECT_EQ(of("page-faults").mean, 0);

    kernel.rate = [](std::uint64_t code, std::size_t) { return code == PERF_COUNT_HW_CPU_CYCLES ? 100 : 0; };
    run("branches,cache-misses,instructions:k");
    EXPECT_TRUE(contains(note("event-unavailable"), "branches cannot be counted: its counter stays at 0"));
    EXPECT_EQ(of("cache-misses").mean, 0);
    EXPECT_EQ(of("instructions:k").mean, 0);
}

TEST_F(Availability, ADriverMayInsistOnLeavingOutGuests) {
    be_ordinary_user(2);
    for (const int error : {EINVAL, EOPNOTSUPP}) {
        kernel.refuse = [error](const perf_event_attr& attr, bool) {
            return attr.type == PERF_TYPE_HARDWARE && attr.exclude_guest == 0 ? error : 0;
        };
        run("instructions,cycles:G");
        EXPECT_EQ(of("instructions:u").mean, 1200);
        EXPECT_FALSE(of("cycles:G").mean);
    }
}

TEST_F(Availability, AnEventForRootAloneIsNotBlamedOnAContainer) {
    be_ordinary_user(1);
    kernel.refuse = [](const perf_event_attr& attr, bool) { return attr.config == 0x20003c ? EACCES : 0; };
    run("r20003c");
    EXPECT_TRUE(contains(note("event-unavailable"), "for root"));
}

TEST_F(Availability, AnEventThatNeedsALeaderIsTriedWithIt) {
    kernel.refuse = [](const perf_event_attr& attr, bool in_group) {
        return attr.config == 0x102 && !in_group ? EINVAL : 0;
    };
    run("{r101,r102}");
    EXPECT_EQ(of("r102").mean, 1200);
    run("r101,r102");
    EXPECT_EQ(of("r102").missing, Missing::unsupported);
}

TEST_F(Availability, CountersThatTheKernelTookAwayAreExplained) {
    kernel.cores[0].ticks = 0;
    run("page-faults");
    EXPECT_EQ(of("page-faults").missing, Missing::not_counted);
    EXPECT_TRUE(contains(note("counters-detached"), "gains privilege"));
}

TEST_F(Availability, RunningOutOfDescriptorsIsNoFaultOfTheEvents) {
    kernel.most_descriptors = 2;
    EXPECT_TRUE(contains(error_of([&] { run(raw_events(3)); }), "ulimit -n"));
}

} // namespace
} // namespace pmubench::test
