#include "analysis/base/text.h"
#include "analysis/verdict/compared_stacks.h"
#include "tests/analysis/verdict/stack_support.h"
#include "tests/analysis/verdict/verdict_support.h"

#include <fmt/core.h>

namespace pmubench::test {
namespace {

using PathNames = std::vector<std::string>;

// Three callers of one helper, with these costs.
TrueStacks three_callers(double load, double index, double print) {
    TrueStacks stacks{{"_start;main", 2}};
    for (const auto& [caller, cost] : {std::pair("load", load), {"index", index}, {"print", print}}) {
        const std::string path = fmt::format("_start;main;{};helper", caller);
        stacks[path] = 0.1 * cost;
        stacks[path + ";qsort"] = 0.3 * cost;
        stacks[path + ";qsort;memcmp"] = 0.6 * cost;
    }
    return stacks;
}

PathNames names_of_paths(const Judged& judged) {
    PathNames names;
    for (const ComparedPath& path : judged.comparison.paths) {
        names.push_back((path.difference > 0 ? "+" : "-") + join(path.frames, ";") + (path.own ? " own" : ""));
    }
    return names;
}

Judged judge_exact_stacks(const TrueStacks& before, const TrueStacks& after, Design::Kind kind = Design::Kind::paired) {
    return judge_sides(
        variants_of({series_with_stacks({before}, "instructions"), series_with_stacks({after}, "instructions")}, kind));
}

PathNames exact_paths(const TrueStacks& before, const TrueStacks& after) {
    return names_of_paths(judge_exact_stacks(before, after));
}

// Of so many tries, those in which just these paths are named.
int tries_that_name(const PathNames& expected, const TrueStacks& before, const TrueStacks& after, int tries,
                    SampledMachine machine = {}, Design::Kind kind = Design::Kind::paired) {
    std::mt19937 random(17);
    int right = 0;
    for (int attempt = 0; attempt < tries; ++attempt) {
        Series baseline = sampled_series(before, random, {machine.runs, 1, machine.spread});
        PathNames names =
            names_of_paths(judge_sides(variants_of({baseline, sampled_series(after, random, machine)}, kind)));
        const auto starts_with = [](const std::string& name, const std::string& start) {
            return name.starts_with(start);
        };
        right += std::ranges::equal(names, expected, starts_with) ? 1 : 0;
    }
    return right;
}

} // namespace

TEST(CallPaths, NameTheCallerOfASharedHelper) {
    const Judged judged = judge_exact_stacks(three_callers(500, 200, 300), three_callers(500, 600, 300));
    ASSERT_EQ(names_of_paths(judged), PathNames{"+_start;main;index;helper"});
    const ComparedPath& path = judged.comparison.paths[0];
    EXPECT_EQ(path.frames[path.focus], "index");
    EXPECT_EQ(path.brief(), "_start > main > index > helper");
    EXPECT_DOUBLE_EQ(path.baseline, 200);
    EXPECT_DOUBLE_EQ(path.candidate, 600);
    EXPECT_DOUBLE_EQ(path.difference_low, 400);
    EXPECT_DOUBLE_EQ(path.share, 400.0 / 1002);
    EXPECT_EQ(path.verdict, Verdict::regressed);
}

TEST(CallPaths, GoDownToAFunctionThatChangedItself) {
    EXPECT_EQ(exact_paths({{"main;load;parse", 100}, {"main;load", 5}, {"main;print", 100}},
                          {{"main;load;parse", 150}, {"main;load", 5}, {"main;print", 100}}),
              PathNames{"+main;load;parse"});
    EXPECT_EQ(exact_paths({{"main;load;parse", 100}, {"main;load", 50}, {"main;print", 100}},
                          {{"main;load;parse", 100}, {"main;load", 90}, {"main;print", 100}}),
              PathNames{"+main;load own"});
}

TEST(CallPaths, ListChangesThatCancelAndPathsOfOneSide) {
    EXPECT_EQ(exact_paths(three_callers(500, 200, 300), three_callers(500, 300, 210)),
              (PathNames{"+_start;main;index;helper", "-_start;main;print;helper"}));
    EXPECT_EQ(exact_paths({{"main;a", 100}, {"main;old;x", 10}, {"main;old;y", 10}},
                          {{"main;a", 100}, {"main;new;p", 30}, {"main;new;q", 30}}),
              (PathNames{"+main;new", "-main;old"}));
}

TEST(CallPaths, AreNotMisledByInliningOnOneSide) {
    const TrueStacks called{
        {"main;f", 10}, {"main;f;outer;helper", 30}, {"main;f;outer;helper;memcmp", 60}, {"main;g", 100}};
    TrueStacks inlined{{"main;f", 40}, {"main;f;memcmp", 60}, {"main;g", 100}};
    EXPECT_EQ(exact_paths(called, inlined), PathNames{});
    EXPECT_EQ(exact_paths(inlined, called), PathNames{});
    inlined["main;f;memcmp"] = 100;
    const Judged judged = judge_exact_stacks(called, inlined);
    ASSERT_EQ(names_of_paths(judged), PathNames{"+main;f;memcmp"});
    EXPECT_DOUBLE_EQ(judged.comparison.paths[0].difference, 40);
    // Inlined at one of its two calls.
    EXPECT_EQ(exact_paths({{"main;f", 10}, {"main;f;helper", 60}, {"main;g", 100}},
                          {{"main;f", 40}, {"main;f;helper", 30}, {"main;g", 100}}),
              PathNames{});
}

TEST(CallPaths, AreNotMisledByATailCallOnOneSide) {
    const TrueStacks jumps{{"main;sort", 30}, {"main;sort;by_text", 10}, {"main;sort;memcmp", 60}};
    TrueStacks calls{{"main;sort", 30}, {"main;sort;by_text", 10}, {"main;sort;by_text;memcmp", 60}};
    EXPECT_EQ(exact_paths(jumps, calls), PathNames{});
    EXPECT_EQ(exact_paths(calls, jumps), PathNames{});
    calls["main;sort;by_text;hook"] = 25;
    EXPECT_EQ(exact_paths(jumps, calls), PathNames{"+main;sort;by_text;hook"});
}

TEST(CallPaths, FoldRecursionAndMatchProgramsOfDifferentNames) {
    const auto walk = [](const std::string& program, double cost) {
        TrueStacks stacks{{program + ";main;other", 1000}};
        std::string path = program + ";main";
        for (int depth = 0; depth < 50; ++depth) {
            path += ";walk;each";
            stacks[path + ";visit"] = cost;
        }
        return stacks;
    };
    const Judged judged = judge_exact_stacks(walk("old", 2), walk("new", 3));
    ASSERT_EQ(names_of_paths(judged), PathNames{"+new;main;walk;each;visit"});
    EXPECT_DOUBLE_EQ(judged.comparison.paths[0].difference, 50);
}

TEST(CallPaths, ShowWhatAToolAddsUnderEachFunction) {
    const TrueStacks native{{"main;f", 100}, {"main;g", 50}, {"main;g;malloc", 20}};
    const TrueStacks instrumented{{"main;f", 100},      {"main;f;hook", 200},       {"main;g", 50},
                                  {"main;g;hook", 100}, {"main;g;wrap;malloc", 20}, {"main;g;wrap", 40}};
    const Judged judged = judge_exact_stacks(native, instrumented, Design::Kind::overhead);
    EXPECT_EQ(names_of_paths(judged), (PathNames{"+main;f;hook", "+main;g;hook", "+main;g;wrap"}));
    EXPECT_DOUBLE_EQ(judged.comparison.paths.at(2).difference, 40);
    // A tool that slows everything alike is no slow machine.
    EXPECT_GE(tries_that_name({"+main;f", "+main;g"}, {{"main;f", 900}, {"main;g", 300}},
                              {{"main;f", 1080}, {"main;g", 360}}, 5, {.spread = 0.01}, Design::Kind::overhead),
              5);
}

TEST(CallPaths, FindANewCallInAFewWildRunsButNotOneBurst) {
    const TrueStacks native{{"main;f", 100}, {"main;g", 100}};
    TrueStacks more = native;
    more["main;f;hook"] = 15;
    EXPECT_GE(tries_that_name({"+main;f;hook"}, native, more, 20, {.runs = 5, .spread = 0.3}, Design::Kind::overhead),
              19);
    more["main;f;hook"] = 75;
    const auto five_runs = [&](const TrueStacks& last) {
        return series_with_stacks({native, native, native, native, last}, "cycles", 1);
    };
    EXPECT_EQ(names_of_paths(judge_sides(variants_of({five_runs(native), five_runs(more)}))), PathNames{});
}

TEST(CallPaths, FindATenthMoreWorkInNoisyRuns) {
    const PathNames index{"+_start;main;index"};
    EXPECT_GE(tries_that_name(index, three_callers(100, 40, 60), three_callers(100, 60, 60), 40, {.spread = 0.2}), 38);
    // The caller that changed is most of the program, and so could pass for the machine.
    EXPECT_GE(tries_that_name(index, three_callers(500, 4000, 500), three_callers(500, 4500, 500), 20), 19);
    EXPECT_GE(tries_that_name({"+main;hot"}, {{"main;hot", 1000}, {"main;cold", 10}},
                              {{"main;hot", 1100}, {"main;cold", 10}}, 20, {.spread = 0.02}),
              19);
}

TEST(CallPaths, SetAsideAMachineThatIsSlowerOnOneSide) {
    const TrueStacks same = three_callers(1000, 400, 600);
    for (const Design::Kind kind : {Design::Kind::paired, Design::Kind::sides}) {
        const SampledMachine slower{.runs = 10, .speed = 1.08, .spread = 0.01};
        EXPECT_GE(tries_that_name({}, same, same, 20, slower, kind), 19);
        EXPECT_GE(tries_that_name({"+_start;main;index"}, same, three_callers(1000, 600, 600), 20, slower, kind), 19);
    }
}

TEST(CallPaths, RaiseNoFalseAlarmsAmongManyPaths) {
    TrueStacks wide;
    for (int leaf = 0; leaf < 100; ++leaf) {
        wide[fmt::format("main;part{};step{}", leaf % 7, leaf)] = 1 + leaf % 5;
    }
    for (const std::size_t runs : {1, 3, 10}) {
        EXPECT_GE(tries_that_name({}, wide, wide, 30, {.runs = runs, .spread = 0.1}), 29) << runs;
    }
}

TEST(CallPaths, AreInconclusiveWhereTheProfileIsInDoubtAndFollowTheSelection) {
    Result result = variants_of({series_with_stacks({three_callers(500, 200, 300)}, "instructions"),
                                 series_with_stacks({three_callers(500, 600, 300)}, "instructions")});
    for (Series& series : result.series) {
        series.column("page-faults").add(Reading::of(1.0));
    }
    EXPECT_TRUE(judge_sides(result, {.selection = {"page-faults"}}).comparison.paths.empty());
    result.notes.push_back({"lost-samples", "some were lost", "app"});
    EXPECT_EQ(judge_sides(result).comparison.paths.at(0).verdict, Verdict::inconclusive);
}

TEST(CallPaths, KeepEveryCostInTheComparedTree) {
    std::mt19937 random(5);
    for (int attempt = 0; attempt < 100; ++attempt) {
        std::array<TrueStacks, 2> sides;
        std::array<double, 2> totals{};
        for (int stack = 0; stack < 24; ++stack) {
            std::string path(1, static_cast<char>('a' + random() % 4));
            for (auto depth = random() % 6; depth > 0; --depth) {
                path += {';', static_cast<char>('a' + random() % 4)};
            }
            const auto cost = static_cast<double>(1 + random() % 100);
            sides[stack % 2][path] += cost;
            totals[stack % 2] += cost;
        }
        const Judged judged = judge_exact_stacks(sides[0], sides[1]);
        const ComparedStacks& tree = *judged.comparison.stacks.at(0);
        EXPECT_DOUBLE_EQ(tree.costs[0].baseline, totals[0]);
        EXPECT_DOUBLE_EQ(tree.costs[0].candidate, totals[1]);
        for (const ComparedPath& path : judged.comparison.paths) {
            EXPECT_GT(path.difference * path.difference_low, 0);
            EXPECT_LT(path.focus, path.frames.size());
        }
        EXPECT_EQ(exact_paths(sides[0], sides[0]), PathNames{});
    }
}

} // namespace pmubench::test
