#include "collector/measure/rounds.h"

#include <gtest/gtest.h>

namespace pmubench::test {

TEST(Rounds, EndAtTheGoalOrAtAWholeStepWithinTheBudget) {
    const auto made = [](double budget, std::size_t step) {
        Rounds rounds{.goal = [] { return std::size_t{20}; },
                      .run = [](std::size_t) { return std::size_t{1}; },
                      .seconds_each = [] { return 1.0; },
                      .step = step};
        rounds.seconds_left = [&] { return budget - static_cast<double>(rounds.done); };
        const bool reached_goal = rounds.repeat({});
        EXPECT_EQ(reached_goal, rounds.done == 20);
        return rounds.done;
    };
    EXPECT_EQ(made(100, 1), 20U);
    EXPECT_EQ(made(7.5, 1), 7U);
    EXPECT_EQ(made(0, 1), 3U);
    EXPECT_EQ(made(9.5, 2), 8U);
    EXPECT_EQ(made(0, 2), 6U);
}

} // namespace pmubench::test
