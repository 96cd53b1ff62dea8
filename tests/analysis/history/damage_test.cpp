// Passing histories whose newest nights are damaged: what is clearly worse, or was not measured, must not pass.
#include "tests/analysis/history/lab.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <random>

namespace pmubench::test {
namespace {

using NightRuns = std::vector<Reading>;

struct NightDamage {
    const char* name;
    std::function<void(NightRuns&)> of_runs = [](NightRuns&) {};
    std::function<void(Result&)> of_result = [](Result&) {};
};

void scale_night_runs(NightRuns& runs, double factor) {
    for (Reading& run : runs) {
        run.raw *= factor;
    }
}

void lose_most_night_runs(NightRuns& runs, Missing why) {
    std::fill(runs.begin() + 1, runs.end(), Reading::absent(why));
}

std::vector<NightDamage> night_damages() {
    const auto slower_with = [](double stray) {
        return [stray](NightRuns& runs) {
            scale_night_runs(runs, 1.5);
            runs.back().raw *= stray;
        };
    };
    const auto noted = [](NoteCode code) { return [code](Result& night) { night.notes.push_back({code, "cut"}); }; };
    return {
        {"slower", slower_with(1)},
        {"slower, with a fast run", slower_with(0.01)},
        {"slower, with a slow run", slower_with(100)},
        {"dropped", [](NightRuns& runs) { lose_most_night_runs(runs, Missing::undefined); }},
        {"failed", [](NightRuns& runs) { lose_most_night_runs(runs, Missing::failed); }},
        {"no runs", [](NightRuns& runs) { runs.clear(); }},
        {"zeroed", [](NightRuns& runs) { scale_night_runs(runs, 0); }},
        {"one zeroed", [](NightRuns& runs) { runs.front().raw = 0; }},
        {"negated", [](NightRuns& runs) { scale_night_runs(runs, -1); }},
        {"truncated", [](NightRuns& runs) { runs.resize(1); }, noted("interrupted")},
        {"cut off", [](NightRuns& runs) { scale_night_runs(runs, 0.1); }, noted("work-cut-off")},
        {.name = "another unit", .of_result = [](Result& night) { night.metrics.begin()->second.unit = "ticks"; }},
        {.name = "benchmark missing", .of_result = [](Result& night) { night.series.pop_back(); }},
    };
}

// Two benchmarks, of which the second can be damaged.
class DamagedNights {
  public:
    explicit DamagedNights(unsigned seed)
        : random_(seed), metric_(seed % 2 == 0 ? "wall-time" : "instructions"), runs_(3 + seed % 3 * 4) {}

    Result next(const NightDamage& damage = {"none"}) {
        Result night;
        night.metrics[metric_] = describe_metric(metric_);
        for (const bool damaged : {false, true}) {
            const double level = 1000 * std::exp(0.004 * normal_(random_));
            NightRuns runs(runs_);
            std::ranges::generate(runs, [&] { return Reading::of(level * std::exp(0.01 * normal_(random_))); });
            if (damaged) {
                damage.of_runs(runs);
            }
            Column& column = night.series.emplace_back(Series{.key = {damaged ? "b" : "a"}}).column(metric_);
            for (const Reading& run : runs) {
                column.add(run);
            }
        }
        damage.of_result(night);
        return night;
    }

  private:
    std::mt19937 random_;
    std::normal_distribution<double> normal_;
    std::string metric_;
    std::size_t runs_;
};

TEST(HistoryDamage, NeverPassesAndLeavesNoTrace) {
    unsigned seed = 0;
    for (const int length : {1, 4, 12, 25}) {
        for (const NightDamage& damage : night_damages()) {
            SCOPED_TRACE(testing::Message() << damage.name << " after " << length << " nights, seed " << ++seed);
            DamagedNights nights(seed);
            const Lab lab;
            std::vector<Result> past;
            past.reserve(static_cast<std::size_t>(length));
            for (int night = 0; night < length; ++night) {
                const NightDamage stray{"a stray run", [](NightRuns& runs) { runs.front().raw *= 30; }};
                past.push_back(Lab::dated(night % 3 == 0 ? nights.next(stray) : nights.next(), night));
            }
            lab.store(past);
            EXPECT_EQ(lab.check().outcome, Outcome::passed);
            EXPECT_EQ(lab.check(nights.next()).outcome, Outcome::passed);
            for (int night = length; night < length + 2; ++night) {
                const Result damaged = Lab::dated(nights.next(damage), night);
                EXPECT_NE(lab.check(damaged).outcome, Outcome::passed);
                lab.store({damaged});
                EXPECT_NE(lab.check().outcome, Outcome::passed);
            }
            if (length > 2) {
                EXPECT_EQ(lab.check(nights.next()).outcome, Outcome::passed);
                EXPECT_NE(lab.check(nights.next(night_damages().front())).outcome, Outcome::passed);
            }
        }
    }
}

} // namespace
} // namespace pmubench::test
