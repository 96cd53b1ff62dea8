#include "tests/analysis/verdict/verdict_support.h"

namespace pmubench::test {
namespace {

class CompareCommand : public testing::Test {
  protected:
    void SetUp() override {
        box.save("old.json",
                 result_of({series_of("gone", {{"wall-time", runs_around(1)}, {"max-rss", runs_around(1e7)}})}));
        box.save("new.json",
                 result_of({series_of("also gone", {{"wall-time", runs_around(1.2)}, {"max-rss", runs_around(2e7)}})}));
        box.write("results.csv",
                  "benchmark,symbol,rel_sample,rel_size,sample_x,sample_y,size_x,size_y,num_vect_loops_x,"
                  "num_vect_loops_y,symbol_md5sum_x,symbol_md5sum_y,status_x,status_y\n"
                  "zip,zip_base.default,,,10000,11000,5000,4000,,,,,success,success\n"
                  "zip,[.] deflate,,,1525,2231,100,105,3,2,aa,bb,,\n"
                  "zip,[.] crc,,,1000,2000,100,100,,,cc,cc,,\n"
                  "zip,[.] tiny,,,10,50,100,100,,,dd,ee,,\n"
                  "chess,chess_base.default,,,500,-1,900,900,,,,,success,failed-to-run\n"
                  "sort,sort_base.default,107,100,,,,,,,,,success,success\n");
    }

    int status(std::vector<std::string> options) const {
        options.insert(options.begin(), {"compare", "old.json", "new.json"});
        return box.pmubench(std::move(options)).status;
    }

