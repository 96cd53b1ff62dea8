#include "tests/analysis/report/reports.h"

namespace pmubench::test {

TEST(ScalingView, ShowsEachFunctionsGrowthWithGapsLeftOpen) {
    const Scaling scaling = growing_functions();
    const std::string text = render(&scaling);
    EXPECT_TRUE(fits_terminal(text));
    EXPECT_EQ(line_with(text, "scan"), "scan 10.00 ms ±10% 100.0 ms ±10% 1.000 s ±10% 40% 1.00");
    EXPECT_EQ(line_with(text, "pairs"), "pairs 1.000 ms – 10.00 s 2.00");
    EXPECT_EQ(line_with(text, "10.00 s ┤"), "10.00 s ┤ ●");
    EXPECT_EQ(line_with(text, "log-log"), "10 size (log-log) 1,000");
    EXPECT_EQ(count_parts(text, "●"), 3U); // two points and the legend
    EXPECT_EQ(count_parts(text, "○"), 4U);
}

TEST(ScalingView, HtmlDrawsLinesAndBarsOnBothKindsOfAxis) {
    const Scaling scaling = growing_functions();
    const std::string html = render(&scaling, Format::html);
    EXPECT_TRUE(in_order(html, {"choice lines linear", "choice lines log", "choice bars linear", "choice bars log"}));
    // On log-log axes scan is a straight line, and the gap in pairs is not bridged.
    EXPECT_TRUE(contains(html, "M20.0 727.3L500.0 500.0L980.0 272.7"));
    EXPECT_TRUE(contains(html, "M20.0 954.5M980.0 45.5"));
}

TEST(TrendView, NamesTheCommitsAroundEachChange) {
    const Trend trend = stepped_trend();
    const std::string text = render(&trend);
    EXPECT_TRUE(fits_terminal(text));
    EXPECT_TRUE(text.starts_with("Trend over 30 results, 2026-01-01 to 2026-01-30\n"));
    EXPECT_EQ(line_with(text, "c19..c20"), "sort wall-time 2026-01-21 c19..c20 +25.0% regressed");
    EXPECT_EQ(count_parts(line_with(text, "2.500 s ┤"), "•"), 10U);
    EXPECT_EQ(count_parts(line_with(text, "2.000 s ┤"), "•"), 20U);
    EXPECT_EQ(line_with(text, "▁█"), "sort wall-time ▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁▁████████ 30 2.500 s ±0% 2.500 s 1");
    EXPECT_EQ(last_line_of(text), "1 change of level in 1 of 2 series: 1 for the worse, 0 for the better");
    for (const Format format : formats_for_people) {
        EXPECT_TRUE(in_order(render(&trend, format), {"2026-01-21", "c19..c20", "+25.0", "regressed"}));
    }
}

} // namespace pmubench::test
