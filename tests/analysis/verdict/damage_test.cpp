// Takes pairs of results that pass, in every input format, and damages the candidate's last benchmark so that it is
// clearly worse or was not measured. None of them may pass any longer.
#include "analysis/io/read.h"
#include "analysis/verdict/compare.h"
#include "tests/analysis/verdict/written_formats.h"
#include "tests/support/support.h"

#include <algorithm>
#include <array>
#include <random>

namespace pmubench::test {
namespace {

class DamagedCandidate : public testing::TestWithParam<std::string> {
  protected:
    static constexpr int trials = 25;

    // Calls `damage` on fresh sides, again and again. With `cut`, the candidate's file then ends at a random byte.
    template <class Damage> void expect_code(bool passes, const Damage& damage, bool cut = false) {
        for (int trial = 0; trial < trials; ++trial) {
            draw_sides();
            damage();
            std::string text =
                format.write_both != nullptr ? format.write_both(baseline, candidate) : format.write(candidate);
            text.resize(cut ? first_to_cut(text) + random() % (text.size() - first_to_cut(text)) : text.size());
            ASSERT_EQ(code_for(text) == ExitCode::passed, passes) << "trial " << trial << ": " << why << '\n' << text;
        }
    }

    std::vector<WrittenRun>& runs() { return candidate.benchmarks.back().runs; }
    // More than half of them.
    template <class Change> void change_most_runs(const Change& change) {
        const std::size_t count = runs().size() / 2 + 1 + random() % (runs().size() - runs().size() / 2);
        std::shuffle(runs().begin(), runs().end(), random);
        std::for_each_n(runs().begin(), count, change);
    }
    double slow_down() {
        const double factor = std::uniform_real_distribution(1.2, 3.0)(random);
        for (WrittenRun& run : runs()) {
            run.milliseconds *= factor;
        }
        return factor;
    }

    const WrittenFormat format = written_format(GetParam());
    WrittenSide baseline, candidate;
    std::mt19937 random{1};

  private:
    void draw_sides() {
        baseline = candidate = {};
        const std::size_t count = format.many_runs ? std::array<std::size_t, 4>{6, 10, 30, 100}.at(random() % 4) : 1;
        for (std::size_t left = format.many_benchmarks ? 1 + random() % 3 : 1; left > 0; --left) {
            const double level = std::uniform_real_distribution(100.0, 9000.0)(random);
            for (WrittenSide* side : {&baseline, &candidate}) {
                side->benchmarks.push_back({"Case" + std::to_string(left)});
                for (std::size_t run = 0; run < count; ++run) {
                    side->benchmarks.back().runs.push_back({level * std::uniform_real_distribution(1.0, 1.01)(random)});
                }
            }
        }
    }

    // One file with both sides cannot show that whole rows are gone, as the baseline's go with them.
    std::size_t first_to_cut(const std::string& text) const {
        return format.write_both != nullptr ? text.rfind('\n', text.size() - 2) + 2 : 0;
    }

    ExitCode code_for(const std::string& text) {
        const GateOptions options;
        try {
            const Result after = read_result_text(text, "candidate");
            why = "read as " + after.context.source;
            if (format.write_both != nullptr) {
                return exit_code(compare_variants(after, options).outcome, options);
            }
            const Result before = read_result_text(format.write(baseline), "baseline");
            return exit_code(compare(before, after, options).outcome, options);
        } catch (const Error& error) {
            why = error.what();
            return error.code();
        }
    }

    std::string why;
};

TEST_P(DamagedCandidate, PassesWhileItIsWhole) {
    expect_code(true, [] {});
}

TEST_P(DamagedCandidate, NeverPassesWhenSlowerOrGone) {
    expect_code(false, [&] { slow_down(); });
    expect_code(false, [&] { candidate.benchmarks.pop_back(); });
    if (format.units) {
        expect_code(false, [&] { candidate.in_seconds = true; });
    }
}

TEST_P(DamagedCandidate, NeverPassesOnFailedOrImpossibleRuns) {
    expect_code(false, [&] { change_most_runs([](WrittenRun& run) { run.milliseconds = 0; }); });
    expect_code(false, [&] { change_most_runs([](WrittenRun& run) { run.milliseconds *= -1; }); });
    if (format.failures) {
        expect_code(false, [&] { change_most_runs([](WrittenRun& run) { run.failed = true; }); });
    }
}

TEST_P(DamagedCandidate, NeverHidesASlowdownBehindLostRunsOrAnOutlier) {
    expect_code(
        false, [&] { slow_down(); }, true);
    if (!format.many_runs) {
        return;
    }
    expect_code(false, [&] {
        slow_down();
        runs().resize(1 + random() % runs().size());
    });
    for (const double beyond_even : {1.0, 3.0, 100.0}) {
        expect_code(false, [&] {
            const double excess = (slow_down() - 1) * static_cast<double>(runs().size());
            baseline.benchmarks.back().runs.front().milliseconds *= 1 + beyond_even * excess;
        });
    }
    for (const double outlier : {0.001, 50.0}) {
        expect_code(false, [&] {
            slow_down();
            runs().back().milliseconds *= outlier;
        });
    }
}

INSTANTIATE_TEST_SUITE_P(Formats, DamagedCandidate, testing::ValuesIn(input_format_names()), [](const auto& format) {
    std::string name = format.param;
    std::erase(name, '-');
    return name;
});

} // namespace
} // namespace pmubench::test
