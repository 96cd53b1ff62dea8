#include "collector/suite/sweep.h"

#include "tests/support/support.h"

namespace pmubench::test {

TEST(Sweep, IsTheCrossProductWithTheLastParameterFastest) {
    const std::vector<Labels> expected{
        {{"n", "1"}, {"a", "x"}}, {{"n", "1"}, {"a", "y"}}, {{"n", "2"}, {"a", "x"}}, {{"n", "2"}, {"a", "y"}}};
    const std::vector<SweepParameter> parameters{{"n", {"1", "2"}}, {"a", {"x", "y"}}};
    ASSERT_EQ(count_sweep_points(parameters), expected.size());
    for (std::size_t i = 0; i < expected.size(); ++i) {
        EXPECT_EQ(sweep_point(parameters, i), expected[i]);
    }
    EXPECT_EQ(count_sweep_points({}), 1U);
}

TEST(Sweep, RefusesTooManyPointsBeforeMakingThem) {
    const std::vector<SweepParameter> parameters(80, {"p", {"0", "1"}});
    EXPECT_TRUE(contains(error_of([&] { count_sweep_points(parameters); }), "limit of 100000"));
}

TEST(Sweep, ParsesTheCommandLineForm) {
    EXPECT_EQ(parse_sweep_parameter(R"(flags=a b,c\,d,e=f)").values, (std::vector<std::string>{"a b", "c,d", "e=f"}));
    EXPECT_TRUE(contains(error_of([] { parse_sweep_parameter("size"); }), "NAME=VALUE"));
    EXPECT_TRUE(contains(error_of([] { parse_sweep_parameter("size=1,1"); }), "'1' twice"));
    EXPECT_TRUE(contains(error_of([] { parse_sweep_parameter("variant=1"); }), "label of pmubench's own"));
}

} // namespace pmubench::test