    Sandbox box;
};

TEST_F(CompareCommand, AnExportNeverReplacesResults) {
    const std::string before = box.read("new.json");
    EXPECT_EQ(status({"--export", "./new.json"}), 2);
    EXPECT_EQ(box.pmubench({"report", "new.json", "--export", "new.json"}).status, 2);
    EXPECT_EQ(box.pmubench({"run", "--baseline", "new.json", "--export", "new.json", "--", "true"}).status, 2);
    EXPECT_EQ(box.read("new.json"), before);
    EXPECT_TRUE(contains(box.pmubench({"scaling", "1=results.csv", "--export", "results.csv"}).err, "would overwrite"));
    EXPECT_TRUE(
        contains(box.pmubench({"ab", "-o", "x.json", "--export", "x.json", "true", "true"}).err, "would overwrite"));
}

TEST_F(CompareCommand, JudgesTwoFilesAlone) {
    const Finished done = box.pmubench({"compare", "old.json", "new.json", "--format", "json"});
    EXPECT_EQ(done.status, 1);
    EXPECT_NEAR(done.json().row("wall-time")["ratio"].number(), 1.2, 1e-9);
    EXPECT_EQ(done.json()["verdict"].text(), "regressed");
    EXPECT_EQ(box.pmubench({"compare", "new.json", "old.json"}).status, 0);
}

TEST_F(CompareCommand, TakesItsGateFromTheOptions) {
    EXPECT_EQ(status({"--threshold", "25%"}), 0);
    EXPECT_EQ(status({"--threshold", "wall-time=25%", "--threshold", "1%"}), 0);
    EXPECT_EQ(status({"--threshold", "25%", "--gate", "max-rss"}), 1);
    EXPECT_EQ(status({"--min-change", "wall-time=300ms"}), 0);
    EXPECT_EQ(status({"--min-change", "wall-time=0.1"}), 1);
    EXPECT_EQ(status({"--min-change", "wall-time=300 µs"}), 1);
    EXPECT_EQ(status({"--min-change", "wall-time=1MiB"}), 2);
    EXPECT_EQ(status({"--min-change", "wall-time=5%"}), 2);
    EXPECT_EQ(status({"--gate", "max-rss", "--min-change", "max-rss=11MB"}), 0);
    EXPECT_EQ(status({"--gate", "max-rss", "--min-change", "max-rss=9M"}), 1);
    EXPECT_EQ(status({"--gate", "max-rss", "--min-change", "max-rss=16MiB"}), 0);
    box.write("gate.toml", "[[threshold]]\nmetric = \"wall-time\"\nchange = \"25%\"\n");
    EXPECT_EQ(status({"--config", "gate.toml"}), 0);
    EXPECT_EQ(status({"--threshold", "5%", "--config", "gate.toml"}), 1);
}

TEST_F(CompareCommand, IncludeNeverPairsDifferentBenchmarks) {
    box.write("a.csv", "benchmark,metric,value\nsort-large,wall-time,9\nzip,wall-time,1\n");
    box.write("b.csv", "benchmark,metric,value\nsort-small,wall-time,1\nzip,wall-time,1\n");
    const Finished done = box.pmubench({"compare", "a.csv", "b.csv", "--include", "sort", "--format", "json"});
    EXPECT_EQ(done.status, 4);
    EXPECT_EQ(done.json().row("wall-time", "sort-large")["verdict"].text(), "removed");
}

TEST_F(CompareCommand, ListsAnAddedBenchmarkThatFailsOnce) {
    box.write("a.csv", "benchmark,metric,value\nzip,wall-time,1\n");
    box.write("b.csv", "benchmark,metric,value\nzip,wall-time,1\nsort,exec-status,fail\n");
    const Finished done = box.pmubench({"compare", "a.csv", "b.csv", "--allow-inconclusive"});
    EXPECT_EQ(done.status, 3);
    EXPECT_TRUE(contains(done.out, "Run failures (1)"));
    EXPECT_FALSE(contains(done.out, "Added"));
}

TEST_F(CompareCommand, RefusesBadUsage) {
    const std::vector<std::vector<std::string>> cases{
        {"--threshold", "5"},    {"--threshold", "-5%"}, {"--threshold", "nan%"},    {"--min-change", "5"},
        {"--gate", "nonsense"},  {"--include", "nope"},  {"--ratio", "a", "b"},      {"--ratio", "a"},
        {"--max-overhead", "2"}, {"third.json"},         {"--artifacts", "old.json"}};
    for (const std::vector<std::string>& options : cases) {
        EXPECT_EQ(status(options), 2) << options.front() << ' ' << options.back();
    }
    EXPECT_TRUE(contains(box.pmubench({"compare", "old.json"}).err, "old.json: holds only one side"));
}

TEST_F(CompareCommand, TakesBothPatternsOfRatioBeforeOrAfterTheFile) {
    box.write("runs.csv", "benchmark,metric,value\nnative/a,cycles,10\nrio/a,cycles,25\n");
    for (const char* words : {"runs.csv --ratio rio native", "--ratio rio native runs.csv"}) {
        const Finished done = box.shell(std::string("pmubench compare --format json ") + words);
        EXPECT_EQ(done.status, 0) << done.err;
        EXPECT_EQ(done.json().row("cycles")["ratio"].number(), 2.5);
    }
}

TEST_F(CompareCommand, WritesLinarosArtifacts) {
    EXPECT_EQ(box.pmubench({"compare", "results.csv", "--artifacts", "out"}).status, 1);
    EXPECT_EQ(box.read("out/exe.regression"), "zip slowed down by 10% from 10000 to 11000 perf samples\n"
                                              "sort slowed down by 7% in perf samples\n");
    EXPECT_EQ(box.read("out/exe.improvement"), "zip shrank in size by 20% from 5000 to 4000 bytes\n");
    EXPECT_EQ(box.read("out/symbol.regression"), "zip:deflate slowed down by 46% from 1525 to 2231 perf samples\n"
                                                 "zip:deflate fell by 33% from 3 to 2 num_vect_loops\n");
    EXPECT_EQ(box.read("out/status.regression"), "chess went from pass to fail in status\n");
    EXPECT_TRUE(contains(box.read("out/any.skipped"), "zip:crc slowed down by 100% from 1000 to 2000 perf samples "
                                                      "(skipped: its code did not change)"));
    EXPECT_TRUE(contains(box.read("out/any.skipped"), "under 1%"));
    EXPECT_EQ(box.read("out/extra-bisect-params"),
              "extra_build_params=++benchmarks zip ++benchmarks chess ++benchmarks sort\n");
    EXPECT_TRUE(box.exists("out/results.regressions"));

    EXPECT_EQ(
        box.pmubench({"compare", "results.csv", "--gate", "size", "--include", "zip", "--artifacts", "out"}).status, 0);
    for (const char* stale : {"results.regressions", "exe.regression", "symbol.regression", "any.skipped"}) {
        EXPECT_FALSE(box.exists(std::string("out/") + stale)) << stale;
    }
    EXPECT_EQ(box.read("out/extra-bisect-params"), "extra_build_params=\n");
}

TEST_F(CompareCommand, ArtifactsDoNotDependOnWhatIsShown) {
    box.pmubench({"compare", "results.csv", "--select", "num_vect_loops", "--artifacts", "out"});
    EXPECT_TRUE(contains(box.read("out/results.regressions"), "zip slowed down"));
}

TEST_F(CompareCommand, RaisesThresholdsByAVariabilityFile) {
    box.write("noise.csv",
              "Benchmark;Symbol;sample_variation_average\r\nzip;zip_base.default;4,5\r\nzip;[.] deflate;20\r\n");
    const Json report =
        box.pmubench({"compare", "results.csv", "--variability", "noise.csv", "--format", "json"}).json();
    EXPECT_DOUBLE_EQ(report.row("sample", "zip")["threshold"].number(), 0.135);
    EXPECT_EQ(report.row("sample", "zip", {{"function", "deflate"}})["verdict"].text(), "unchanged");
    EXPECT_EQ(report.row("size", "zip")["threshold"].number(), 0.01);
    box.write("noise.csv", "benchmark,symbol,sample_variation\nzip,,much\n");
    EXPECT_TRUE(contains(box.pmubench({"compare", "results.csv", "--variability", "noise.csv"}).err, "noise.csv:2"));
}

} // namespace
} // namespace pmubench::test
