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

TEST_F(Availability, SaysWhichEventAGateLacks) {
    be_ordinary_user(2);
    options.events.definitions = {parse_definition("moves=cpu-migrations/page-faults")};
    options.gates = {"moves"};
    run();
    EXPECT_TRUE(contains(note("gate-uncounted"), "needs cpu-migrations, which"));
    EXPECT_TRUE(contains(note("gate-uncounted"), "perf_event_paranoid is 2"));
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
    run("branches,cache-misses,instructions:k,r101");
    EXPECT_TRUE(contains(note("event-unavailable"), "branches cannot be counted: its counter stays at 0"));
    EXPECT_EQ(of("cache-misses").missing, Missing::unsupported);
    EXPECT_EQ(of("instructions:k").missing, Missing::unsupported);
    EXPECT_EQ(of("r101").mean, 0);
}

TEST_F(Availability, ASmallGuestLosesItsDeadEventsButNoRareOne) {
    kernel.is_dead = [](const perf_event_attr& attr) {
        return attr.type != PERF_TYPE_HARDWARE || attr.config > PERF_COUNT_HW_INSTRUCTIONS;
    };
    run();
    EXPECT_EQ(of("ipc").mean, 1);
    EXPECT_TRUE(contains(note("events-unsupported"), "cache-references"));
    EXPECT_FALSE(has_column("cache-misses"));
    EXPECT_FALSE(measuring_failed(result));

    run("cache-references,L1-dcache-loads,LLC-load-misses:u,node-load-misses,iTLB-load-misses,major-faults");
    for (const char* dead : {"cache-references", "L1-dcache-loads", "LLC-load-misses:u"}) {
        EXPECT_EQ(of(dead).missing, Missing::unsupported) << dead;
    }
    for (const char* rare : {"node-load-misses", "iTLB-load-misses", "major-faults"}) {
        EXPECT_EQ(of(rare).mean, 0) << rare;
    }
}

TEST_F(Availability, AnEventThatMovesOnlyWhenCausedWorks) {
    kernel.needs_cause = true;
    run("cache-misses");
    EXPECT_EQ(of("cache-misses").mean, 1200);
}

TEST_F(Availability, ArmListsTheCommonEventsThatItHas) {
    set_pmu_file("armv8_pmuv3_0/type", "4");
    set_pmu_file("armv8_pmuv3_0/cpus", "0");
    set_pmu_file("armv8_pmuv3_0/events/inst_retired", "event=0x0008");
    set_pmu_file("armv8_pmuv3_0/events/memory_error", "event=0x001a");
    kernel.rate = [](std::uint64_t code, std::size_t) { return code == 0 || code == 0x3a ? 100 : 0; };
    run("r03,r4005,r1a,r3a,rc2,r8162");
    EXPECT_EQ(of("r03").missing, Missing::unsupported);
    EXPECT_EQ(of("r4005").missing, Missing::unsupported);
    EXPECT_EQ(of("r1a").mean, 0) << "listed, and rare";
    EXPECT_EQ(of("r3a").mean, 1200) << "unknown to an old kernel";
    EXPECT_EQ(of("rc2").mean, 0) << "never listed";
    EXPECT_EQ(of("r8162").mean, 0);
}

TEST_F(Availability, OfflineEfficiencyCoresAreIgnored) {
    set_pmu_file("cpu_core/type", "4");
    set_pmu_file("cpu_core/cpus", "0-7");
    set_pmu_file("cpu_atom/type", "10");
    set_pmu_file("cpu_atom/cpus", "");
    kernel.cores.push_back({.type = 10, .cpu = 8, .ticks = 0});
    kernel.refuse = [](const perf_event_attr& attr, bool) {
        return attr.type == 10 || attr.config >> 32 == 10 ? ENOMEM : 0;
    };
    run("cycles,r101,cpu_core/instructions/");
    for (const char* event : {"cycles", "r101", "cpu_core/instructions/"}) {
        EXPECT_EQ(of(event).mean, 1200) << event;
    }
    EXPECT_TRUE(result.notes.empty());
    run("cpu_atom/cycles/");
    EXPECT_EQ(of("cpu_atom/cycles/").missing, Missing::unsupported);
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
