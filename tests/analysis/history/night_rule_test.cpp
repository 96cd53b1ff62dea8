#include "tests/analysis/history/lab.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <tuple>

namespace pmubench::test {
namespace {

Result night_of_runs(const std::vector<double>& seconds) {
    return result_of({series_of("sort", {{"wall-time", seconds}})});
}

TEST(LastingRegression, TakesTwoGoodNightsToEnd) {
    Lab lab;
    lab.add_around(100, 20);
    lab.add_around(200, 15);
    lab.add({100});
    EXPECT_EQ(lab.row().remark, "back for one night; a second would end the regression");
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    for (const int nights : {1, 1, 50}) {
        lab.add_around(200, nights);
        EXPECT_EQ(lab.row().remark, "since commit c20 of 2026-01-21");
        EXPECT_EQ(lab.check().outcome, Outcome::regressed);
    }
    lab.add_around(100, 2);
    EXPECT_EQ(lab.verdict(), Verdict::improved);
}

TEST(LastingRegression, IsReportedWhenItComesBackSoonAfterAFix) {
    for (int good = 2; good <= 7; ++good) {
        Lab lab;
        lab.add_around(100, 20);
        lab.add_around(110, 15);
        lab.add_around(100, good);
        EXPECT_EQ(lab.check().outcome, Outcome::passed);
        for (const int nights : {2, 30}) {
            lab.add_around(110, nights);
            EXPECT_EQ(lab.verdict(), Verdict::regressed) << good;
            EXPECT_NEAR(lab.row().ratio.value_or(0), 1.1, 0.005) << good;
        }
    }
}

TEST(LastingRegression, IsAGainThatWasLostButNotOneLuckyNight) {
    for (int good = 1; good <= 6; ++good) {
        Lab lab;
        lab.add_around(100, 20);
        lab.add_around(50, good);
        lab.add_around(90, 2);
        EXPECT_EQ(lab.verdict(), good == 1 ? Verdict::improved : Verdict::regressed) << good;
        EXPECT_NEAR(lab.row().ratio.value_or(0), good == 1 ? 0.9 : 1.8, 0.01) << good;
    }
}

TEST(LastingRegression, IsNoGainOverARegressionThatWasJustMended) {
    Lab lab;
    lab.add_around(100, 20);
    lab.add_around(200, 5);
    lab.add_around(100, 2);
    lab.add_around(150, 3);
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    EXPECT_NEAR(lab.row().ratio.value_or(0), 1.5, 0.02);
}

TEST(AlternatingNights, NeverBecomeNoise) {
    for (const auto& [quiet, period, slow] :
         {std::tuple(20, 2, 300.0), {20, 2, 108.0}, {0, 2, 300.0}, {20, 3, 150.0}, {20, 4, 300.0}}) {
        Lab lab;
        lab.add_around(100, quiet + period);
        for (int round = 0; round < 20; ++round) {
            lab.add_around(slow, 1);
            EXPECT_TRUE(round < 2 || lab.check().outcome != Outcome::passed) << period << " " << slow << " " << round;
            lab.add_around(100, period - 1);
        }
        EXPECT_EQ(lab.check().outcome, period == 2 ? Outcome::inconclusive : Outcome::passed);
        lab.add_around(100, 1);
        EXPECT_EQ(lab.check().outcome, Outcome::passed);
    }
}

TEST(NewLab, PassesUnchangedCodeOnANoisyMachineButNoDoubling) {
    std::mt19937 random(1);
    std::normal_distribution<double> normal;
    const auto night = [&](double level) {
        level *= std::exp(0.04 * normal(random));
        std::vector<double> runs(3);
        std::ranges::generate(runs, [&] { return level * std::exp(0.1 * normal(random)); });
        return night_of_runs(runs);
    };
    int alarms = 0;
    for (int trial = 0; trial < 6; ++trial) {
        Lab lab;
        for (int nights = 1; nights <= 10; ++nights) {
            lab.add(night(1));
            alarms += lab.check().outcome == Outcome::passed ? 0 : 1;
            EXPECT_NE(lab.check(night(2)).outcome, Outcome::passed) << trial << " " << nights;
        }
    }
    EXPECT_LE(alarms, 3);
}

TEST(NewLab, TellsRunsThatWereKeptWaitingFromASlowdown) {
    const auto night = [](const std::vector<double>& wall, double cpu) {
        return result_of({series_of("sort", {{"wall-time", wall}, {"cpu-time", {cpu, 1.1 * cpu, 0.9 * cpu}}})});
    };
    Lab lab;
    lab.add(night({1, 1.1, 0.9}, 1), 2);
    EXPECT_EQ(lab.check(night({1, 4, 7}, 1)).outcome, Outcome::passed);
    EXPECT_NE(lab.check(night({2, 4, 7}, 1)).outcome, Outcome::passed);
    EXPECT_NE(lab.check(night({1, 4, 7}, 2)).outcome, Outcome::passed);
    EXPECT_NE(lab.check(night({0.1, 2, 2.1}, 1)).outcome, Outcome::passed);
}

TEST(NewLab, DoesNotTakeALargeSlowdownForItsLevel) {
    for (int before = 1; before < 10; ++before) {
        Lab lab;
        const auto add = [&](double level, int night) {
            level *= night % 2 == 0 ? 1 : 1.07;
            lab.add(night_of_runs({0.9 * level, level, 1.1 * level}));
        };
        for (int night = 0; night < 14; ++night) {
            add(night < before ? 1 : 2, night);
            ASSERT_EQ(lab.check().outcome == Outcome::passed, night < before) << before << " " << night;
        }
    }
}

TEST(EvidenceOfNights, ADeadCounterNeitherBecomesTheCentreNorClearsARegression) {
    for (const double later : {1e6, 2e6}) {
        Lab lab;
        lab.add(std::vector(20, 1e6), "instructions");
        lab.add({later, later}, "instructions");
        lab.add(std::vector(40, 0.0), "instructions");
        EXPECT_EQ(lab.check().outcome, Outcome::inconclusive);
        lab.add({later}, "instructions");
        EXPECT_EQ(lab.verdict(), later == 1e6 ? Verdict::unchanged : Verdict::regressed);
        EXPECT_EQ(lab.row().baseline.value, 1e6);
        EXPECT_EQ(lab.row().baseline.stddev, 0);
    }
}

TEST(EvidenceOfNights, NorDoesANightThatANoteUndermines) {
    for (const NoteCode code : {NoteCode("interrupted"), NoteCode("work-cut-off"), NoteCode("child-outlived")}) {
        Lab lab;
        lab.add_around(100, 20);
        lab.add_around(150, 2);
        Result cut = Lab::result(10);
        cut.notes.push_back({code, "it ended early"});
        for (int night = 0; night < 8; ++night) {
            lab.add(cut);
            EXPECT_EQ(lab.check().outcome, Outcome::inconclusive) << code.text();
        }
        EXPECT_EQ(lab.check(Lab::result(100)).outcome, Outcome::passed) << code.text();
        lab.add({150});
        EXPECT_EQ(lab.verdict(), Verdict::regressed) << code.text();
        EXPECT_EQ(lab.row().baseline.value, 100) << code.text();
    }
}

TEST(EvidenceOfNights, WhatEveryNightLeavesRunningIsNoDoubt) {
    Lab lab;
    Result night = Lab::result(1);
    night.notes.push_back({"child-outlived", "a daemon stayed"});
    lab.add(night, 2);
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
}

TEST(EvidenceOfNights, AFirstNightThatMeasuredNothingDoesNotPass) {
    Lab lab;
    lab.add(Lab::result(0));
    EXPECT_EQ(lab.check().outcome, Outcome::inconclusive);
}

TEST(EvidenceOfNights, AStrayRunNeitherMovesTheCentreNorHidesASlowdown) {
    Lab lab;
    lab.add(night_of_runs({1, 1.01, 0.99, 1, 50}), 12);
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
    EXPECT_EQ(lab.verdict(), Verdict::suspect);
    EXPECT_EQ(lab.row().remark, "a stray run is left out, which would move the mean by +980%");
    lab.add(night_of_runs({1.2, 1.21, 1.19, 1.2, 0.2}), 2);
    EXPECT_EQ(lab.verdict(), Verdict::regressed);
    EXPECT_NEAR(lab.row().ratio.value_or(0), 1.2, 1e-9);
}

TEST(EvidenceOfNights, ANewUnitWaitsForAPinButAStrayOneIsForgotten) {
    Result ticks = Lab::result(1000, "latency");
    ticks.metrics["latency"] = {.unit = "ticks"};
    Lab lab;
    lab.add(std::vector(4, 1.0), "latency");
    lab.add(ticks, 3);
    EXPECT_EQ(lab.check().outcome, Outcome::inconclusive);
    EXPECT_EQ(lab.check(Lab::result(1, "latency")).outcome, Outcome::passed);
    lab.pin_newest();
    lab.add(ticks);
    EXPECT_EQ(lab.check().outcome, Outcome::passed);
}

TEST(FutureNight, HidesNoOtherEvenWhenItIsPinned) {
    constexpr int five_centuries = 182000;
    Lab lab;
    lab.store({Lab::dated(Lab::result(100), five_centuries)});
    EXPECT_EQ(lab.check().outcome, Outcome::inconclusive);
    lab.pin(0);
    lab.add_around(100, 16);
    lab.add_around(500, 30);
    EXPECT_EQ(lab.row().remark, "since commit c16 of 2026-01-17");
    EXPECT_EQ(notes_coded(lab.check(), "future-night"), 1U);
    EXPECT_EQ(lab.check(Lab::result(500)).outcome, Outcome::regressed);
}

} // namespace
} // namespace pmubench::test
