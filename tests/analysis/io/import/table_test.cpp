#include "tests/analysis/io/reading.h"

namespace pmubench::test {
namespace {

TEST(PlainTable, RepeatedRowsAreRunsAndOtherColumnsLabels) {
    const Result result = read_sample("Run,Benchmark,Size,METRIC,Value,Unit,Better\n"
                                      "1,sort,10,latency,100,ms,\n2,sort,10,latency,0.3,s,\n"
                                      "1,sort,20,rate,5,items/s,Higher\n");
    EXPECT_EQ(imported(result, "sort size=10", "latency").values(), (Runs{0.1, 0.3}));
    EXPECT_EQ(result.info("latency"),
              (MetricInfo{.unit = "seconds", .gated = true, .drifts = true, .never_zero = true}));
    EXPECT_EQ(result.info("rate"), (MetricInfo{.unit = "items/s", .better = Better::higher, .drifts = true}));
}

TEST(PlainTable, SpreadsheetFormsGiveTheCleanResult) {
    const Result clean = read_sample("benchmark,metric,value\na,m,1.234\na,m,2000.5\n");
    for (const char* text : {
             "Nightly;;\n;;\nBenchmark;Metric;Value;\na;m;1,234;\n;;;\na;m;2.000,5;\n",
             "sep=\t\nbenchmark\tmetric\tvalue\na\tm\t1,234\na\tm\t2 000,5\n",
             "\"benchmark\", \"metric\", \"value\"\n\"a\", m, 1.234\na, m, \"2,000.5\"\n",
             "benchmark,metric,value\na,m,1.234E+00\n# second day\nbenchmark,metric,value\na,m,2000.5\n",
         }) {
        EXPECT_TRUE(read_sample(text) == clean) << text;
    }
}

TEST(PlainTable, SaysWhenANumberHasTwoMeanings) {
    const Result semicolons = read_sample("benchmark;metric;value\na;m;1,234\n");
    EXPECT_EQ(imported_mean(semicolons, "a", "m"), 1.234);
    EXPECT_TRUE(contains(semicolons.notes.at(0).message, "in:2: '1,234' is ambiguous"));
    const Result commas = read_sample("benchmark,metric,value\na,m,\"1,234\"\n");
    EXPECT_EQ(imported_mean(commas, "a", "m"), 1234);
    EXPECT_EQ(note_codes_of(commas), Words{"ambiguous-number"});
    EXPECT_TRUE(contains(reading_error("benchmark;metric;value\na;m;1,234\na;m;1.5\na;m;1,5\n"), "in:2: '1,234'"));
}

TEST(PlainTable, NeverGuessesAMarkWithoutACustom) {
    for (const char* text : {"benchmark\tmetric\tvalue\na\tm\t1,234\n", "benchmark|metric|value\na|m|1,234\n",
                             "benchmark;metric;value\na;m;1.234\n"}) {
        EXPECT_TRUE(contains(reading_error(text), "234' is ambiguous"));
    }
}

TEST(PlainTable, ABenchmarkMayStartLikeAComment) {
    const Result result = read_sample("benchmark,metric,value,size\n#1,m,5,\n# a remark,,,\n# one, too\n");
    EXPECT_EQ(result.series.size(), 1U);
    EXPECT_EQ(imported_mean(result, "#1", "m"), 5);
}

TEST(PlainTable, AFailureCountsBesideAColumnOfFunctions) {
    const Sandbox sandbox;
    sandbox.write("old.csv", "benchmark,function,metric,value\na,f,wall-time,1\na,f,exec-status,pass\n");
    sandbox.write("new.csv", "benchmark,function,metric,value\na,f,wall-time,1\na,f,exec-status,fail\n");
    EXPECT_EQ(sandbox.pmubench({"compare", "old.csv", "new.csv"}).status, 1);
}

TEST(PlainTable, EachLabelHasOneColumn) {
    EXPECT_EQ(imported_mean(read_sample("benchmark,metric,value,LABEL:N,n\na,m,1,2,3\n"), "a N=2 n=3", "m"), 1);
    EXPECT_EQ(reading_error("benchmark,metric,value,label:n,N\n"), "in:1: two columns are the label 'n'");
}

TEST(PlainTable, MissingValuesAreNeverZero) {
    const Result result =
        read_sample("benchmark,metric,value\na,m,\na,m,#DIV/0!\na,m,not-permitted\na,m,4\na,ok,XFAIL\n");
    const Column& column = imported(result, "a", "m");
    EXPECT_EQ(column[0].missing, Missing::not_counted);
    EXPECT_EQ(column[1].missing, Missing::undefined);
    EXPECT_EQ(column[2].missing, Missing::not_permitted);
    EXPECT_EQ(column.values(), Runs{4});
    EXPECT_EQ(imported(result, "a", "ok")[0].state(), State::xfail);
    EXPECT_EQ(result.info("ok").unit, "state");
}

TEST(PlainTable, ADamagedRowNamesItsLine) {
    const std::vector<std::pair<std::string, std::string>> cases = {
        {"a,m,12x,s\n", "in:3: the value '12x' is not a number"},
        {"a,m\n", "in:3: the row has 2 cells, but the header has 4"},
        {"a\na,m,1,s\n", "in:3: the row has 1 cells"},
        {"a,m,1,5,s\n", "a decimal comma"},
        {"a,wall-time,-1,s\n", "in:3: the time '-1' is negative"},
        {"caf\xe9,m,1,s\n", "is not UTF-8 text"},
        {",m,1,s\n", "in:3: the row has no benchmark"},
        {"a,m,1,bytes\n", "in:3: the unit of 'm' is 'bytes' here, but 'seconds'"},
        {"\"a,m,1,s\n", "in:3: a quote is opened and never closed"}};
    for (const auto& [row, message] : cases) {
        EXPECT_TRUE(contains(reading_error("benchmark,metric,value,unit\na,m,1,s\n" + row), message));
    }
    EXPECT_TRUE(contains(reading_error("benchmark,metric,value,time\na,m,1,01/02/2026\n"), "in:2: the date"));
    EXPECT_EQ(note_codes_of(read_sample("benchmark,metric,value\na,m,1\nthe end\n")), Words{"text-ignored"});
}

TEST(PlainTable, EachMachineCommitAndTimeIsOneResult) {
    const Sandbox sandbox;
    const auto results = read_results(sandbox.write("t.csv", "benchmark,metric,value,machine,commit,time\n"
                                                             "a,m,1,x,c1,2026-03-14\na,m,5,x,c2,2026-03-15\n"
                                                             "a,m,2,x,c1,14.03.2026\na,m,9,y,c1,2026-03-14\n"));
    ASSERT_EQ(results.size(), 3U);
    EXPECT_EQ(imported(results[0], "a", "m").values(), (Runs{1, 2}));
    EXPECT_EQ(results[0].context.time, 1'773'446'400);
    EXPECT_EQ(results[1].context.commit, "c2");
    EXPECT_EQ(results[2].context.machine, "y");
}

TEST(PlainTable, ReadsBackWhatPerRunWrites) {
    Series series = series_of("=SUM(1), \"x\"\ny", {{"wall-time", {0.125, 1.234}}, {"delta", {-1.5e-9, 1e21}}},
                              {{"N", "-3"}, {"n", "'+1"}, {"time", "@home"}});
    series.column("cycles").add(Reading::absent(Missing::unsupported));
    series.column("exec-status").add(Reading::of(State::pass));
    Result result = result_of({series});
    result.context = {.machine = "m", .commit = "c", .time = 1'773'446'400};
    const Sandbox sandbox;
    const Result back =
        read_sample(sandbox.pmubench({"report", sandbox.save("r.json", result), "--per-run", "--format", "csv"}).out);
    ASSERT_EQ(back.series.size(), 1U);
    EXPECT_EQ(back.series[0].key, series.key);
    for (const Column& column : series.columns) {
        EXPECT_TRUE(imported(back, series.key.title(), column.metric) == column) << column.metric;
        EXPECT_EQ(back.info(column.metric), result.info(column.metric));
    }
    EXPECT_EQ(back.context.time, result.context.time);
}

} // namespace
} // namespace pmubench::test
