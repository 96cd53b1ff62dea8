#include "analysis/base/file.h"
#include "analysis/io/result_file.h"
#include "analysis/model/functions.h"
#include "tests/support/support.h"

#include <rapidcheck.h>

namespace pmubench::test {
namespace {

std::string saved_text(const Result& result, bool one_line = false) {
    std::ostringstream out;
    write_result(out, result, one_line);
    return out.str();
}

std::string loading_error(const std::string& text) {
    return error_of([&] { parse_result(text, "f.json"); });
}

std::string any_name() {
    const std::vector<std::string> pieces{"a", "b c", "\"", "\\", "\n", "\x01", "漢", "</script>"};
    return *rc::gen::elementOf(pieces) + *rc::gen::elementOf(pieces);
}

Reading any_reading() {
    const auto time = rc::gen::inRange<std::uint64_t>(0, std::uint64_t{1} << 62);
    switch (*rc::gen::inRange(0, 3)) {
    case 0: return Reading::of(*rc::gen::arbitrary<double>());
    case 1: return Reading::counted(static_cast<double>(*time), *time + 1, *time);
    default: return Reading::absent(*rc::gen::element(Missing::unsupported, Missing::not_permitted, Missing::failed));
    }
}

Result any_result() {
    Result result{.context = {.machine = any_name(), .commit = any_name(), .time = *rc::gen::inRange(0, 2'000'000'000)},
                  .design = {Design::Kind::paired, {any_name(), "new"}, {{"seed", any_name()}}},
                  .metrics = {{"score", {.unit = any_name(), .better = Better::higher, .exact = true}}},
                  .thresholds = {{any_name(), any_name(), Level::symbol, 0.03}},
                  .notes = {{NoteCode::stored("code"), any_name(), any_name(), "", true}}};
    for (int count = *rc::gen::inRange(0, 4); count > 0; --count) {
        Series series{.key = {any_name(), {{any_name(), any_name()}}},
                      .details = {{"node", any_name()}},
                      .order = {3, 1},
                      .rotation = 2,
                      .failures = {{1, any_name(), any_name()}}};
        for (int runs = *rc::gen::inRange(0, 6); runs > 0; --runs) {
            series.column("score").add(any_reading());
            series.column(metrics::exec_status).add(Reading::of(*rc::gen::element(State::pass, State::xfail)));
        }
        series.column("imported").reported = Reported{.mean = *rc::gen::arbitrary<double>(), .n = 3, .stddev = 0.1};
        series.column("imported").sample_weight = 0.25;
        result.series.push_back(series);
    }
    return result;
}

TEST(ResultFile, AnyResultSurvivesSavingAndLoading) {
    EXPECT_TRUE(rc::check([] {
        const Result result = any_result();
        RC_ASSERT(parse_result(saved_text(result, *rc::gen::arbitrary<bool>()), "f.json") == result);
    }));
}

Result version_one_result() {
    return parse_result(read_file(source_path("tests/fixtures/results/version-1.json")), "version-1.json");
}

TEST(ResultFile, VersionOneKeepsItsDescriptions) {
    const Result result = version_one_result();
    const Labels details{{"fingerprint", "3a6140f3f48577a0"}, {"regions", "true"}, {"shard", "1/2"}};
    EXPECT_EQ(result.context,
              (Context{"lab", "AMD EPYC", "7.3.0", "lab-1", "kernel", "0a1b2c3", 1798208254, "table", details}));
    EXPECT_EQ(result.design.kind, Design::Kind::paired);
    EXPECT_EQ(result.design.variants, (std::vector<std::string>{"old", "new"}));
    EXPECT_EQ(value_of(result.design.settings, "threshold:wall-time"), "0.1");
    EXPECT_EQ(result.info("faults-per-second").formula, "page-faults / wall-time");
    EXPECT_EQ(result.info("hit-rate"), (MetricInfo{.unit = "ratio", .better = Better::higher, .share = true}));
    EXPECT_EQ(result.info("threads"), (MetricInfo{.better = Better::neither, .exact = true}));
    EXPECT_EQ(result.info("wall-time"),
              (MetricInfo{.unit = "seconds", .gated = true, .drifts = true, .never_zero = true}));
    EXPECT_EQ(result.thresholds, (std::vector<ThresholdRule>{{"page-faults", "pa*", Level::any, 0.03},
                                                             {"", "", Level::exe, 0.02},
                                                             {"cycles", "", Level::symbol, 0.15}}));
    EXPECT_EQ(result.notes.at(0).metric, "cycles");
    EXPECT_EQ(result.notes.at(1),
              (Note{NoteCode::stored("multiplexed"), "the events outnumber the counters", "mix", "", true}));
}

TEST(ResultFile, VersionOneKeepsItsRuns) {
    const Result result = version_one_result();
    ASSERT_EQ(FlatSeries(result).size(), 10U);
    const Series& pages = result.series[0];
    EXPECT_EQ(pages.key.title(), "pages count=1000 variant=old");
    EXPECT_EQ(pages.order, (std::vector<std::uint64_t>{1, 3, 4}));
    EXPECT_EQ(pages.columns.size(), 10U);
    EXPECT_EQ((*pages.find("page-faults"))[1], Reading::counted(1053, 3349697, 3349697));
    EXPECT_EQ((*pages.find("cycles"))[2].missing, Missing::unsupported);
    EXPECT_EQ(result.series[3].failures.at(0), (Failure{0, "the warm-up run exited with status 43", "no input"}));

    const Series& mix = result.series[4];
    EXPECT_EQ(mix.rotation, 3U);
    EXPECT_EQ(mix.find("cycles")->values(), (std::vector<double>{1000, 1000}));
    EXPECT_EQ((*mix.find("instructions"))[0].missing, Missing::not_permitted);
    EXPECT_EQ((*mix.find("threads"))[2].missing, Missing::undefined);
    EXPECT_EQ(*mix.find("hit-rate")->reported, (Reported{0.5, 5, 0.1, 0.45, 0.4, 0.65, 0.75, 0.04}));
    EXPECT_EQ(mix.profile.functions.at(0).hash, "00112233aabbccdd");
    EXPECT_EQ(mix.profile.functions.at(0).runs.columns.at(0).sample_weight, 50);
    EXPECT_EQ(result.series[5].columns.at(0)[0].state(), State::xfail);
    EXPECT_EQ(Sandbox().pmubench({"compare", source_path("tests/fixtures/results/version-1.json")}).status, 1);
}

TEST(ResultFile, UnknownFieldsArePassedOverAtAnyDepth) {
    const std::string deep = std::string(100'000, '[') + std::string(100'000, ']');
    const std::string start = R"({"format": "pmubench-result", "version": 1, "series": [{"benchmark": "a", )";
    const std::string column = R"("columns": [{"metric": "x", "raw": [1])";
    EXPECT_EQ(parse_result(start + R"("new": )" + deep + ", " + column + R"(, "newer": {}}]}], "newest": 1})", "f"),
              parse_result(start + column + "}]}]}", "f"));
}

TEST(ResultFile, AMetricsNameSuppliesWhatItsDescriptionLeavesOut) {
    const Result result = parse_result(
        R"({"format": "pmubench-result", "version": 1, "metrics": {"wall-time": {"exact": true}}, "series": []})", "f");
    EXPECT_EQ(result.info("wall-time"),
              (MetricInfo{.unit = "seconds", .gated = true, .exact = true, .drifts = true, .never_zero = true}));
}

TEST(ResultFile, RefusesWhatContradictsItself) {
    const std::string start = R"({"format": "pmubench-result", "version": 1, "series": [{"columns": [)";
    for (const auto& [rest, cause] : std::vector<std::pair<std::string, std::string>>{
             {R"({"metric": "wall-time", "raw": [1, "pass"]}]}]})", "'wall-time' is no state"},
             {R"({"metric": "x", "raw": [1]}, {"metric": "x", "raw": [2]}]}]})", "two columns of 'x'"},
             {R"({"metric": "x", "raw": [1], "reported": {"mean": 2}}]}]})", "not both"},
             {R"({"metric": "x", "raw": [1]}]}], "metrics": {"x": {"formula": "2"}}})", "has a formula"},
             {R"({"metric": "exec-status", "raw": [7]}]}], "metrics": {"exec-status": {"unit": "count"}}})",
              "is a state"},
             {R"(], "rotation": 9223372036854775808}]})", "no rotation has so many runs"},
             {R"(]}], "thresholds": [{"metric": "x"}]})", "needs a change"}}) {
        EXPECT_TRUE(contains(loading_error(start + rest), cause));
    }
}

TEST(ResultFile, EveryTruncationIsAnErrorThatNamesTheFile) {
    const std::string whole = saved_text(result_of({series_of("a", {{"x", {1, 2.5}}})}));
    for (std::size_t length = 1; length + 1 < whole.size(); ++length) {
        const std::string message = loading_error(whole.substr(0, length));
        EXPECT_TRUE(message.starts_with("f.json:")) << message;
        EXPECT_TRUE(contains(message, "truncated")) << length;
    }
}

TEST(ResultFile, RefusesNewerAndForeignFiles) {
    EXPECT_TRUE(contains(loading_error(R"({"format": "pmubench-result", "version": 2, "series": {}})"),
                         "has version 2, and this pmubench reads up to version 1"));
    EXPECT_TRUE(contains(loading_error(R"({"name": "left-pad"})"), "no pmubench result"));
    EXPECT_TRUE(loading_error(" ").starts_with("f.json:1: bad JSON"));
}

TEST(ResultFile, NamesTheLineOfABadValue) {
    const std::string start = "{\"format\": \"pmubench-result\", \"version\": 1,\n\"series\": [{\"columns\": [\n";
    EXPECT_EQ(loading_error(start + R"({"metric": "x", "raw": [1, "many"]}]}]})"),
              "f.json:3: 'many' has no meaning here");
    EXPECT_EQ(loading_error(start + R"({"metric": "x", "raw": [1, null]}]}]})"), "f.json:3: expected a number");
    EXPECT_TRUE(contains(loading_error(start + R"({"metric": "x", "raw": [1], "enabled_ns": [1, 2]}]}]})"),
                         "one entry for each run"));
    EXPECT_TRUE(contains(loading_error(start + R"({"metric": "exec-status", "raw": [7]}]}]})"), "is a state"));
}

TEST(ResultFile, TwoDocumentsInOneFileAreAnError) {
    const std::string one = saved_text(result_of({series_of("a", {{"x", {1}}})}), true);
    EXPECT_EQ(loading_error(one + one), "f.json:2: there is more text after the end of the JSON document");
}

} // namespace
} // namespace pmubench::test
