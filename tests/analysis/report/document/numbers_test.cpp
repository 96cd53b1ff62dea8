#include "analysis/report/document/numbers.h"
#include "analysis/report/document/width.h"
#include "analysis/report/print/axis.h"

#include <gtest/gtest.h>

#include <cmath>
#include <map>
#include <random>

namespace pmubench::test {

TEST(ReportNumbers, QuantitiesTakeTheUnitThatSuits) {
    EXPECT_EQ(format_quantity(0.012344, "seconds"), "12.34 ms");
    EXPECT_EQ(format_quantity(2.5e-7, "seconds"), "250.0 ns");
    EXPECT_EQ(format_quantity(0, "seconds"), "0 s");
    EXPECT_EQ(format_quantity(7200, "seconds"), "7,200 s");
    EXPECT_EQ(format_quantity(1536 * 1024, "bytes"), "1.500 MiB");
    EXPECT_EQ(format_quantity(12, "bytes"), "12 B");
    EXPECT_EQ(format_quantity(123456, "count"), "123,456");
    EXPECT_EQ(format_quantity(-123456, "count"), "-123,456");
    EXPECT_EQ(format_quantity(61.3, "count"), "61.30");
    EXPECT_EQ(format_quantity(8e12, "count"), "8.000 T");
    EXPECT_EQ(format_quantity(2, "ratio"), "2.000");
    EXPECT_EQ(format_quantity(1.2, percent_unit), "120%");
    EXPECT_EQ(format_quantity(350.5, "MB/s"), "350.5 MB/s");
}

TEST(ReportNumbers, RoundingCarriesIntoTheNextUnit) {
    EXPECT_EQ(format_quantity(0.99999, "seconds"), "1.000 s");
    EXPECT_EQ(format_quantity(0.0099999, "seconds"), "10.00 ms");
    EXPECT_EQ(format_quantity(999'999'999, "count"), "1.000 G");
}

TEST(ReportNumbers, ChangesAndShares) {
    EXPECT_EQ(format_change(1.123), "+12.3%");
    EXPECT_EQ(format_change(0.5), "-50.0%");
    EXPECT_EQ(format_change(0.99999), "0.0%");
    EXPECT_EQ(format_change(4.12), "+312%");
    EXPECT_EQ(format_change(82), "82.0×");
    EXPECT_EQ(format_factor(1285.2), "1,285×");
    EXPECT_EQ(format_percent(0.4), "40%");
    EXPECT_EQ(format_percent(0.025), "2.5%");
    EXPECT_EQ(format_percent(0.9999), "99.9%");
    EXPECT_EQ(format_percent(0.00001), "<0.1%");
    EXPECT_EQ(format_difference(0.002, "seconds"), "+2.000 ms");
    EXPECT_EQ(count_of(1, "run") + ", " + count_of(1000, "run"), "1 run, 1,000 runs");
}

TEST(ReportNumbers, NothingPrintsAsNanOrGrowsWithoutBound) {
    for (const double value : {double{NAN}, HUGE_VAL, -HUGE_VAL, 1.7e308, -1.7e308, 5e-324}) {
        for (const std::string& text : {format_quantity(value, "seconds"), format_quantity(value, percent_unit),
                                        format_quantity(value, "count"), format_change(value), format_percent(value)}) {
            EXPECT_LT(text.size(), 16U) << text;
            EXPECT_EQ(text.find("nan"), std::string::npos) << text;
            EXPECT_EQ(text.find("inf"), std::string::npos) << text;
        }
    }
}

TEST(ReportNumbers, PrintedTimesAreRightToFourDigits) {
    const std::map<std::string, double> sizes{{"ns", 1e-9}, {"µs", 1e-6}, {"ms", 1e-3}, {"s", 1}};
    std::mt19937 random(1);
    for (int trial = 0; trial < 2000; ++trial) {
        const double value = std::pow(10.0, std::uniform_real_distribution<>(-10, 2.9)(random));
        const std::string text = format_quantity(value, "seconds");
        EXPECT_NEAR(std::stod(text) * sizes.at(text.substr(text.find(' ') + 1)) / value, 1, 5.1e-4) << text;
    }
}

TEST(ReportWidth, CountsTerminalColumns) {
    EXPECT_EQ(width_of("漢字"), 4U);
    EXPECT_EQ(width_of("e\u0301"), 1U);
    EXPECT_EQ(width_of("12 µs ±3%"), 9U);
    EXPECT_EQ(elide("abcdefghijklmnop", 10), "abcdef…nop");
    EXPECT_EQ(wrap("one two three", 8), (std::vector<std::string_view>{"one two", "three"}));
}

TEST(ReportWidth, ElidedAndWrappedTextFits) {
    const std::vector<std::string> glyphs{"a", "漢", "e\u0301", "µ", "🚀"};
    std::mt19937 random(2);
    for (int trial = 0; trial < 300; ++trial) {
        std::string text, rejoined;
        for (std::size_t left = random() % 40; left > 0; --left) {
            text += glyphs[random() % glyphs.size()];
        }
        const std::size_t width = 2 + random() % 30;
        EXPECT_LE(width_of(elide(text, width)), width) << text;
        for (const std::string_view line : wrap(text, width)) {
            EXPECT_LE(width_of(line), width);
            rejoined += line;
        }
        EXPECT_EQ(rejoined, text);
    }
}

TEST(ReportAxis, PlacesValuesAndPicksRoundTicks) {
    const std::vector<double> values{1, 1000};
    EXPECT_NEAR(Axis(values, true).place(10), 1.0 / 3, 1e-12);
    EXPECT_EQ(Axis(values, true).ticks("count"), (std::vector<double>{1, 10, 100, 1000}));
    EXPECT_EQ(Axis(values, false).ticks("count"), (std::vector<double>{200, 400, 600, 800, 1000}));
    EXPECT_EQ(Axis(std::vector<double>{0, 3 << 20}, false).ticks("bytes").back(), 3 << 20);
    EXPECT_EQ(Axis(std::vector<double>{5, 5}, false).place(5), 0.5);
    EXPECT_EQ(tick_label(0.25, "seconds"), "250 ms");
    EXPECT_EQ(tick_label(1.5e6, "count"), "1.5 M");
}

} // namespace pmubench::test
