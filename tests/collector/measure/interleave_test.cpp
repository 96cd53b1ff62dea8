#include "analysis/verdict/compare.h"
#include "collector/measure/interleave.h"
#include "tests/collector/counting/fake_machine.h"

namespace pmubench::test {
namespace {

// Two variants of `true`, with more events than counters.
class InterleavedOnFakeMachine : public FakeMachineTest {
  protected:
    void interleave(Schedule how, bool instructions_are_exact = false) {
        options.runs.reset();
        options.max_time = 1e9; // so that only the verdicts end the runs
        options.schedule = how;
        options.gates = plan.gate.gates;
        options.events.events = {raw_events(6) + ",instructions"};
        Collector collector(options, host());
        result = collector.empty_result();
        result.design = {Design::Kind::paired, {"old", "new"}};
        result.metrics.at("instructions").exact = instructions_are_exact;
        std::vector<Workload> sides(2, workload);
        sides[0].key.labels[labels::variant] = "old";
        sides[1].key.labels[labels::variant] = "new";
        measure_interleaved(collector, sides, plan, result);
    }

    Interleaving plan{.gate = {.gates = {"instructions"}, .min_changes = {{"instructions", 1e18}}}};
};

TEST_F(InterleavedOnFakeMachine, CountsEveryEventWholeInPasses) {
    interleave(Schedule::passes);
    EXPECT_EQ(of("r101").n, 10U);
    EXPECT_EQ(of("r101").multiplex, 1);
    EXPECT_EQ(compare_variants(result, {}).outcome, Outcome::passed);
}

TEST_F(InterleavedOnFakeMachine, TakesAWholeRotationForOneObservation) {
    interleave(Schedule::multiplex);
    ASSERT_GT(series().rotation, 1U);
    EXPECT_EQ(of("instructions").n, 10 * series().rotation);
    EXPECT_LT(of("r101").multiplex, 1);
    EXPECT_EQ(compare_variants(result, {}).outcome, Outcome::passed);
}

TEST_F(InterleavedOnFakeMachine, StopsAtOnceWhenAllThatIsGatedIsExact) {
    interleave(Schedule::passes, true);
    EXPECT_EQ(of("instructions").n, 1U);
}

} // namespace
} // namespace pmubench::test
