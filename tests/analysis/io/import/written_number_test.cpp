#include "analysis/io/import/written_number.h"

#include <gtest/gtest.h>
#include <random>

namespace pmubench::test {
namespace {

TEST(WrittenNumber, ReadsWhatHasOneMeaning) {
    const std::vector<std::pair<std::string, double>> cases = {{"12", 12},
                                                               {"-1.5", -1.5},
                                                               {"1,5", 1.5},
                                                               {"0,123", 0.123},
                                                               {"1234,567", 1234.567},
                                                               {"1,234.5", 1234.5},
                                                               {"19.730,56", 19730.56},
                                                               {"39.293.025.980", 39293025980},
                                                               {"1 234 567,5", 1234567.5},
                                                               {"1\u202f234", 1234},
                                                               {"1'234.5", 1234.5},
                                                               {"12,34,567", 1234567},
                                                               {"1,5E-03", 0.0015},
                                                               {"1.234e3", 1234},
                                                               {"\u22122", -2},
                                                               {".5", 0.5}};
    for (const auto& [text, value] : cases) {
        const auto number = parse_written_number(text);
        ASSERT_TRUE(number && !number->ambiguous() && number->suffix.empty()) << text;
        EXPECT_EQ(number->value(DecimalMark::unknown), value) << text;
    }
}

TEST(WrittenNumber, KeepsBothMeaningsAndTheSuffix) {
    const WrittenNumber number = parse_written_number("1,234 GHz").value();
    EXPECT_TRUE(number.ambiguous());
    EXPECT_EQ(number.value(DecimalMark::point), 1234);
    EXPECT_EQ(number.value(DecimalMark::comma), 1.234);
    EXPECT_EQ(number.suffix, "GHz");
}

TEST(WrittenNumber, RefusesBrokenGrouping) {
    for (const char* text : {"", "-", "x1", "1.2.3", "1,23,4", "1234,567,890", "1,234,56.7,8", "1e999"}) {
        EXPECT_FALSE(parse_written_number(text)) << text;
    }
}

TEST(WrittenNumber, RoundsAsTheCLibraryDoes) {
    std::mt19937_64 random(4);
    for (int i = 0; i < 2000; ++i) {
        const std::string text = std::to_string(random() >> (i % 64)) + '.' + std::to_string(random() >> (i % 61));
        ASSERT_EQ(parse_ungrouped_number(text), std::stod(text)) << text;
        ASSERT_EQ(parse_written_number(text).value().value(DecimalMark::point), std::stod(text)) << text;
    }
}

TEST(WrittenNumber, AnyGroupingGivesTheSameValue) {
    std::mt19937 random(2);
    for (int i = 0; i < 300; ++i) {
        const std::string digits = std::to_string(random() >> (i % 30));
        for (const auto& [separator, mark] : {std::pair{",", "."}, {".", ","}, {" ", ","}, {"\u00a0", "."}}) {
            std::string text = digits;
            for (std::size_t at = text.size(); at > 3;) {
                text.insert(at -= 3, separator);
            }
            ASSERT_EQ(parse_written_number(text + mark + "25").value().value(DecimalMark::unknown),
                      std::stod(digits) + 0.25)
                << text;
        }
    }
}

} // namespace
} // namespace pmubench::test
