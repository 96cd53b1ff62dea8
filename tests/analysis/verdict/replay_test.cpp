// Replays real noise, measured on unchanged code, through the rules. The figures in docs/verdicts.md are what these
// tests print with PMUBENCH_REPLAY_TRIALS=3000.
#include "analysis/base/text.h"
#include "analysis/verdict/paired.h"
#include "tests/analysis/verdict/verdict_support.h"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <numeric>
#include <random>

namespace pmubench::test {
namespace {

struct Replayed {
    std::map<Verdict, double> percent;
    double runs = 0; // of both sides, on average
};

struct InjectedSlowdown {
    double always = 1;
    double one_run_in_ten = 1;
};

class NoiseReplay : public testing::Test {
  protected:
    using Workloads = std::map<std::string, std::vector<double>>;

    void SetUp() override {
        const std::string path = reference_path("data/vm-runs.csv");
        if (path.empty()) {
            GTEST_SKIP() << "no reference data";
        }
        std::ifstream file(path);
        std::string line;
        std::getline(file, line);
        while (std::getline(file, line)) {
            const auto cells = split(line, ',');
            wall[std::string(cells.at(0))].push_back(parse_number(cells.at(1)).value());
            cpu[std::string(cells.at(0))].push_back(parse_number(cells.at(2)).value());
        }
    }

    static int trials(int usual) {
        const char* wanted = std::getenv("PMUBENCH_REPLAY_TRIALS");
        return wanted == nullptr ? usual : static_cast<int>(parse_number(wanted).value());
    }

    template <class Trial> Replayed replay(const std::string& what, const Workloads& noise, int count, Trial trial) {
        Replayed replayed;
        for (int i = 0; i < count; ++i) {
            const std::vector<double>& runs = std::next(noise.begin(), i % static_cast<int>(noise.size()))->second;
            const auto [verdict, used] = trial(runs.data() + random() % (runs.size() - 2 * paired_looks.back()));
            replayed.percent[verdict] += 100.0 / count;
            replayed.runs += static_cast<double>(used) / count;
        }
        fmt::print("{:<40} regressed {:5.2f}%  unchanged {:5.1f}%  inconclusive {:5.1f}%  runs {:.0f}\n", what,
                   replayed.percent[Verdict::regressed], replayed.percent[Verdict::unchanged],
                   replayed.percent[Verdict::inconclusive], replayed.runs);
        return replayed;
    }

    Replayed paired(const std::string& what, const Workloads& noise, int count, InjectedSlowdown slowdown = {},
                    std::size_t comparisons = 1) {
        return replay(what, noise, trials(count), [&](const double* next) {
            Pairs pairs;
            ComparisonRow row;
            for (const auto* look = paired_looks.begin();
                 look != paired_looks.end() && row.verdict == Verdict::inconclusive; ++look) {
                for (; pairs.size() < *look; next += 2) {
                    const auto coin = random() % 2;
                    pairs.baseline.push_back(next[coin]);
                    pairs.candidate.push_back(next[1 - coin] * slowdown.always *
                                              (random() % 10 == 0 ? slowdown.one_run_in_ten : 1));
                }
                const auto mean = [&](const std::vector<double>& values) {
                    return std::reduce(values.begin(), values.end()) / static_cast<double>(*look);
                };
                record_values(row, mean(pairs.baseline), mean(pairs.candidate));
                judge_paired(row, pairs, {.threshold = 0.02}, {comparisons, *look == paired_looks.back()});
            }
            return std::pair(row.verdict, 2 * pairs.size());
        });
    }

    // Ten runs, and ten more from anywhere else in the recording.
    Replayed separate(const std::string& what, const Workloads& noise, double slowdown) {
        int trial = 0;
        return replay(what, noise, trials(900), [&](const double* first) {
            const std::vector<double>& runs =
                std::next(noise.begin(), trial++ % static_cast<int>(noise.size()))->second;
            const double* second = runs.data() + random() % (runs.size() - 10);
            std::vector<double> later(second, second + 10);
            for (double& value : later) {
                value *= slowdown;
            }
            const Judged judged = judge_runs("cpu-time", {first, first + 10}, later);
            const ComparisonRow& row = judged.row("cpu-time");
            EXPECT_TRUE(row.verdict != Verdict::inconclusive || !row.remark.empty());
            return std::pair(row.verdict, 20);
        });
    }

    Workloads cpu, wall;
    std::mt19937 random{1};
};

TEST_F(NoiseReplay, SeparateRunsSeldomCryWolfAndFindDoublings) {
    EXPECT_LE(separate("separate, CPU time, unchanged", cpu, 1).percent[Verdict::regressed], 4);
    EXPECT_GE(separate("separate, CPU time, doubled", cpu, 2).percent[Verdict::regressed], 95);
}

TEST_F(NoiseReplay, PairedRunsSeldomCryWolfAndStopEarly) {
    Replayed same = paired("paired, CPU time, unchanged", cpu, 1500);
    EXPECT_LE(same.percent[Verdict::regressed], 0.5);
    EXPECT_LE(same.percent[Verdict::inconclusive], 3);
    EXPECT_LE(same.runs, 70);
}

TEST_F(NoiseReplay, PairedSuitesOfTwentySeldomCryWolf) {
    Replayed same = paired("paired, CPU time, unchanged, one of 20", cpu, 4000, {}, 20);
    EXPECT_LE(20 * same.percent[Verdict::regressed], 3);
}

TEST_F(NoiseReplay, PairedRunsFindSmallSlowdowns) {
    EXPECT_GE(paired("paired, CPU time, +3%", cpu, 150, {1.03}).percent[Verdict::regressed], 85);
    Replayed slower = paired("paired, CPU time, +5%", cpu, 300, {1.05});
    EXPECT_GE(slower.percent[Verdict::regressed], 95);
    EXPECT_LE(slower.runs, 70);
}

TEST_F(NoiseReplay, PairedRunsSettleMostContendedWallTimes) {
    Replayed same = paired("paired, wall time, unchanged", wall, 600);
    EXPECT_LE(same.percent[Verdict::regressed], 1);
    EXPECT_LE(same.percent[Verdict::inconclusive], 19);
    EXPECT_GE(paired("paired, wall time, +3%", wall, 90, {1.03}).percent[Verdict::regressed], 65);
    EXPECT_GE(paired("paired, wall time, +5%", wall, 150, {1.05}).percent[Verdict::regressed], 85);
}

TEST_F(NoiseReplay, PairedRunsFindMostSlowdownsOfOneRunInTen) {
    Replayed struck = paired("paired, CPU time, one run in ten doubled", cpu, 150, {1, 2});
    EXPECT_GE(struck.percent[Verdict::regressed], 60);
    EXPECT_LE(struck.percent[Verdict::unchanged], 25);
}

} // namespace
} // namespace pmubench::test
