#include "analysis/base/pattern.h"
#include "analysis/base/text.h"
#include "analysis/model/event_name.h"
#include "tests/support/support.h"

namespace pmubench::test {
namespace {

TEST(Text, SplitsListsOnlyBetweenItems) {
    using Items = std::vector<std::string>;
    EXPECT_EQ(split_list("a, b,,{c,d}"), (Items{"a", "b", "{c,d}"}));
    EXPECT_EQ(split_list("software/config=2,period=1/u,cycles"), (Items{"software/config=2,period=1/u", "cycles"}));
    EXPECT_EQ(split_list("B/op,allocs/op,MB/s"), (Items{"B/op", "allocs/op", "MB/s"}));
}

TEST(Text, ParsesOnlyWholeFiniteNumbers) {
    EXPECT_EQ(parse_number("+1.5e3"), 1500);
    for (const char* bad : {"", "1x", "nan", "inf", "1e999", "+-1", "1,5"}) {
        EXPECT_FALSE(parse_number(bad)) << bad;
    }
}

TEST(Text, SuggestsOnlyWhatIsNear) {
    EXPECT_EQ(suggestion("cylces", {"branches", "cycles"}), "; did you mean 'cycles'?");
    EXPECT_EQ(suggestion("zebra", {"branches", "cycles"}), "");
}

TEST(Text, ControlCharactersAndBadBytesStayText) {
    EXPECT_EQ(printable("a\x1b[2J\n\xc2\x9b\xff 漢"), "a\\x1b[2J\\n\\x9b\ufffd 漢");
    EXPECT_EQ(valid_utf8("\xed\xa0\x80|\xc0\xaf|\xf0\x9f\x98\x80"), "\ufffd\ufffd\ufffd|\ufffd\ufffd|😀");
}

TEST(MetricNames, APlainNameFindsItsNarrowedEvent) {
    EXPECT_TRUE(names_metric("cycles", "cycles:u"));
    EXPECT_TRUE(names_metric("instructions", "cpu_core/instructions:u/"));
    EXPECT_TRUE(names_metric("sched:sched_switch", "sched:sched_switch:u"));
    EXPECT_TRUE(names_metric("cycles", "cycles:b:u"));
    EXPECT_TRUE(names_metric("cycles:D", "cycles:Du"));
    EXPECT_FALSE(names_metric("cycles:k", "cycles:ku"));
    EXPECT_FALSE(names_metric("cycles:k", "cycles:u"));
    EXPECT_FALSE(names_metric("sched", "sched:sched_switch"));
    EXPECT_EQ(plain_name("cpu/event=0x3c/u"), "cpu/event=0x3c/");
}

TEST(MetricNames, EverySpellingOfAnEventKeepsItsMeaning) {
    for (const char* name : {"instructions:b", "instructions:u:p", "instructions:ukhppp", "cpu/instructions/ukpp"}) {
        EXPECT_TRUE(describe_metric(name).gated) << name;
    }
    EXPECT_EQ(modifiers_of("cpu_core/cycles:u/p"), "pu");
    EXPECT_EQ(plain_name("items/h"), "items/h");
    EXPECT_TRUE(names_metric("cycles", "cpu-cycles:u"));
    EXPECT_TRUE(names_metric("faults", "page-faults"));
    EXPECT_FALSE(names_metric("", "page-size"));
}

TEST(MetricNames, AnAmbiguousPlainNameFindsNoColumn) {
    EXPECT_EQ(series_of("a", {{"cycles:u", {1}}, {"cycles:k", {2}}}).find("cycles"), nullptr);
}

TEST(Pattern, MatchesWithoutBacktracking) {
    EXPECT_FALSE(Pattern("(a+)+$").found_in(std::string(100'000, 'a') + "!"));
    EXPECT_EQ(Pattern("score (\\d+)").match("score 1, score 22", 3).at(1), "22");
    EXPECT_EQ(Pattern("-rio").without_first_match("a-rio-rio"), "a-rio");
}

TEST(Pattern, RefusesBadAndHugeExpressions) {
    EXPECT_TRUE(contains(error_of([] { const Pattern pattern("(a"); }), "bad regular expression '(a'"));
    EXPECT_TRUE(contains(error_of([] { const Pattern pattern(std::string(30'000, 'a') + "+"); }), "too large"));
}

} // namespace
} // namespace pmubench::test
