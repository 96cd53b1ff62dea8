#include "collector/engine/extract.h"

#include "collector/engine/expected_output.h"
#include "tests/support/support.h"

namespace pmubench::test {

TEST(Extract, TakesTheMatchThatItIsAskedFor) {
    Extraction extraction{"score", Pattern(R"(^score: (\S+)$)")};
    const std::string output = "score: 1\r\nnoise\n\x1b[32mscore: 2.5\x1b[0m\n";
    EXPECT_EQ(extract_reading(extraction, output, "score: 4"), Reading::of(4));
    extraction.source = Extraction::Source::standard_output;
    EXPECT_EQ(extract_reading(extraction, output, "score: 4"), Reading::of(2.5));
    extraction.take = Extraction::Take::first;
    EXPECT_EQ(extract_reading(extraction, output, ""), Reading::of(1));
    extraction.take = Extraction::Take::sum;
    EXPECT_EQ(extract_reading(extraction, output, ""), Reading::of(3.5));
}

TEST(Extract, GivesZeroOnlyForACount) {
    Extraction extraction{"score", Pattern(R"(x(\S*))")};
    EXPECT_EQ(extract_reading(extraction, "none", "").missing, Missing::not_counted);
    EXPECT_EQ(extract_reading(extraction, "x1,234", "").missing, Missing::undefined);
    extraction.take = Extraction::Take::count;
    EXPECT_EQ(extract_reading(extraction, "none", ""), Reading::of(0));
    EXPECT_EQ(extract_reading(extraction, "x x\nx", ""), Reading::of(3));
}

TEST(Extract, KnowsOnlyTheLastMatchOfOutputThatLostItsStart) {
    Extraction extraction{"score", Pattern(R"((\d))")};
    EXPECT_EQ(extract_reading(extraction, "1 2", "", true), Reading::of(2));
    for (const auto take : {Extraction::Take::first, Extraction::Take::sum, Extraction::Take::count}) {
        extraction.take = take;
        EXPECT_EQ(extract_reading(extraction, "1 2", "", true).missing, Missing::not_counted);
    }
}

TEST(ExpectedOutput, NamesTheFirstLineThatDiffers) {
    EXPECT_EQ(output_difference("a\nb\n", "a\r\nb"), "");
    EXPECT_EQ(output_difference("a\nc\n", "a\nb\n"), "line 2 is 'c' where 'b' was expected");
    EXPECT_EQ(output_difference("", "a"), "line 1 is missing where 'a' was expected");
    EXPECT_EQ(output_difference("a\n\nb", "a"), "line 3 is 'b' where the end was expected");
}

} // namespace pmubench::test
