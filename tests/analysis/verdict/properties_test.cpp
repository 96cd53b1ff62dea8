// What must hold of every comparison, whichever rule judges its rows.
#include "analysis/model/functions.h"
#include "tests/analysis/verdict/verdict_support.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

namespace pmubench::test {
namespace {

using SideSeries = std::vector<Series>;

// Sides with any number of runs and any noise: zeros, constants, rare spikes, failures and functions included.
class VerdictProperties : public testing::Test {
  protected:
    static constexpr int trials = 150;

    template <class Value, std::size_t count> Value one_of(const std::array<Value, count>& values) {
        return values.at(random() % count);
    }
    std::size_t some_runs() { return one_of(std::array<std::size_t, 8>{1, 1, 2, 3, 6, 12, 25, 60}); }

    Column some_column(const char* metric, std::size_t runs) {
        const double level = one_of(std::array{0.0, 1000.0, 1000.0, 1000.0, 1030.0, 1300.0, 3000.0});
        const double noise = one_of(std::array{0.0, 0.01, 0.01, 0.3});
        const double spike = one_of(std::array{1.0, 1.0, 2.0, 10.0});
        Column column(metric);
        for (std::size_t run = 0; run < runs; ++run) {
            const double usual = level * (1 + noise * static_cast<double>(random() % 100) / 100);
            column.add(Reading::of(random() % 5 == 0 ? usual * spike : usual));
        }
        return column;
    }

    SideSeries some_side(std::size_t runs) {
        SideSeries side{series_of("a", {}), series_of("b", {})};
        for (const char* metric : {"wall-time", "page-faults", "ipc", "size"}) {
            side[0].columns.push_back(some_column(metric, runs));
        }
        const State state = one_of(std::array{State::pass, State::pass, State::fail, State::xfail});
        side[1].column("exec-status").add(Reading::of(state));
        side[1].column("wall-time").add(state == State::pass ? Reading::of(1.0) : Reading::absent(Missing::failed));
        for (const char* function : {"f", "g"}) {
            if (random() % 8 != 0) {
                side.push_back(series_of("a", {}, {{labels::function, function}}));
                side.back().columns.push_back(some_column("cpu-time", runs));
                side.back().columns.back().sample_weight = 0.1;
            }
        }
        return side;
    }

    static Result interleaved(const SideSeries& baseline, const SideSeries& candidate, Design::Kind kind) {
        Result result{.design = {kind, {"baseline", "candidate"}}};
        for (const SideSeries* side : {&baseline, &candidate}) {
            for (const Series& series : *side) {
                result.series.push_back(series);
                result.series.back().key.labels[labels::variant] = side == &baseline ? "baseline" : "candidate";
            }
        }
        nest_functions(result);
        return result;
    }

    Result some_wrapped() {
        const std::size_t runs = some_runs();
        const SideSeries native = some_side(runs);
        return interleaved(native, some_side(runs), Design::Kind::overhead);
    }

    static std::map<std::string, const ComparisonRow*> rows_by_name(const Judged& judged) {
        std::map<std::string, const ComparisonRow*> rows;
        for (const ComparisonRow& row : judged.comparison.rows) {
            SeriesKey key = *row.key;
            key.labels.erase(labels::variant);
            rows[key.title() + ' ' + row.metric] = &row;
        }
        return rows;
    }

    static Verdict mirror_of(Verdict verdict) {
        switch (verdict) {
        case Verdict::regressed: return Verdict::improved;
        case Verdict::improved: return Verdict::regressed;
        case Verdict::added: return Verdict::removed;
        case Verdict::removed: return Verdict::added;
        default: return verdict;
        }
    }

    // The mean and the typical run disagree, which passes in neither order.
    static bool is_two_minded(const ComparisonRow& row) { return row.remark.starts_with("the mean changed by"); }

