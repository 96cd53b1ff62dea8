#include "analysis/io/config.h"
#include "collector/engine/plan.h"
#include "collector/suite/suite_file.h"
#include "tests/support/support.h"

namespace pmubench::test {

TEST(SuiteFile, ErrorsNameLineAndKeyBeforeAnythingRuns) {
    const Sandbox box;
    const std::string first = "[[benchmark]]\nname = 'first'\ncommand = 'touch ran'\n";
    const std::string second = "[[benchmark]]\nname = 'b'\ncommand = 'true'\n";
    const std::vector<std::pair<std::string, std::string>> cases{
        {second + "biuld = 'x'", ":7: unknown key 'biuld'; did you mean 'build'"},
        {"[[benchmark]]\nname = 'b'", ":4: the key 'command' is missing"},
        {"[[benchmark]]\nname = 'b'\ncommand = []", ":6: 'command' names no program"},
        {"[[benchmark]]\nname = 'b'\ncommand = \"echo 'a\"", ":6: 'command': "},
        {first, ":5: 'name': there is already a benchmark 'first'"},
        {second + "timeout = -1", ":7: 'timeout' needs a number of seconds"},
        {second + "parameters = { n = [] }", ":7: 'n': the parameter 'n' has no values"},
        {second + "build = 'make {m}'", ":7: 'build': no parameter or variable fills {m}"},
        {second + R"(setup = "a\u0000b")", ":7: 'setup' holds a NUL"},
        {second + "harness = 'gbench'", ":7: 'harness': unknown harness"},
        {second + "extract = [{ metric = 's', pattern = '(' }]", ":7: 'pattern': "},
        {second + "extract = [{ metric = 's', pattern = 's' }]", ":7: 'pattern' needs a group"},
        {second + "extract = [{ metric = 'wall-time', pattern = '(1)' }]", ":7: 'metric': pmubench measures"},
        {second + "extract = [{ metric = 's', pattern = '(1)', from = 'build' }]", ":7: 'from' is \"build\""},
        {"[defaults]\nrusn = 3", ":5: unknown key 'rusn'; did you mean 'runs'"},
        {"[defaults]\nruns = 0", ":5: 'runs': expected a whole number"},
        {"[defaults]\nno-aslr = 'yes'", ":5: 'no-aslr' needs true or false"},
        {"[[threshold]]\nchange = 3", ":5: 'change': expected a percentage"},
        {"[threshold]\nchange = '3%'", ":4: 'threshold' needs a list of tables"},
        {"[[variant]]\nname = 'a'\n[[variant]]\nname = 'a'", ":7: 'name': there is already a variant"},
        {"[[variant]]\nname = 'a'\nvariables.OPT = 1", ":6: 'variables': nothing holds {OPT}"},
        {"[[benchmark]]\nname = 'x{n}'\ncommand = 'true'\nparameters.n = 1\n"
         "[[benchmark]]\nname = 'x1'\ncommand = 'true'\nparameters.n = 1",
         ": once their names are filled in"},
        {"[metric]", ":4: unknown key 'metric'; did you mean 'metrics'"},
    };
    for (const auto& [text, message] : cases) {
        box.write("s.toml", first + text);
        const Finished run = box.pmubench({"run", "--suite", "s.toml"});
        EXPECT_EQ(run.status, 2) << text;
        EXPECT_TRUE(contains(run.err, "s.toml" + message));
    }
    EXPECT_FALSE(box.exists("ran"));
}

TEST(SuiteFile, RefusesASmallFileThatWouldFillTheMemory) {
    const auto refusal = [](const std::string& text) {
        return error_of([&] { plan_suite(parse_suite(TomlValue::parse(text, "s.toml"), "s.toml", {}), {}); });
    };
    const std::string large(std::size_t{1} << 20, 'x');
    std::string values;
    std::string variants;
    for (int i = 0; i < 300; ++i) {
        values += std::to_string(i) + ',';
        variants += "[[variant]]\nname = 'v" + std::to_string(i) + "'\n";
    }
    const std::string benchmark = "[[benchmark]]\nname = 'b'\ncommand = ['true', '" + large + "']\n";
    EXPECT_TRUE(contains(refusal(benchmark + "parameters.n = [" + values + ']'), "limit of 256 MiB"));
    EXPECT_TRUE(contains(refusal(benchmark + variants), "limit of 256 MiB"));
}

TEST(SuiteFile, GivesThresholdsAndMetricsInTheirOrder) {
    const Sandbox box;
    const Config config = read_config(box.write("c.toml", R"(
        [[threshold]]
        change = "10%"
        [[threshold]]
        metric = "cpu-time"
        benchmark = "sort*"
        level = "symbol"
        change = "0.5 %"
        [metrics]
        z = "a / b"
        rate = { formula = "a / wall-time", better = "higher", unit = "items/second" }
    )"));
    EXPECT_EQ(config.thresholds,
              (std::vector<ThresholdRule>{{"", "", Level::any, 0.1}, {"cpu-time", "sort*", Level::symbol, 0.005}}));
    ASSERT_EQ(config.definitions.size(), 2U);
    EXPECT_EQ(config.definitions[0].info.formula, "a / b");
    EXPECT_EQ(config.definitions[1].info.better, Better::higher);
    EXPECT_EQ(config.definitions[1].info.unit, "items/second");
}

} // namespace pmubench::test
