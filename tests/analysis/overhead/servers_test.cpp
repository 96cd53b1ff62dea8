#include "tests/support/support.h"

namespace pmubench::test {
namespace {

// Valid JSON, without the blanks outside its strings.
std::string packed_json(const std::string& text) {
    Json::parse(text);
    std::string packed;
    bool in_string = false;
    for (const char c : text) {
        in_string = in_string != (c == '"' && !packed.ends_with('\\'));
        packed.append(in_string || (c != ' ' && c != '\n') ? 1 : 0, c);
    }
    return packed;
}

Result result_for_servers() {
    Result result = result_of({series_of("sort \"x\"",
                                         {{"wall-time", {1, 2, 3}},
                                          {"cpu-time", {1, 1, 1}},
                                          {"max-rss", {10, 10, 10}},
                                          {"page-faults", {5, 5, 5}},
                                          {"latency", {7, 7, 7}},
                                          {"compile-time", {4}}},
                                         {{"n", "1"}}),
                               series_of("broken", {})});
    result.series.back().column(metrics::exec_status).add(Reading::of(State::fail));
    result.context = {.machine = "lab", .commit = "1234", .time = 86400};
    return result;
}

TEST(ServerFormats, LntGetsEachRunOfTheMetricsOfItsSchema) {
    const Sandbox box;
    box.save("r.json", result_for_servers());
    EXPECT_EQ(packed_json(box.shell("pmubench report r.json --format lnt").out), packed_json(R"({
        "format_version": "2", "machine": {"name": "lab"},
        "run": {"start_time": "1970-01-02T00:00:00", "end_time": "1970-01-02T00:00:00", "llvm_project_revision": "1234"},
        "tests": [{"name": "sort \"x\" n=1", "execution_time": [1, 2, 3], "compile_time": 4, "mem_bytes": [10, 10, 10]},
                  {"name": "broken", "execution_status": 1}]})"));
    EXPECT_EQ(box.shell("pmubench report r.json --format lnt --details").json()["tests"].at(0)["page_faults"].size(),
              3);
}

TEST(ServerFormats, AFigureThatCannotBeTrustedIsNotSent) {
    const Sandbox box;
    Result result =
        result_of({series_of("whole", {{"wall-time", {1, 1}}}), series_of("fine", {{"wall-time", {2, 2}}})});
    result.notes.push_back(note_on(result.series.front().key, "harness-detected", "it calibrates itself"));
    box.save("r.json", result);
    for (const char* command : {"report r.json", "compare r.json r.json"}) {
        const Json sent = box.shell(std::string("pmubench ") + command + " --format bencher").json();
        EXPECT_EQ(sent["fine"]["latency"]["value"].number(), 2e9);
        EXPECT_EQ(sent.size(), 1);
    }
}

TEST(ServerFormats, LntGetsAThroughputAsItsScore) {
    const Sandbox box;
    box.write("jmh.json", R"([{"benchmark": "a", "primaryMetric": {"score": 5, "scoreUnit": "ops/ms"}}])");
    EXPECT_EQ(box.shell("pmubench report jmh.json --format lnt").json()["tests"].at(0)["score"].number(), 5000);
}

TEST(ServerFormats, LntReadsBackWithTheSameRuns) {
    const Sandbox box;
    box.save("r.json", result_for_servers());
    const Json back = box.shell("pmubench report r.json --format lnt | pmubench report - --format json").json();
    const Json& time = back.row("exec-time", "sort \"x\" n=1");
    EXPECT_EQ(time["n"].number(), 3);
    EXPECT_EQ(time["mean"].number(), 2);
    EXPECT_EQ(time["stddev"].number(), 1);
    EXPECT_EQ(back.row("max-rss")["mean"].number(), 10);
    EXPECT_EQ(back.row("compile-time")["mean"].number(), 4);
    EXPECT_EQ(back.row("exec-status", "broken")["state"].text(), "fail");
    EXPECT_EQ(back["context"]["machine"].text(), "lab");
    EXPECT_EQ(back["context"]["commit"].text(), "1234");
    EXPECT_EQ(back["context"]["time"].text(), "1970-01-02T00:00:00Z");
}

TEST(ServerFormats, BencherGetsNanosecondsAndTheIntervalOfTheMean) {
    const Sandbox box;
    box.save("r.json", result_for_servers());
    box.shell("pmubench report r.json --export r.bencher");
    const Json all = Json::parse(box.read("r.bencher"));
    ASSERT_EQ(all.size(), 1);
    const Json sort = all["sort \"x\" n=1"];
    EXPECT_EQ(sort["latency"]["value"].number(), 2e9);
    EXPECT_NEAR(sort["latency"]["upper_value"].number(), 4.4841e9, 1e5); // t(2) is 4.3027
    EXPECT_EQ(sort["build-time"]["value"].number(), 4);
    EXPECT_FALSE(sort["build-time"].has("lower_value"));
    EXPECT_EQ(sort["page-faults"]["value"].number(), 5);
    EXPECT_EQ(sort["latency_"]["value"].number(), 7);
}

TEST(ServerFormats, AComparisonGivesItsCandidateAndKeepsItsExitCode) {
    Result result = result_of({series_of("app", {{"wall-time", {1}}}, {{"variant", "old"}}),
                               series_of("app", {{"wall-time", {2}}}, {{"variant", "new"}})});
    result.design = {Design::Kind::paired, {"old", "new"}, {{"candidate-commit", "abc"}}};
    const Sandbox box;
    box.save("ab.json", result);
    const Finished bencher = box.shell("pmubench compare ab.json --format bencher");
    EXPECT_EQ(bencher.status, 1);
    EXPECT_EQ(bencher.json().size(), 1);
    EXPECT_EQ(bencher.json()["app"]["latency"]["value"].number(), 2e9);
    EXPECT_EQ(box.shell("pmubench compare ab.json --format lnt").json()["run"]["llvm_project_revision"].text(), "abc");
    const Finished refused = box.shell("pmubench scaling 1=ab.json 2=ab.json --format lnt");
    EXPECT_EQ(refused.status, 2);
    EXPECT_TRUE(contains(refused.err, "holds one measurement"));
}

} // namespace
} // namespace pmubench::test
