#include "analysis/io/read.h"
#include "tests/analysis/report/reports.h"
#include "tests/analysis/verdict/stack_support.h"

#include <fmt/core.h>

namespace pmubench::test {
namespace {

Result result_with_callers(double index, const std::string& helper = "helper") {
    return result_of({series_with_stacks({{{"_start;main;load;" + helper + ";memcmp", 500},
                                           {"_start;main;index;" + helper + ";memcmp", index},
                                           {"_start;main;print;print;print", 300}}},
                                         "instructions")});
}

} // namespace

TEST(CallTrees, OfARunShowTheCostliestPathsAndInclusiveCosts) {
    const Result result = result_with_callers(200);
    const std::string text = render_summary(result);
    EXPECT_TRUE(
        in_order(text, {"Call paths by instructions", "main", "load > helper > memcmp", "50%", "print", "30%"}));
    EXPECT_TRUE(fits_terminal(text));
    const Json report = Json::parse(render_summary(result, Format::json));
    EXPECT_EQ(report.row("instructions", "app", {{"function", "helper"}})["inclusive"].number(), 700);
    EXPECT_EQ(report.row("instructions", "app", {{"function", "print"}})["inclusive"].number(), 300);
    EXPECT_TRUE(in_order(render_summary(result, Format::csv), {"state,inclusive,notes", "function=helper", ",700,"}));
    EXPECT_FALSE(contains(render_summary(many_benchmarks(1), Format::json), "inclusive"));
}

TEST(CallTrees, OfAComparisonAreInEveryFormat) {
    const Result before = result_with_callers(200), after = result_with_callers(600);
    const auto report = [&](Format format) { return render_comparison(before, after, format); };
    EXPECT_EQ(line_with(report(Format::text), "index > helper"), "└\u00a0index > helper 200 +400 +40% regressed");
    EXPECT_TRUE(contains(report(Format::markdown), "| └\u00a0index &gt; helper | 200 | +400 |"));
    EXPECT_TRUE(contains(report(Format::latex), "$\\hookrightarrow$~index \\textgreater{} helper"));
    EXPECT_TRUE(contains(report(Format::junit), "main &gt; index &gt; helper: instructions regressed, +400"));
    EXPECT_TRUE(contains(line_with(report(Format::csv), "_start;main;index;helper"), "count,200,600,,,400,3,"));
    EXPECT_TRUE(contains(report(Format::folded), "_start;main;index;helper;memcmp 200 600\n"));

    const Json json = Json::parse(report(Format::json));
    ASSERT_EQ(json["paths"].size(), 1U);
    const Json& path = json["paths"].at(0);
    EXPECT_EQ(path["frames"].at(2).text() + path["focus"].text(), "indexindex");
    EXPECT_EQ(path["benchmark"].text() + path["metric"].text() + path["verdict"].text(), "appinstructionsregressed");
    EXPECT_EQ(path["candidate"].number() - path["baseline"].number(), path["difference"].number());
    const Json& helper = json.row("instructions", "app", {{"function", "helper"}});
    EXPECT_EQ(helper["baseline_inclusive"].number(), 700);
    EXPECT_EQ(helper["candidate_inclusive"].number(), 1100);

    EXPECT_TRUE(contains(render_comparison(before, before), "none stands out from the noise"));
    EXPECT_EQ(Json::parse(render_comparison(before, before, Format::json))["paths"].size(), 0U);
}

TEST(CallTrees, AreWrittenAsFoldedStacksThatReadBack) {
    const std::string folded = "main;a;b 3\nmain;c 4\nmain;c;c 1\n";
    EXPECT_EQ(render_summary(read_result_text(folded, "in"), Format::folded), folded);
    const Result sampled = result_of({series_with_stacks({{{"main", 0.002}}, {{"main", 0.003}}}, "cpu-time", 0.001)});
    EXPECT_EQ(render_summary(sampled, Format::folded), "main 5\n");
    EXPECT_TRUE(contains(error_of([] { render_summary(many_benchmarks(1), Format::folded); }), "--profile stack"));
}

TEST(FlameGraph, ColoursOnlyWhatChangedAndNeedsNoScript) {
    const std::string page = render_comparison(result_with_callers(200), result_with_callers(600), Format::html);
    EXPECT_TRUE(contains(line_with(page, "title=\"index: 200 to 600\""), "class=\"bad\""));
    EXPECT_TRUE(contains(line_with(page, "title=\"load: 500 to 500\""), "class=\"\""));
}

TEST(FlameGraph, OfTwentyThousandDeepStacksIsUnderThreeMegabytes) {
    std::string folded;
    for (int stack = 0; stack < 20'000; ++stack) {
        folded += fmt::format("main;part{};{}{};a;b;c 1\n", stack % 50, std::string(100, 'x'), stack);
    }
    const std::string page = render_summary(read_result_text(folded, "in"), Format::html);
    EXPECT_LT(page.size(), 3'000'000U);
    EXPECT_TRUE(contains(page, "narrowest boxes are left out"));
}

TEST(FlameGraph, ZoomsSearchesAndTakesKeysInChromium) {
    if (!is_installed("chromium")) {
        GTEST_SKIP() << "chromium is not installed";
    }
    const std::string helper = "</script><img src=x onerror=\"document.title=1\">'&amp";
    const std::string script = R"(
        const graph = document.querySelector('.flames');
        const box = (name) => [...graph.children].find((each) => each.title === name);
        const share = (name) => Math.round(100 * (box(name)?.offsetWidth ?? 0) / graph.clientWidth);
        const press = (target, key) => target.dispatchEvent(new KeyboardEvent('keydown', { key }));
        const status = () => document.querySelector('.flame .status').textContent;
        const seen = [share('index'), box('index').className];
        box('index').click();
        seen.push(share('index'), share('load'), status());
        press(graph, 'Escape');
        ['ArrowDown', 'ArrowDown', 'ArrowDown', 'ArrowRight', 'Enter'].forEach((key) => press(graph, key));
        seen.push(share('print'), status());
        document.querySelector('.flame button').click();
        const search = document.querySelector('.flame input');
        search.value = 'ONERROR';
        search.dispatchEvent(new Event('input'));
        seen.push(graph.querySelectorAll('.found').length, document.querySelector('.flame .hint').textContent);
        press(search, 'Enter');
        seen.push(share('load'), document.images.length, document.documentElement.scrollWidth <= innerWidth);
        document.title = seen.join('; ');)";
    const std::string page =
        render_comparison(result_with_callers(200, helper), result_with_callers(600, helper), Format::html);
    EXPECT_EQ(
        title_in_chromium(page, script),
        "33; bad; 100; 0; 200 to 600, +200%index; 100; 300 to 300, +0%, within the noiseprint; 2; Matches: 70% of the "
        "baseline, 78.6% of the candidate. Enter zooms to each in turn.; 100; 0; true");
}

} // namespace pmubench::test
