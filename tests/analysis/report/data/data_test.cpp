#include "analysis/base/text.h"
#include "analysis/io/read.h"
#include "tests/analysis/report/reports.h"

#include <cmath>
#include <random>

namespace pmubench::test {
namespace {

Result through_runs_csv(const Result& result) {
    const Sandbox sandbox;
    return read_result(sandbox.write("runs.csv", render_summary(result, Format::csv, {.per_run = true})));
}

} // namespace

TEST(ReportFormats, AreKnownByNameAndByExtension) {
    EXPECT_EQ(parse_format("junit"), Format::junit);
    EXPECT_EQ(parse_format("Markdown"), Format::markdown);
    EXPECT_EQ(format_of_path("out/report.TEX"), Format::latex);
    EXPECT_EQ(format_of_path("a.json.xml"), Format::junit);
    EXPECT_TRUE(contains(error_of([] { parse_format("jsno"); }), "did you mean 'json'"));
    EXPECT_TRUE(contains(error_of([] { format_of_path("report.pdf"); }), ".html"));
}

TEST(JsonReport, ASummaryHasNullForWhatIsUnknown) {
    Result result = result_of(
        {with_state(series_of("sort", {{"wall-time", {0.1}}}, {{"size", "10"}}), "exec-status", State::xfail)});
    result.series[0].column("cycles").add(Reading::absent(Missing::unsupported));
    result.notes.push_back({NoteCode::stored("code"), "message"});
    const Json json = Json::parse(render_summary(result, Format::json));
    EXPECT_EQ(json["report"].text(), "summary");
    EXPECT_EQ(json["version"].number(), 1);
    const Json& time = json.row("wall-time", "sort", {{"size", "10"}});
    EXPECT_EQ(time["unit"].text(), "seconds");
    for (const char* field : {"mean", "median", "min", "max"}) {
        EXPECT_EQ(time[field].number(), 0.1) << field;
        EXPECT_TRUE(json.row("cycles")[field].is_null()) << field;
    }
    for (const char* field : {"stddev", "low", "high", "missing", "state"}) {
        EXPECT_TRUE(time[field].is_null()) << field;
    }
    EXPECT_EQ(json.row("cycles")["missing"].text(), "unsupported");
    EXPECT_EQ(json.row("exec-status")["state"].text(), "xfail");
    EXPECT_TRUE(json["notes"].at(0)["benchmark"].is_null());
    EXPECT_TRUE(json["notes"].at(0)["metric"].is_null());
}

TEST(JsonReport, AComparisonHasEveryFieldOfTheInterface) {
    const Result before =
        result_of({with_state(series_of("app", {{"wall-time", {1, 2, 3}}}), "exec-status", State::pass)});
    const Result after =
        result_of({with_state(series_of("app", {{"wall-time", {200, 400, 600}}}), "exec-status", State::fail)});
    const Json json = Json::parse(render_comparison(before, after, Format::json));
    EXPECT_EQ(json["report"].text(), "comparison");
    EXPECT_EQ(json["verdict"].text(), "regressed");
    EXPECT_NEAR(json["geomean"]["wall-time"].number(), 200, 1e-9);
    const Json& row = json.row("wall-time");
    const std::map<std::string, double> figures{
        {"baseline", 2}, {"candidate", 400}, {"baseline_stddev", 1}, {"candidate_stddev", 200}, {"difference", 398},
        {"ratio", 200},  {"n", 3},           {"threshold", 0.05}};
    for (const auto& figure : figures) {
        EXPECT_NEAR(row[figure.first].number(), figure.second, 1e-9) << figure.first;
    }
    EXPECT_LT(row["low"].number(), 200);
    EXPECT_GT(row["high"].number(), 200);
    EXPECT_GT(row["confidence"].number(), 0.9);
    EXPECT_TRUE(row["gated"].boolean());
    EXPECT_TRUE(row["missing"].is_null() && row["net_ratio"].is_null() && row.has("multiplex"));
    EXPECT_EQ(row["basis"].text(), "separate");
    EXPECT_EQ(json.row("exec-status")["baseline"].text(), "pass");
    EXPECT_EQ(json.row("exec-status")["candidate"].text(), "fail");
    EXPECT_EQ(json.row("exec-status")["verdict"].text(), "regressed");
}

TEST(JsonReport, ScalingAndTrendHaveTheirPoints) {
    const Scaling scaling = growing_functions();
    const Json curves = Json::parse(render(&scaling, Format::json));
    const Json& pairs = curves.row("cpu-time", "solver", {{"function", "pairs"}});
    EXPECT_EQ(pairs["exponent"].number(), 2);
    EXPECT_EQ(pairs["points"].at(1)["x"].number(), 100);
    EXPECT_TRUE(pairs["points"].at(1)["value"].is_null());

    const Trend trend = stepped_trend();
    const Json nights = Json::parse(render(&trend, Format::json));
    const Json& sort = nights.row("wall-time", "sort");
    EXPECT_EQ(sort["points"].at(1)["time"].text(), "2026-01-02T00:00:00Z");
    EXPECT_EQ(sort["changes"].at(0)["commit"].text(), "c20");
    EXPECT_EQ(sort["changes"].at(0)["previous_commit"].text(), "c19");
    EXPECT_EQ(sort["changes"].at(0)["ratio"].number(), 1.25);
}

TEST(JsonReport, HostileNamesComeBackWhole) {
    for (const std::string& text : hostile_reports(Format::json)) {
        const Json json = Json::parse(text);
        for (const std::string& name : hostile_names()) {
            EXPECT_EQ(json.row(valid_utf8(name))["benchmark"].text(), valid_utf8(name));
        }
    }
}

TEST(CsvReport, ColumnsAreFixedAndNamesAreQuoted) {
    const std::string event = "software/config=2,period=1/";
    const std::string header =
        "benchmark,labels,metric,unit,n,mean,stddev,median,min,max,low,high,multiplex,missing,state,notes\n";
    const std::string one =
        render_summary(result_of({series_of("=1+1", {{event, {0.1 + 0.2}}}, {{"a", "1"}, {"b", "\""}})}), Format::csv);
    EXPECT_TRUE(one.starts_with(header + "'=1+1,\"a=1;b=\"\"\",\"" + event + "\",count,1,0.30000000000000004,,"))
        << one;
    EXPECT_TRUE(
        render_summary(result_of({series_of("x", {{event, {1, 2, 3, 4, 5}}})}), Format::csv).starts_with(header));
}

TEST(CsvReport, ComparisonsScalingAndTrendsAreTidy) {
    const Result before = result_of({series_of("app", {{"size", {100}}})}),
                 after = result_of({series_of("app", {{"size", {50}}})});
    EXPECT_TRUE(in_order(line_with(render_comparison(before, after, Format::csv), "app"),
                         {"app,,size,bytes,100,50,,,-50,0.5,", ",true,lower,exact,improved,"}));
    const Scaling scaling = growing_functions();
    EXPECT_TRUE(contains(render(&scaling, Format::csv),
                         "solver,function=scan,cpu-time,seconds,size,1000,1,0.1,0.4,1,gap\n"
                         "solver,function=pairs,cpu-time,seconds,size,10,0.001,,,2,gap\n"));
    const Trend trend = stepped_trend();
    EXPECT_EQ(line_with(render(&trend, Format::csv), "c20"),
              "sort,,wall-time,seconds,c20,2026-01-21T00:00:00Z,2.5,1.25,regressed,");
}

TEST(CsvReport, RunsReadBackWithTheirStatesReasonsLabelsAndContext) {
    Series series = series_of("'=1+1", {{"wall-time", {1.234, 1e-9}}, {"-score", {-5, 1e300}}},
                              {{"size", "-1"}, {"N", "two\nlines"}, {"time", "@noon"}, {"label:x", "\"a\", b"}});
    series.column("wall-time").add(Reading::absent(Missing::failed));
    series.column("cycles").add(Reading::absent(Missing::not_permitted));
    for (const State state : {State::pass, State::xfail, State::fail}) {
        series.column("exec-status").add(Reading::of(state));
    }
    Result result = result_of({series, series_of("漢字", {{"max-rss", {4096}}})});
    result.metrics["-score"] = {.unit = "points", .better = Better::higher};
    result.context = {.machine = "Xeon, 2 GHz", .commit = "abc", .time = 1767225600};

    const Result back = through_runs_csv(result);
    ASSERT_EQ(back.series.size(), 2U);
    for (std::size_t i = 0; i < 2; ++i) {
        EXPECT_EQ(back.series[i].key, result.series[i].key) << back.series[i].key.title();
        EXPECT_EQ(back.series[i].columns, result.series[i].columns);
    }
    EXPECT_EQ(back.info("-score").unit, "points");
    EXPECT_EQ(back.info("-score").better, Better::higher);
    EXPECT_EQ(back.context.machine, result.context.machine);
    EXPECT_EQ(back.context.time, result.context.time);
}

TEST(CsvReport, ALabelCannotPassForTwo) {
    const Result result = result_of({series_of("x", {{"y", {1}}}, {{"a=", "1;b=\\"}})});
    EXPECT_TRUE(contains(render_summary(result, Format::csv), R"(x,"a\==1\;b=\\",y)"));
}

TEST(CsvReport, AnyValueReadsBackExactly) {
    std::mt19937 random(4);
    std::vector<double> values(500);
    for (double& value : values) {
        value = std::normal_distribution<>()(random) * std::pow(10.0, static_cast<int>(random() % 60) - 30);
    }
    EXPECT_EQ(through_runs_csv(result_of({series_of("any", {{"value", values}})})).series.at(0).columns.at(0).values(),
              values);
}

TEST(CsvReport, ASummaryWithoutRunsGivesItsMeanAndNoRunNumber) {
    Series series{{"imported"}};
    series.column("wall-time").reported = Reported{.mean = 2.5, .n = 10};
    EXPECT_EQ(last_line_of(render_summary(result_of({series}), Format::csv, {.per_run = true})),
              "imported,wall-time,,2.5,seconds,lower,,,");
}

TEST(JunitReport, HasOneCasePerGatedComparison) {
    const std::string xml = render_comparison(many_benchmarks(5), many_benchmarks(4, 2, 2), Format::junit);
    EXPECT_TRUE(contains(xml, R"(<testsuite name="pmubench" tests="5" failures="2" errors="0" time="0" skipped="1">)"));
    EXPECT_EQ(count_parts(xml, "<testcase "), 5U);
    EXPECT_TRUE(in_order(xml, {R"(classname="b2" name="wall-time")", "<failure", "from 3.000 ms to 6.000 ms (+100%)",
                               R"(classname="b4")", "<skipped"}));
}

TEST(JunitReport, ASummaryShowsEveryFailureWhateverIsSelected) {
    Result result = result_of(
        {series_of("good", {{"wall-time", {1}}}), with_state({{"unbuilt"}}, metrics::compile_status, State::fail)});
    const Summary times = summarize(result, {"wall-time"});
    EXPECT_TRUE(in_order(render(&times, Format::junit), {R"(tests="2" failures="0" errors="1")", "unbuilt", "<error"}));

    result.series.pop_back();
    result.notes.push_back({event_unavailable_code, "no counter"});
    EXPECT_TRUE(in_order(render_summary(result, Format::junit), {R"(errors="1")", R"(name="verdict")", "<error"}));
}

TEST(JunitReport, IsRefusedWhereNothingPassesOrFails) {
    const Scaling scaling = growing_functions();
    EXPECT_TRUE(contains(error_of([&] { render(&scaling, Format::junit); }), "cannot be JUnit"));
}

TEST(JunitReport, HostileNamesLeaveItWellFormed) {
    if (!is_installed("xmllint")) {
        GTEST_SKIP() << "xmllint is not installed";
    }
    const Sandbox sandbox;
    for (const std::string& xml : hostile_reports(Format::junit)) {
        const Finished check =
            sandbox.run({"xmllint", "--xpath", "string(//testcase[1]/@classname)", sandbox.write("r.xml", xml)});
        EXPECT_EQ(check.status, 0) << check.err;
        EXPECT_TRUE(check.out.starts_with(hostile_names().front())) << check.out;
    }
}

} // namespace pmubench::test
