#include "analysis/model/metric_traits.h"

#include <gtest/gtest.h>

namespace pmubench {
namespace {

TEST(MetricTraits, TimesCyclesAndRatesDrift) {
    for (const char* name : {"wall-time", "cycles:u", "cpu_core/cycles/", "CPU_CLK_UNHALTED.THREAD", "sample", "ipc",
                             "stall_frontend", "ops/s", "p99-ns"}) {
        EXPECT_TRUE(describe_metric(name).drifts) << name;
    }
    for (const char* name : {"instructions", "instructions/size", "max-rss", "branch-miss-rate", "hits/set"}) {
        EXPECT_FALSE(describe_metric(name).drifts) << name;
    }
    EXPECT_TRUE(describe_metric("latency", "seconds").drifts);
    EXPECT_TRUE(describe_metric("speed", "MB/s").drifts);
}

TEST(MetricTraits, OnlyWhatAnyWorkMovesIsNeverZero) {
    for (const char* name : {"wall-time", "task-clock:u", "instructions", "cpu-cycles", "sim-instructions", "branches",
                             "cpu_core/instructions/", "armv8_pmuv3_0/instructions/", "INST_RETIRED.ANY"}) {
        EXPECT_TRUE(describe_metric(name).never_zero) << name;
    }
    for (const char* name : {"system-time", "cycles:k", "cpu_atom/instructions/", "page-faults", "chunks"}) {
        EXPECT_FALSE(describe_metric(name).never_zero) << name;
    }
    EXPECT_TRUE(describe_metric("elapsed", "seconds").never_zero);
    EXPECT_FALSE(describe_metric("gc-pause", "seconds").never_zero);
}

TEST(MetricTraits, SmallestChangesAreInTheMetricsOwnUnit) {
    EXPECT_EQ(describe_metric("faults:u").smallest_change, 20);
    EXPECT_EQ(describe_metric("cs").smallest_change, 20);
    EXPECT_EQ(describe_metric("max-rss", "bytes").smallest_change, 524288);
    EXPECT_EQ(describe_metric("max-rss", "ratio").smallest_change, 0);
    EXPECT_EQ(describe_metric("instructions").smallest_change, 0);
}

TEST(MetricTraits, ARatePerUnitOfTimeIsBetterWhenHigher) {
    for (const char* rate : {"ops/s",           "MB/s",        "req/sec", "items per second",
                             "rows_per_second", "itemsPerSec", "ops/ms",  "jobs/min",
                             "frames/s/core",   "fps",         "Mbps",    "GFLOPS",
                             "ops_sec",         "req-s",       "MB_s",    "req/hr",
                             "ops/day",         "Mpps",        "MiBps",   "throughput"}) {
        for (const MetricInfo& info : {describe_figure("speed", rate), describe_figure(rate)}) {
            EXPECT_EQ(info.better, Better::higher) << rate;
            EXPECT_FALSE(info.direction_assumed) << rate;
        }
    }
    for (const char* cost : {"s/op", "setup_sec", "ns/frame", "B/op", "gc-ms/s", "cache-misses", "LLC-loads"}) {
        EXPECT_EQ(describe_figure(cost).better, Better::lower) << cost;
        EXPECT_FALSE(describe_figure(cost).direction_assumed) << cost;
    }
    for (const char* unknown : {"chunks", "hits/set", "errors/s"}) {
        EXPECT_TRUE(describe_figure(unknown).direction_assumed) << unknown;
    }
}

} // namespace
} // namespace pmubench
