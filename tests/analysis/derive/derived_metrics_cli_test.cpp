// Derived metrics as users meet them: in comparisons, gates and imported files.
#include "analysis/derive/derive.h"
#include "analysis/model/ratios.h"
#include "analysis/verdict/compare.h"
#include "tests/support/support.h"

#include <fmt/core.h>

namespace pmubench::test {
namespace {

class DerivedMetrics : public testing::Test {
  protected:
    // One benchmark whose five runs are alike.
    void save(const std::string& name, const std::map<std::string, double>& counts,
              const std::vector<std::string>& formulas = {}) const {
        Result result = result_of({series_of("b", {{"wall-time", std::vector<double>(5, 1)}})});
        for (const auto& count : counts) {
            for (int run = 0; run < 5; ++run) {
                result.series[0].column(count.first).add(Reading::of(count.second));
            }
        }
        for (const std::string& formula : formulas) {
            result.metrics[parse_definition(formula).name] = parse_definition(formula).info;
        }
        sandbox.save(name, result);
    }

    Finished compare(const std::string& options) const {
        return sandbox.shell("pmubench compare old.json new.json --format json " + options);
    }

    Sandbox sandbox;
};

TEST_F(DerivedMetrics, AFormulaGivenToCompareCanBeGatedInEitherDirection) {
    save("old.json", {{"items", 100}});
    save("new.json", {{"items", 50}});
    EXPECT_EQ(compare("--define rate:higher=items/wall-time --gate rate").status, 1);
    EXPECT_EQ(compare("--define rate=items/wall-time --gate rate").status, 0);
    EXPECT_EQ(compare("--define rate=itmes/wall-time").status, 2);
}

TEST_F(DerivedMetrics, AMistakeInAFileNamesItsLine) {
    for (const char* mistake : {"x = 'wall-time /'", "x = 'wal-time'", "x = 'x'", "wall-time = 'cpu-time'"}) {
        sandbox.write("s.toml", std::string("[[benchmark]]\nname = 'a'\ncommand = 'true'\n[metrics]\n") + mistake);
        sandbox.write("r.csv", "benchmark,metric,value\na,wall-time,1\na,cpu-time,1\n");
        for (const char* command : {"pmubench run --suite s.toml", "pmubench compare r.csv r.csv --config s.toml"}) {
            const Finished finished = sandbox.shell(command);
            EXPECT_EQ(finished.status, 2);
            EXPECT_TRUE(contains(finished.err, "s.toml:5: ")) << mistake << ": " << finished.err;
        }
    }
}

TEST_F(DerivedMetrics, EqualTopdownSharesDoNotHideDoubledSlots) {
    const std::vector<std::string> formulas{"total-slots:count=4*cycles", "topdown-retiring-slots:count=uops-retired",
                                            "topdown-retiring:share:higher=topdown-retiring-slots/total-slots"};
    save("old.json", {{"cycles", 1e6}, {"uops-retired", 1e6}}, formulas);
    save("new.json", {{"cycles", 2e6}, {"uops-retired", 2e6}}, formulas);
    const Json report = compare("").json();
    EXPECT_EQ(report.row("topdown-retiring")["verdict"].text(), "unchanged");
    EXPECT_EQ(report.row("topdown-retiring-slots")["verdict"].text(), "regressed");
    EXPECT_EQ(report.row("total-slots")["ratio"].number(), 2);
}

TEST_F(DerivedMetrics, AMismeasuredShareIsNotGated) {
    save("old.json", {{"cache-misses", 50e6}, {"cache-references", 100e6}});
    save("new.json", {{"cache-misses", 120e6}, {"cache-references", 100e6}});
    const Finished finished = compare("--gate cache-miss-rate");
    EXPECT_NE(finished.status, 1);
    EXPECT_EQ(finished.json().row("cache-miss-rate")["candidate"].number(), 1.2);
    EXPECT_EQ(finished.json().count_notes("mismeasured"), 1U);
}

TEST_F(DerivedMetrics, DynamoriosCountersGiveEveryOverheadRatio) {
    const std::string titles =
        "Cycles\tInst._Retired\tdata_mem_refs\tDCU_misses\tInst._Fetches\tIFU_misses\tITLB_misses\t"
        "cycles_inst_fetch_stalled\tcycles_inst_fetch_decode_stalled\tbranches_retired\tbranches_taken_retired\t"
        "branches_taken_mispredicted_retired\tBTB_misses\tBogus_branches\tmisc_resource_stalls\tBACLEAR_asserted\t"
        "DCU_lines_allocated\tL2_lines_allocated\tprefetch_NTA_dispatched\tprefetch_NTA_miss_all_caches";
    std::string row = "./native/a/1  1 / 2  3  4 / 5  6 / 7  1.0";
    for (int count = 20; count > 0; --count) {
        row += fmt::format("\t{}", count);
    }
    sandbox.write("Summary", "Path  Traces / Frags  Heap  BB Used/Cap  Trace U/Cap  Minutes\n" + titles +
                                 "\n----\n----\n" + row + '\n');
    const Json report = sandbox.pmubench({"report", "Summary", "--format", "json"}).json();
    for (const StandardRatio& ratio : standard_ratios()) {
        EXPECT_TRUE(ratio.automatic || report.has_row(ratio.name)) << ratio.name;
    }
    EXPECT_DOUBLE_EQ(report.row("l2-miss-rate")["mean"].number(), 3.0 / (18 + 16));
    EXPECT_DOUBLE_EQ(report.row("l1d-miss-latency")["mean"].number(), 17.0 / 4);
}

} // namespace
} // namespace pmubench::test
