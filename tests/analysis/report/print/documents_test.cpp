// Markdown, LaTeX and HTML, the last two through the programs that people open them with.
#include "analysis/base/text.h"
#include "analysis/verdict/compare.h"
#include "tests/analysis/report/reports.h"

namespace pmubench::test {

TEST(MarkdownReport, LeadsWithTheVerdictAndFoldsTheRest) {
    const std::string text = render_comparison(many_benchmarks(4), many_benchmarks(4, 2, 4), Format::markdown);
    EXPECT_TRUE(text.starts_with("### ❌ Verdict: regressed — 1 of 4 benchmarks regressed\n"));
    EXPECT_TRUE(in_order(text, {"| b0 | wall-time | 1.000 ms | ±0.1% | 2.000 ms | ±0.1% | **+100%** |", "<details>",
                                "| b3 |", "</details>"}));
    EXPECT_GT(text.find("| b3 |"), text.find("<details>"));
    EXPECT_FALSE(contains(text, "was cut"));
}

TEST(MarkdownReport, IsCutToFitACommentAndSaysSo) {
    Result after = many_benchmarks(800, 2);
    after.notes.push_back({NoteCode::stored("doubt"), "the machine was busy"});
    const std::string text = render_comparison(many_benchmarks(800), after, Format::markdown);
    EXPECT_LE(text.size(), 65'536U);
    EXPECT_GT(text.size(), 60'000U);
    EXPECT_TRUE(
        in_order(text, {"Verdict", "Run-time regressions (800)", "more", "Geometric means", "the machine was busy"}));
    EXPECT_EQ(count_parts(text, "<details>"), count_parts(text, "</details>"));
    EXPECT_TRUE(contains(last_line_of(text), "was cut to fit"));
}

TEST(MarkdownReport, HostileNamesBreakNoTable) {
    for (const std::string& text : hostile_reports(Format::markdown)) {
        EXPECT_LE(text.size(), 65'536U);
        EXPECT_TRUE(contains(text, "a\\|b \\`c\\` \\*d\\* \\[e\\](f) @&#8203;user"));
        std::size_t columns = 0;
        for (const std::string_view line : split(text, '\n')) {
            EXPECT_EQ(printable(line), line);
            EXPECT_TRUE(line.starts_with("      ") || (!contains(line, "<script") && !contains(line, "<img"))) << line;
            const std::size_t bars = line.starts_with('|') ? count_parts(line, "|") - count_parts(line, "\\|") : 0;
            EXPECT_TRUE(bars == 0 || columns == 0 || bars == columns) << line;
            columns = bars;
        }
    }
}

TEST(LatexReport, HasATablePerPairWithItsRatiosShaded) {
    const auto counters = [](const char* name, double a, double b, double c) {
        return series_of(name, {{"cycles", {a}}, {"instructions", {b}}, {"branches", {c}}});
    };
    const Result result = result_of({counters("gzip-native", 100, 100, 100), counters("gzip-rio", 200, 90, 105),
                                     counters("mcf-native", 100, 100, 100), counters("mcf-rio", 100, 95, 100)});
    const Comparison comparison = compare_by_name(result, "rio", "native", {});
    const std::string latex = render(&comparison, Format::latex);
    EXPECT_EQ(count_parts(latex, "\\subsubsection*"), 2U);
    EXPECT_TRUE(in_order(latex, {"gzip-rio}", "cycles & 100 & 200 & \\cellcolor{above}2.00",
                                 "instructions & 100 & 90 & \\cellcolor{below}0.900", "branches & 100 & 105 & 1.05",
                                 "mcf-rio}", "instructions & 100 & 95 & 0.950"}));
}

TEST(LatexReport, OfEveryKindCompilesWhateverTheNamesAndWhenEmpty) {
    if (!is_installed("pdflatex")) {
        GTEST_SKIP() << "pdflatex is not installed";
    }
    const Sandbox sandbox;
    std::vector<std::string> reports = hostile_reports(Format::latex);
    StoredResults stored;
    const Scaling no_scaling;
    const Trend no_trend;
    for (const Report report : std::initializer_list<Report>{&stored, &no_scaling, &no_trend}) {
        reports.push_back(render(report, Format::latex));
    }
    for (const std::string& name : hostile_names()) {
        stored.push_back({.machine = name, .commit = name});
    }
    reports.insert(reports.end(), {render(&stored, Format::latex), render_summary({}, Format::latex),
                                   render_comparison({}, {}, Format::latex)});
    for (const std::string& latex : reports) {
        sandbox.write("report.tex", latex);
        const Finished run = sandbox.shell("pdflatex -draftmode -halt-on-error -interaction=nonstopmode report.tex");
        EXPECT_EQ(run.status, 0) << run.out.substr(run.out.size() - std::min<std::size_t>(run.out.size(), 1500));
        EXPECT_FALSE(contains(sandbox.read("report.log"), "Missing character"));
    }
}

TEST(HtmlReport, IsOneFileWithTheVerdictAndTheWorstChangeFirst) {
    Result after = many_benchmarks(20, 1.5, 5);
    after.series[10] = many_benchmarks(20, 3).series[10];
    const std::string html = render_comparison(many_benchmarks(20), after, Format::html);
    const std::string body = html.substr(html.find("<header>"));
    EXPECT_TRUE(in_order(body, {"Verdict: regressed", "Largest changes", "b10: wall-time", "class=\"band\"",
                                "class=\"interval\"", "+200% regressed", "+50.0% regressed", "<table>", "Each run",
                                "<details"}));
    EXPECT_EQ(count_parts(body, "<circle class=\"run"), 12U * 20);
    for (const char* reference : {"http:", "https:", " src=", "@import"}) {
        EXPECT_FALSE(contains(html, reference)) << reference;
    }
}

TEST(HtmlReport, HostileNamesAddNoMarkup) {
    for (const std::string& html : hostile_reports(Format::html)) {
        EXPECT_EQ(count_parts(html, "<script"), 1U);
        EXPECT_EQ(count_parts(html, "<img"), 0U);
        EXPECT_EQ(valid_utf8(html), html);
        EXPECT_EQ(html.find_first_of("\x1b\x07\r"), std::string::npos);
        EXPECT_EQ(count_parts(html, "nan%") + count_parts(html, "inf%") + count_parts(html, " nan"), 0U);
        EXPECT_TRUE(contains(html, "&lt;/script&gt;"));
    }
}

TEST(HtmlReport, TablesSortFilterAndPageAndNothingOverflowsInChromium) {
    if (!is_installed("chromium")) {
        GTEST_SKIP() << "chromium is not installed";
    }
    Result before = hostile_result(1), after = hostile_result(2);
    for (const Series& series : many_benchmarks(100).series) {
        before.series.push_back(series);
        after.series.push_back(series);
    }
    const std::string script = R"(
        const seen = [document.title];
        document.querySelectorAll('details').forEach((details) => { details.open = true; });
        seen.push(document.documentElement.scrollWidth <= innerWidth ? 'fits' : 'overflows');
        const card = [...document.querySelectorAll('details')].find((d) => d.innerText.startsWith('Every benchmark'));
        const rows = () => [...card.querySelectorAll('tbody tr')].filter((row) => row.offsetHeight > 0);
        seen.push(rows().length);
        const filter = card.querySelector('.filter');
        filter.value = 'B9 wall';
        filter.dispatchEvent(new Event('input'));
        seen.push(rows().length);
        for (const click of [1, 2]) {
            card.querySelectorAll('th')[2].click();
            seen.push(rows()[0].cells[0].innerText);
        }
        filter.value = '';
        card.querySelector('.show-more').click();
        seen.push(rows().length);
        document.title = seen.join('; ');)";
    EXPECT_EQ(title_in_chromium(render_comparison(before, after, Format::html), script),
              "Comparison of 110 benchmarks · pmubench; fits; 50; 11; b99; b9; 420");
}

} // namespace pmubench::test