    void expect_mirrored(const Judged& forth, const Judged& back) {
        const auto swapped = rows_by_name(back);
        ASSERT_EQ(forth.comparison.rows.size(), swapped.size());
        for (const auto& [name, row] : rows_by_name(forth)) {
            const ComparisonRow& other = *swapped.at(name);
            if (is_two_minded(*row) || is_two_minded(other)) {
                ASSERT_TRUE(row->verdict == Verdict::regressed || row->verdict == Verdict::inconclusive) << name;
                ASSERT_TRUE(other.verdict == Verdict::regressed || other.verdict == Verdict::inconclusive) << name;
                continue;
            }
            ASSERT_EQ(name_of(other.verdict), name_of(mirror_of(row->verdict))) << name;
            ASSERT_EQ(other.basis, row->basis) << name;
            ASSERT_NEAR(row->ratio.value_or(1) * other.ratio.value_or(1), 1, 1e-9) << name;
            if (row->high && other.high) { // an endless interval has none
                ASSERT_NEAR(row->low.value_or(0) * *other.high, 1, 1e-9) << name;
            }
            if (row->verdict == Verdict::regressed) {
                regressed.insert(fmt::format("{}{}", row->key->is_function() ? "function " : "", name_of(row->basis)));
            }
        }
    }

    static void expect_no_change(const Judged& judged) {
        ASSERT_NE(judged.outcome(), Outcome::regressed);
        for (const auto& [name, row] : rows_by_name(judged)) {
            ASSERT_TRUE(row->verdict == Verdict::unchanged || row->verdict == Verdict::inconclusive) << name;
        }
    }

    std::mt19937 random{1};
    std::set<std::string> regressed; // the kinds of row that the trials have put to the test
};

TEST_F(VerdictProperties, SwappingTwoResultsMirrorsEveryVerdict) {
    for (int trial = 0; trial < trials; ++trial) {
        const Result a = result_of(some_side(some_runs()));
        const Result b = result_of(some_side(some_runs()));
        ASSERT_NO_FATAL_FAILURE(expect_mirrored(judge(a, b), judge(b, a))) << "trial " << trial;
    }
    EXPECT_EQ(regressed,
              (std::set<std::string>{"exact", "function separate", "function single", "separate", "single", "status"}));
}

TEST_F(VerdictProperties, SwappingInterleavedSidesMirrorsEveryVerdict) {
    for (int trial = 0; trial < 2 * trials; ++trial) {
        const Design::Kind kind = trial % 2 == 0 ? Design::Kind::paired : Design::Kind::overhead;
        const std::size_t runs = some_runs();
        const SideSeries a = some_side(runs);
        const SideSeries b = some_side(runs);
        ASSERT_NO_FATAL_FAILURE(
            expect_mirrored(judge_sides(interleaved(a, b, kind)), judge_sides(interleaved(b, a, kind))))
            << "trial " << trial;
    }
    EXPECT_EQ(regressed,
              (std::set<std::string>{"exact", "function paired", "function single", "paired", "single", "status"}));
}

TEST_F(VerdictProperties, SwappingTwoWrappedResultsMirrorsEveryVerdict) {
    for (int trial = 0; trial < trials; ++trial) {
        const Result a = some_wrapped();
        const Result b = some_wrapped();
        ASSERT_NO_FATAL_FAILURE(expect_mirrored(judge(a, b), judge(b, a))) << "trial " << trial;
    }
    EXPECT_TRUE(regressed.contains("separate") && regressed.contains("exact") && regressed.contains("status"));
}

TEST_F(VerdictProperties, NothingDiffersFromItselfAtAnyThreshold) {
    const GateOptions options{.thresholds = {{.change = 0}}};
    for (int trial = 0; trial < trials; ++trial) {
        SCOPED_TRACE(trial);
        const SideSeries side = some_side(some_runs());
        const SideSeries twin(side.begin(), side.end());
        const Result wrapped = some_wrapped();
        ASSERT_NO_FATAL_FAILURE(expect_no_change(judge(result_of(side), result_of(twin), options)));
        ASSERT_NO_FATAL_FAILURE(expect_no_change(judge(wrapped, wrapped, options)));
        for (const Design::Kind kind : {Design::Kind::paired, Design::Kind::overhead}) {
            ASSERT_NO_FATAL_FAILURE(expect_no_change(judge_sides(interleaved(side, twin, kind), options)));
        }
    }
}

} // namespace
} // namespace pmubench::test
