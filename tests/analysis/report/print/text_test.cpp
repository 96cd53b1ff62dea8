#include "analysis/base/text.h"
#include "analysis/report/document/document.h"
#include "analysis/report/document/width.h"
#include "tests/analysis/report/reports.h"

#include <random>
#include <sstream>

namespace pmubench::test {
namespace {

std::string text_of_table(Table table, const PrintOptions& options = {}) {
    std::ostringstream out;
    print_text(out, {.sections = {{.table = std::move(table)}}}, options);
    return out.str();
}

} // namespace

TEST(TextReport, AlignsFiguresOnTheirDigitsAndNamesByTheirWidth) {
    const Table table =
        Table::of({{"name"}, {"mean", Heading::Kind::figure}, {"unused"}, {"state", Heading::Kind::word}},
                  {{{"漢字", "1.500 MiB", "", "a"}}, {{"e\u0301", "12,345", "", "b"}}, {{"x", "failed", "", "c"}}});
    EXPECT_EQ(text_of_table(table), "  name        mean  state\n"
                                    "  漢字   1.500 MiB  a\n"
                                    "  e\u0301     12,345      b\n"
                                    "  x         failed  c\n");
}

TEST(TextReport, ProseWrapsAndLongNamesTakeALineOfTheirOwn) {
    const std::string name(95, 'n');
    std::string prose;
    for (int word = 0; word < 40; ++word) {
        prose += "word ";
    }
    const std::string text =
        text_of_table(Table::of({{"event"}, {"meaning", Heading::Kind::prose}}, {{{name, prose}}}));
    EXPECT_TRUE(fits_terminal(text));
    EXPECT_EQ(line_with(text, "nnn"), name);
    EXPECT_EQ(count_parts(text, "word"), 40U);
}

TEST(TextReport, SaysAFewRemarksOnceAndManyUnderTheirRows) {
    std::vector<Row> rows{{{"a"}, "too noisy"}, {{"b"}}, {{"c"}, "too noisy"}};
    EXPECT_EQ(text_of_table(Table::of({{""}}, rows)), "  a ¹\n  b\n  c ¹\n  ¹ too noisy\n");
    for (int i = 0; i < 10; ++i) {
        rows.push_back({{"row" + std::to_string(i)}, "remark" + std::to_string(i)});
    }
    EXPECT_TRUE(contains(text_of_table(Table::of({{""}}, rows)), "  row9\n      remark9\n"));
}

TEST(TextReport, AShortTableSaysWhatItLeavesOut) {
    Table table = Table::of({{""}}, {{{"a"}}, {{"b"}}, {{"c"}}});
    table.brief = 1;
    EXPECT_EQ(text_of_table(table), "  a\n  … and 2 more (--details)\n");
    EXPECT_EQ(text_of_table(table, {.details = true}), "  a\n  b\n  c\n");
}

TEST(TextReport, AnyTableFitsAHundredColumns) {
    std::mt19937 random(3);
    const std::vector<std::string> pieces{"x", "漢", " ", "12.5", "\n", "\x1b", "\xff", "wwwwwwwwwwwwwwwwwwww"};
    const auto any_text = [&] {
        std::string text;
        for (std::size_t left = random() % 25; left > 0; --left) {
            text += pieces[random() % pieces.size()];
        }
        return text;
    };
    for (int trial = 0; trial < 100; ++trial) {
        std::vector<Heading> headings(1 + random() % 12);
        std::vector<Row> rows(3);
        for (Heading& heading : headings) {
            heading = {any_text(), static_cast<Heading::Kind>(random() % 6)};
            for (Row& row : rows) {
                row.cells.emplace_back(any_text());
                row.remark = any_text();
            }
        }
        Table table = Table::of(headings, rows);
        table.grouped = trial % 2 == 0;
        ASSERT_TRUE(fits_terminal(text_of_table(table, {.details = trial % 3 == 0}))) << trial;
    }
}

TEST(TextReport, HostileNamesStayText) {
    for (const bool details : {false, true}) {
        for (const std::string& text : hostile_reports(Format::text, {.details = details})) {
            EXPECT_TRUE(fits_terminal(text));
            EXPECT_TRUE(contains(text, "\\x1b[31mred"));
        }
    }
}

TEST(TextReport, ColourAddsNothingButEscapes) {
    const Result before = many_benchmarks(1), after = many_benchmarks(1, 2);
    std::string coloured = render_comparison(before, after, Format::text, {.colour = true});
    EXPECT_TRUE(contains(coloured, "\x1b[1;31mregressed\x1b[0m"));
    for (std::size_t at = coloured.find('\x1b'); at != std::string::npos; at = coloured.find('\x1b')) {
        coloured.erase(at, coloured.find('m', at) + 1 - at);
    }
    EXPECT_EQ(coloured, render_comparison(before, after));
}

TEST(TextReport, FitsANarrowerTerminal) {
    const auto timed = [](double seconds) {
        return result_of(
            {series_of("a", {{"wall-time", steady_runs(seconds)}, {"context-switches", steady_runs(500)}})});
    };
    const std::string narrow = render_comparison(timed(1), timed(2), Format::text, {.columns = 80});
    EXPECT_TRUE(in_order(line_with(narrow, "  wall-time"), {"1.000 s", "2.000 s", "+100%", "regressed"}));
    EXPECT_TRUE(contains(narrow, "A wider terminal also shows the intervals."));
    for (const std::string& report : hostile_reports(Format::text, {.columns = 80})) {
        for (const std::string_view line : split(report, '\n')) {
            EXPECT_LE(width_of(line), 80U) << line;
        }
    }
}

TEST(TextReport, DoesNotDependOnTheLocale) {
    const Sandbox sandbox;
    sandbox.save("wide.json",
                 result_of({series_of("漢字", {{"wall-time", {1234.5}}}), series_of("abc", {{"wall-time", {1}}})}));
    const Finished plain = sandbox.shell("LC_ALL=C pmubench report wide.json");
    EXPECT_TRUE(contains(plain.out, "  漢字       wall-time"));
    EXPECT_EQ(sandbox.shell("env LC_ALL=C.UTF-8 pmubench report wide.json").out, plain.out);
    EXPECT_EQ(sandbox.shell("env LC_ALL=fr_FR.UTF-8 pmubench report wide.json").out, plain.out);
}

} // namespace pmubench::test
