#include "analysis/base/file.h"
#include "analysis/base/text_input.h"
#include "tests/analysis/io/reading.h"

#include <filesystem>
#include <random>

namespace pmubench::test {
namespace {

// One small file of each format, named after it.
std::map<std::string, std::string> format_fixtures() {
    std::map<std::string, std::string> texts;
    for (const auto& entry : std::filesystem::directory_iterator(source_path("tests/fixtures/formats"))) {
        texts.emplace(entry.path().stem(), read_file(entry.path()));
    }
    return texts;
}

std::string with_each_newline_as(const std::string& text, const std::string& line_end) {
    std::string changed;
    for (const char c : text) {
        changed += c == '\n' ? line_end : std::string(1, c);
    }
    return changed;
}

std::string ascii_as_utf16(const std::string& text, bool little_endian) {
    std::string wide = little_endian ? "\xFF\xFE" : "\xFE\xFF";
    for (const char c : text) {
        wide += little_endian ? std::string{c, '\0'} : std::string{'\0', c};
    }
    return wide;
}

TEST(Read, RecognisesEveryFormatByContent) {
    const auto fixtures = format_fixtures();
    EXPECT_EQ(fixtures.size() + 1, input_format_names().size());
    for (const auto& [format, text] : fixtures) {
        EXPECT_EQ(read_sample(text).context.source, format);
        EXPECT_EQ(read_result_text(text, "in", {.format = format}), read_sample(text)) << format;
    }
}

TEST(Read, HowAFileWasSavedChangesNothing) {
    for (const auto& [format, text] : format_fixtures()) {
        const std::vector<std::string> variants = {with_each_newline_as(text, "\r\n"),
                                                   with_each_newline_as(text, "\r"),
                                                   with_each_newline_as(text, "  \n\n"),
                                                   "\xEF\xBB\xBF" + text,
                                                   ascii_as_utf16(with_each_newline_as(text, "\r\n"), true),
                                                   ascii_as_utf16(text, false),
                                                   text.substr(0, text.size() - 1),
                                                   "Results of Tuesday, second try\n\n```\n" + text + "```\n"};
        for (std::size_t i = 0; i < variants.size(); ++i) {
            EXPECT_TRUE(read_sample(variants[i]) == read_sample(text)) << format << ", variant " << i;
        }
    }
}

TEST(Read, EveryFormatSurvivesSavingAsAResult) {
    const Sandbox sandbox;
    for (const auto& [format, text] : format_fixtures()) {
        const Result result = read_sample(text);
        EXPECT_TRUE(read_result(sandbox.save("saved.json", result)) == result) << format;
    }
}

TEST(Read, DamageGivesAResultOrAnErrorThatNamesTheFile) {
    std::mt19937 random(3);
    const std::string bytes = "\n\t ,;.\"{}[]()<>#%/-09ax";
    for (const auto& [format, text] : format_fixtures()) {
        for (int i = 0; i < 60; ++i) {
            std::string damaged = i % 4 == 0 ? text.substr(0, 1 + random() % text.size()) : text;
            damaged[random() % damaged.size()] = bytes[random() % bytes.size()];
            damaged.erase(random() % damaged.size(), random() % 6);
            const std::string error = reading_error(damaged);
            EXPECT_TRUE(error == "no error" || error.starts_with("in:")) << format << ": " << error;
        }
    }
}

TEST(Read, FindsResultsAfterLongForeignTextAndCountsItsLines) {
    std::string text;
    for (int i = 0; i < 3000; ++i) {
        text += std::string(199, 'x') + '\n';
    }
    text += std::string(400'000, 'y') + "\nbenchmark,metric,value\na,m,2\n";
    EXPECT_EQ(imported_mean(read_sample(text), "a", "m"), 2);
    EXPECT_TRUE(contains(reading_error(text + "a,m,two\n"), "in:3004: 'two'"));
}

TEST(Read, LineEndsAndCharactersMayStraddleBlocks) {
    for (std::size_t length = 65'533; length < 65'538; ++length) {
        TextInput input(std::string(length, 'a') + "\r\nb", "in");
        std::string_view line;
        ASSERT_TRUE(input.next_line(line) && input.next_line(line));
        EXPECT_EQ(line, "b");
    }
    TextInput input(ascii_as_utf16(std::string(32'766, 'a'), true) + std::string("\x3D\xD8\x00\xDE", 4), "in");
    EXPECT_EQ(input.rest(), std::string(32'766, 'a') + "\U0001F600");
}

TEST(Read, RefusesAnEndlessLine) {
    EXPECT_TRUE(
        contains(reading_error("benchmark,metric,value\n" + std::string(17 << 20, 'x')), "in:2: the line is longer"));
}

TEST(Read, StopsLookingAfterMuchForeignText) {
    EXPECT_TRUE(contains(error_of([] { read_result("/dev/zero"); }), "in the first 16 MiB"));
    EXPECT_TRUE(contains(reading_error(std::string(600'000, '\n').insert(0, "y")), "or 250000 lines"));
}

TEST(Read, ASeriesThatAResultListsTwiceIsPooled) {
    const Sandbox sandbox;
    const Result twice = result_of({series_of("a", {{"x", {1}}}), series_of("a", {{"x", {9}}})});
    EXPECT_EQ(imported(read_result(sandbox.save("twice.json", twice)), "a", "x").values(), (Runs{1, 9}));
}

TEST(Read, AMeasuredMetricOutlastsAnotherFilesFormulaInEitherOrder) {
    const Sandbox sandbox;
    Result derived = result_of({series_of("a", {{"x", {1}}})});
    derived.metrics["y"].formula = "2 * x";
    sandbox.save("derived.json", derived);
    sandbox.write("measured.csv", "benchmark,metric,value\nb,y,7\n");
    for (const Words& files : {Words{"derived.json", "measured.csv"}, Words{"measured.csv", "derived.json"}}) {
        ASSERT_EQ(sandbox.pmubench({"report", files[0], files[1], "-o", "all.json"}).status, 0);
        EXPECT_EQ(imported_mean(read_result(sandbox.path("all.json")), "b", "y"), 7);
    }
}

TEST(Read, AnotherToolsParameterIsNoLabelOfOurs) {
    EXPECT_EQ(read_sample(R"({"results": [{"command": "a", "mean": 1, "parameters": {"function": "f", "n": "1"}}]})")
                  .series.at(0)
                  .key.title(),
              "a n=1 parameter-function=f");
    EXPECT_EQ(
        read_sample("variant: x\nBenchmarkA 1 1 ns/op\nvariant: y\nBenchmarkA 1 1 ns/op\n").series.at(1).key.title(),
        "A parameter-variant=y");
}

TEST(Read, RefusesFiguresThatCouldNotBeSaved) {
    for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
             {"BenchmarkA 1 7 exec-status\n", "in: 'exec-status' of 'A' is a state"},
             {"benchmark,metric,value,unit\na,exec-status,7,count\n", "in: 'exec-status' of 'a' is a state"},
             {"7,state,cycles,100,100.00\n", "in: 'cycles' of 'perf-stat' is a state"},
             {R"({"results": [{"command": "a", "mean": 1, "stddev": -1}]})", "has a negative spread"},
             {R"({"benchmarks": [{"name": "a", "real_time": 1e308, "time_unit": "h"}]})", "too large"},
             {R"({"tests": [{"code": "PASS", "name": "a", "metrics": {"": 1}}]})",
              "in: a metric of 'a' has no name"}}) {
        EXPECT_TRUE(contains(reading_error(text), message));
    }
}

TEST(Read, RefusesRunsThatEachNameAnotherMetric) {
    std::string perf;
    std::string table = "benchmark,metric,value,commit\n";
    for (int i = 0; i < 3200; ++i) {
        const std::string name = "e" + std::to_string(i);
        perf.append("# started on\n1,,").append(name).append(",100,100.00\n");
        table.append("a,").append(name).append(",1,").append(name).append("\n");
    }
    EXPECT_TRUE(contains(reading_error(perf), "in: with 'perf-stat', more values than the limit of 10000000"));
    EXPECT_TRUE(contains(reading_error(table), "in: with 'a', more values than the limit"));
}

TEST(Read, RefusesTooManyMetricsOrColumns) {
    std::string go = "BenchmarkA 1";
    std::string header = "benchmark,metric,value";
    for (int i = 0; i < 10'000; ++i) {
        go += " 1 m" + std::to_string(i);
        header += ",c" + std::to_string(i);
    }
    EXPECT_EQ(reading_error(go), "in: 'A' has more metrics than the limit of 10000");
    EXPECT_EQ(reading_error(header), "in:1: the table has more columns than the limit of 10000");
}

TEST(Read, RefusesJsonThatIsNestedTooDeep) {
    const auto nested = [](std::size_t depth) {
        std::string text;
        for (std::size_t level = 0; level < depth; ++level) {
            text += R"({"a": )";
        }
        return text + '1' + std::string(depth - 1, '}') + R"(, "results": [{"command": "c", "times": [2]}]})" + '\n';
    };
    EXPECT_EQ(imported(read_sample(nested(64)), "c", "wall-time").values(), Runs{2});
    const std::string refusal = "in: JSON is nested more than 64 objects deep before a result";
    EXPECT_EQ(reading_error(nested(65)), refusal);
    EXPECT_EQ(reading_error(nested(1) + nested(65)), refusal);
}

TEST(Read, NothingIsAnErrorThatSaysWhy) {
    EXPECT_EQ(reading_error(" \n"), "in: the file is empty");
    EXPECT_TRUE(contains(reading_error("hello\n"), "no results were recognised"));
    EXPECT_TRUE(contains(reading_error("benchmark,metric,value\n"), "holds no results"));
    EXPECT_TRUE(contains(reading_error("benchmark,value\na,1\n"), "needs the columns benchmark, metric and value"));
    EXPECT_TRUE(contains(reading_error(ascii_as_utf16("benchmark", true).substr(2)), "UTF-16 without"));
    EXPECT_TRUE(contains(reading_error(R"({"report": "summary", "version": 1, "rows": []})"), "-o FILE"));
    EXPECT_TRUE(contains(reading_error("Saved:\n{\"format\": \"pmubench-result\"}"), "a result file starts with"));
    EXPECT_TRUE(contains(error_of([] { read_result_text("x", "in", {.format = "perf"}); }), "perf-text"));
}

TEST(Read, AFolderHoldsRepeats) {
    const Sandbox sandbox;
    EXPECT_TRUE(contains(error_of([&] { read_result(sandbox.path()); }), "holds no files"));
    sandbox.write("2.csv", "benchmark,metric,value\na,wall-time,2\n");
    sandbox.save("1.json", result_of({series_of("a", {{"wall-time", {1}}})}));
    sandbox.write(".hidden", "x");
    EXPECT_EQ(imported(read_result(sandbox.path()), "a", "wall-time").values(), (Runs{1, 2}));
    sandbox.write("3.csv", "");
    EXPECT_TRUE(contains(error_of([&] { read_result(sandbox.path()); }), "3.csv: the file is empty"));
}

TEST(Read, ADashIsStandardInput) {
    const Finished done =
        Sandbox().shell("printf 'benchmark,metric,value\\na,m,7\\n' | pmubench report - --format json");
    EXPECT_EQ(done.json().row("m")["mean"].number(), 7);
}

TEST(Read, ReadsTheReferenceSamples) {
    const std::string folder = reference_path("samples");
    if (folder.empty()) {
        GTEST_SKIP();
    }
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        const std::string name = entry.path().filename();
        const bool has_no_results =
            name == "SOURCES.tsv" || name == "synthetic-expected.txt" || name == "test4_run.json";
        if (entry.is_regular_file()) {
            EXPECT_EQ(error_of([&] { read_result(entry.path()); }) != "no error", has_no_results) << name;
        }
    }
}

} // namespace
} // namespace pmubench::test
