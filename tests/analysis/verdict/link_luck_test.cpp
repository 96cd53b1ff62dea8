#include "analysis/io/read.h"
#include "analysis/io/result_file.h"
#include "analysis/model/append_run.h"
#include "analysis/stats/merge.h"
#include "analysis/verdict/link_luck.h"
#include "tests/analysis/verdict/verdict_support.h"

#include <cmath>
#include <functional>
#include <random>

namespace pmubench::test {
namespace {

// Runs of two programs whose every link is lucky or not by `luck`, and every run by 1%.
struct LuckyLinks {
    explicit LuckyLinks(std::uint64_t seed) : random(seed) {}

    void add(std::uint64_t layout, double ratio, double luck, std::size_t pairs) {
        for (std::size_t side = 0; side < 2; ++side) {
            const double time = (side == 0 ? 1 : ratio) * std::exp(luck * normal(random));
            for (std::size_t run = 0; run < pairs; ++run) {
                append_run(sides[side], {{"cpu-time", Reading::of(time * std::exp(0.01 * normal(random)))}},
                           State::pass);
                sides[side].layouts.push_back(layout);
            }
        }
    }
    void add_layouts(std::size_t count, double ratio, double luck, std::size_t pairs) {
        for (std::size_t layout = 1; layout <= count; ++layout) {
            add(layout, ratio, luck, pairs);
        }
    }

    std::mt19937_64 random;
    std::normal_distribution<double> normal;
    std::vector<Series> sides{{{"b"}}, {{"b"}}};
};

TEST(LinkLuck, TheLayoutIsTheUnitHoweverOftenEachIsRun) {
    std::size_t by_layouts = 0, by_runs = 0, found = 0;
    for (std::uint64_t seed = 0; seed < 60; ++seed) {
        LuckyLinks same(seed), slower(seed);
        same.add_layouts(10, 1, 0.04, 12);
        slower.add_layouts(22, 1.1, 0.04, 2);
        const auto is_change = [&] {
            const Verdict verdict = judge_sides(variants_of(same.sides)).verdict("cpu-time");
            return verdict == Verdict::regressed || verdict == Verdict::improved ? 1U : 0U;
        };
        by_layouts += is_change();
        same.sides[0].layouts = same.sides[1].layouts = {};
        by_runs += is_change();
        found += judge_sides(variants_of(slower.sides)).verdict("cpu-time") == Verdict::regressed ? 1 : 0;
    }
    EXPECT_LE(by_layouts, 1U);
    EXPECT_GE(by_runs, 8U);
    EXPECT_GE(found, 58U);
}

TEST(LinkLuck, TheProgramsAsBuiltAreShownButNotJudged) {
    LuckyLinks runs(1);
    runs.add(0, 1.08, 0, 150);
    runs.add_layouts(15, 1, 0.005, 3);
    const Judged judged = judge_sides(variants_of(runs.sides));
    const ComparisonRow& row = judged.row("cpu-time");
    EXPECT_EQ(row.verdict, Verdict::unchanged);
    EXPECT_EQ(row.layouts, 15U);
    EXPECT_EQ(row.n, 45U);
    EXPECT_NEAR(*row.candidate.value, 1, 0.01);
    EXPECT_TRUE(row.remark.starts_with("over 15 link orders; as built +")) << row.remark;
    EXPECT_NEAR(std::stod(row.remark.substr(row.remark.find('+'))), 8, 0.5);
}

TEST(LinkLuck, ASlowdownOfOneRunInEachLayoutIsStillFound) {
    LuckyLinks runs(2);
    for (std::uint64_t layout = 1; layout <= 22; ++layout) {
        runs.add(layout, 1, 0, 9);
        runs.add(layout, 2, 0, 1);
    }
    EXPECT_EQ(judge_sides(variants_of(runs.sides)).verdict("cpu-time"), Verdict::regressed);
}

TEST(LinkLuck, LayoutsAreSavedCheckedAndMerged) {
    LuckyLinks plain(3), relinked(4);
    plain.add(0, 1, 0, 2);
    plain.sides[0].layouts = plain.sides[1].layouts = {};
    relinked.add_layouts(2, 1, 0, 1);
    Result all = merge({variants_of(plain.sides), variants_of(relinked.sides), variants_of(plain.sides)});
    const Sandbox box;
    save_result(box.path("r.json"), all);
    EXPECT_EQ(read_result(box.path("r.json")).series[1].layouts, (std::vector<std::uint64_t>{0, 0, 1, 2, 0, 0}));
    all.series[0].layouts.pop_back();
    save_result(box.path("r.json"), all);
    EXPECT_THROW(read_result(box.path("r.json")), Error);
}

TEST(LinkLuck, OnlyASmallChangeInWhatLinkOrderMovesIsSuspected) {
    const auto suspects = [](const std::vector<std::pair<std::string, double>>& ratios) {
        std::vector<Series> sides{{{"b"}}, {{"b"}}};
        GateOptions options;
        for (const auto& [metric, ratio] : ratios) {
            options.gates.push_back(metric);
            for (const double value : runs_around(1e6, 0.001, 20)) {
                sides[0].column(metric).add(Reading::of(value));
                sides[1].column(metric).add(Reading::of(value * ratio));
            }
        }
        const Judged judged = judge_sides(variants_of(sides), options);
        return may_be_link_luck(judged.comparison, *judged.results.front());
    };
    EXPECT_TRUE(suspects({{"cpu-time", 1.07}}));
    EXPECT_TRUE(suspects({{"cpu-time", 0.85}, {"instructions", 1}}));
    EXPECT_TRUE(suspects({{"sim-branch-misses", 1.1}}));
    EXPECT_FALSE(suspects({{"cpu-time", 1.01}}));
    EXPECT_FALSE(suspects({{"cpu-time", 1.3}}));
    EXPECT_FALSE(suspects({{"cpu-time", 0.7}}));
    EXPECT_FALSE(suspects({{"sim-instructions", 1.07}}));
    EXPECT_FALSE(suspects({{"cpu-time", 1.07}, {"instructions", 1.07}}));
}

} // namespace
} // namespace pmubench::test
