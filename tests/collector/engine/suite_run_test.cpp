#include "analysis/io/read.h"
#include "analysis/verdict/compare.h"
#include "tests/support/support.h"

#include <set>

namespace pmubench::test {
namespace {

class SuiteRun : public testing::Test {
  protected:
    Finished measure(const std::string& verb, std::vector<std::string> options = {}) const {
        options.insert(options.begin(), {verb, "--suite", "s.toml", "--format", "json"});
        return box.pmubench(options);
    }
    void write_suite(const std::string& text) const {
        box.write("s.toml", "[defaults]\nruns = 2\nwarmup = 0\n" + text);
    }

    static std::string table(const std::string& name, const std::string& script, const std::string& more = "") {
        return "[[benchmark]]\nname = '" + name + "'\ncommand = ['sh', '-c', '''" + script + "''']\n" + more + '\n';
    }

    Sandbox box;
};

TEST_F(SuiteRun, NoFailureCostsTheOthers) {
    write_suite(table("unbuilt", "true", "build = 'echo broken >&2; exit 1'") + table("crashes", "kill -SEGV $$") +
                table("hangs", "sleep 100", "timeout = 0.2") +
                table("build-hangs", "true", "build = 'sleep 100'\nbuild-timeout = 0.2") +
                table("wrong", "echo 41", "expected-output = '42'") + table("nowhere", "true", "directory = 'gone'") +
                table("good", "echo 42", "build = 'true'\nexpected-output = '42'"));
    const Finished run = measure("run", {"-o", "r.json"});
    EXPECT_EQ(run.status, 3);
    const Json report = run.json();
    for (const char* name : {"unbuilt", "build-hangs"}) {
        EXPECT_EQ(report.row("compile-status", name)["state"].text(), "fail");
        EXPECT_TRUE(report.row("compile-time", name)["mean"].is_null());
    }
    for (const char* name : {"crashes", "hangs", "wrong", "nowhere"}) {
        EXPECT_EQ(report.row("exec-status", name)["state"].text(), "fail") << name;
        EXPECT_TRUE(report.row("wall-time", name)["mean"].is_null());
    }
    EXPECT_EQ(report.row("wall-time", "good")["n"].number(), 2);
    EXPECT_GT(report.row("compile-time", "good")["mean"].number(), 0);
    EXPECT_TRUE(contains(box.read("r.json"), "line 1 is '41' where '42' was expected"));
    EXPECT_TRUE(contains(box.read("r.json"), "broken"));
    EXPECT_FALSE(box.exists("r.json.journal"));
}

TEST_F(SuiteRun, AnExpectedFailureIsNone) {
    write_suite(table("run", "exit 1", "expected-failure = true") +
                table("build", "true", "build = 'false'\nexpected-failure = true"));
    const Finished run = measure("run");
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(run.json().row("exec-status", "run")["state"].text(), "xfail");
    EXPECT_EQ(run.json().row("compile-status", "build")["state"].text(), "xfail");
}

TEST_F(SuiteRun, AComparisonTellsEachKindOfChange) {
    write_suite(table("build", "true", "build = 'true'") + table("run", "true") + table("mended", "false") +
                table("removed", "true"));
    measure("run", {"-o", "old.json"});
    write_suite(table("build", "true", "build = 'false'") + table("run", "false") + table("mended", "true") +
                table("added", "true"));
    const Finished run = measure("run", {"--baseline", "old.json"});
    EXPECT_EQ(run.status, 1);
    const Json report = run.json();
    EXPECT_EQ(report.row("compile-status", "build")["verdict"].text(), "regressed");
    EXPECT_EQ(report.row("exec-status", "run")["verdict"].text(), "regressed");
    EXPECT_EQ(report.row("exec-status", "mended")["verdict"].text(), "improved");
    EXPECT_EQ(report.row("exec-status", "removed")["verdict"].text(), "removed");
    EXPECT_EQ(report.row("exec-status", "added")["verdict"].text(), "added");
}

TEST_F(SuiteRun, PathsStartAtTheSuiteFile) {
    box.shell("mkdir -p 'lab {x}/work' && cd 'lab {x}' && echo data > in && echo 'data work' > want");
    box.write("lab {x}/s.toml", table("paths", "echo $(cat) ${PWD##*/}",
                                      "directory = 'work'\ninput = 'in'\nexpected-output-file = 'want'"));
    const Finished run = box.pmubench({"run", "--suite", "lab {x}/s.toml", "-r", "2"});
    EXPECT_EQ(run.status, 0) << run.out << run.err;
}

TEST_F(SuiteRun, SweepsBuildOnceAndPassEachValueWhole) {
    write_suite(R"toml([[benchmark]]
        name = "sweep"
        build = "echo built >> log"
        setup = "printf '<%s>' {word} >> log"
        command = "sh -c 'printf \"[%s]\" \"$@\" \"$N\" >> log' sh {word}"
        env = { N = "{n}" }
        parameters = { word = ["a b", "$(touch x); '"], n = [1] })toml");
    const Finished run = measure("run", {"-r", "1", "--parameter", "n=7"});
    EXPECT_EQ(run.status, 0) << run.err;
    EXPECT_EQ(box.read("log"), "built\n<a b>[a b][7]<$(touch x); '>[$(touch x); '][7]");
    EXPECT_EQ(run.json().row("wall-time", "sweep", {{"word", "a b"}, {"n", "7"}})["n"].number(), 1);
    EXPECT_TRUE(contains(measure("run", {"--parameter", "m=1"}).err, "no benchmark of s.toml uses {m}"));
}

TEST_F(SuiteRun, SweepsACommandLine) {
    const Json report = box.pmubench({"run", "-r", "2", "--parameter", "pages=1000,3000", "--format", "json", "--",
                                      workload_path("touch_pages"), "{pages}"})
                            .json();
    EXPECT_NEAR(report.row("page-faults", "", {{"pages", "3000"}})["mean"].number() -
                    report.row("page-faults", "", {{"pages", "1000"}})["mean"].number(),
                2000, 50);
    box.pmubench(
        {"ab", "-r", "1", "--warmup", "0", "--shell", "--parameter", "v=a;b,c", "printf '%s ' {v} >> log", ":"});
    EXPECT_EQ(box.read("log"), "a;b c ");
}

TEST_F(SuiteRun, TheCommandLineWinsOverDefaults) {
    write_suite("events = ['context-switches']\nlabel = { os = 'a', cc = 'b' }\nseed = 1\n" + table("t", "true"));
    const Json report = measure("run", {"-r", "3", "-e", "page-faults", "--label", "cc=c"}).json();
    EXPECT_EQ(report.row("page-faults", "t", {{"os", "a"}, {"cc", "c"}})["n"].number(), 3);
    EXPECT_FALSE(report.has_row("context-switches"));
}

// How a default is read follows from the name of its option's value in --help.
TEST_F(SuiteRun, DefaultsTakePathsFromTheSuiteAndListsAndTables) {
    box.shell("mkdir lab && echo 7 > lab/in && : > lab/c.toml");
    box.write("lab/s.toml", R"([defaults]
        runs = 1
        input = "in"
        output = "r.json"
        export = ["r.md", "r.csv"]
        config = "c.toml"
        select = ["wall-time", "twice"]
        define = { twice = "2 * wall-time" }
        threshold = { wall-time = "3%" }
        )" + table("t", "cat", "expected-output = '7'"));
    const Finished run = box.pmubench({"run", "--suite", "lab/s.toml", "--format", "json"});
    ASSERT_EQ(run.status, 0) << run.out << run.err;
    EXPECT_EQ(box.shell("ls lab/r.*").out, "lab/r.csv\nlab/r.json\nlab/r.md\n");
    EXPECT_TRUE(run.json().has_row("twice"));
    EXPECT_FALSE(run.json().has_row("cpu-time"));
}

TEST_F(SuiteRun, AFailedBuildIsReportedWhateverIsGated) {
    write_suite(table("t", "true", "build = 'false'") + "[[variant]]\nname = 'a'\n[[variant]]\nname = 'b'");
    const Finished run = measure("ab", {"--gate", "wall-time"});
    EXPECT_EQ(run.status, 3) << run.err;
    EXPECT_TRUE(contains(run.out, "the build exited with status 1"));
}

TEST_F(SuiteRun, ExtractsFromRunsAndBuilds) {
    write_suite(table("t", "echo x >> n; echo took $(wc -l < n)00 ms", R"(build = "echo vectorized vectorized >&2"
        extract = [{ metric = "took", pattern = 'took (\d+) ms', unit = "ms" },
                   { metric = "absent", pattern = 'absent (\d+)' },
                   { metric = "loops", pattern = "vectorized", take = "count", from = "build", better = "higher" }]
        [metrics]
        twice = "2 * took")"));
    const Finished run = measure("run");
    ASSERT_EQ(run.status, 0) << run.err;
    const Json report = run.json();
    EXPECT_DOUBLE_EQ(report.row("took")["mean"].number(), 0.15);
    EXPECT_EQ(report.row("took")["unit"].text(), "seconds");
    EXPECT_DOUBLE_EQ(report.row("twice")["mean"].number(), 0.3);
    EXPECT_EQ(report.row("loops")["mean"].number(), 2);
    EXPECT_TRUE(report.row("absent")["mean"].is_null());
    EXPECT_EQ(report.count_notes("not-extracted"), 1U);
}

TEST_F(SuiteRun, JudgesVariantsByEachBenchmarksThreshold) {
    const std::string score = R"(extract = [{ metric = "score", pattern = '(\d+)', better = "higher" }])";
    write_suite(table("strict", "echo {score}", score) + table("lax", "echo {score}", score) + R"(
        [[variant]]
        name = "old"
        variables = { score = 100 }
        [[variant]]
        name = "new"
        variables = { score = 95 }
        [[threshold]]
        benchmark = "la*"
        change = "10%")");
    const Finished run = measure("ab", {"-r", "5", "--gate", "score", "-o", "r.json"});
    EXPECT_EQ(run.status, 1) << run.err;
    for (const Json& report : {run.json(), box.pmubench({"compare", "r.json", "--format", "json"}).json()}) {
        EXPECT_EQ(report.row("score", "strict")["verdict"].text(), "regressed");
        EXPECT_EQ(report.row("score", "lax")["verdict"].text(), "unchanged");
    }
    EXPECT_EQ(measure("run").json().row("score", "lax")["mean"].number(), 100);
}

TEST_F(SuiteRun, AVariantThatDoesNotBuildIsARegression) {
    write_suite(table("t", "true {cc}", "build = '{cc}'") +
                "[[variant]]\nname = 'a'\nvariables.cc = 'true'\n[[variant]]\nname = 'b'\nvariables.cc = 'false'");
    const Finished run = measure("ab");
    EXPECT_EQ(run.status, 1);
    EXPECT_EQ(run.json().row("compile-status")["verdict"].text(), "regressed");
}

TEST_F(SuiteRun, NeverComparesOneBuildWithItself) {
    const std::string benchmark = "[[benchmark]]\nname = 't'\ncommand = './app'\nbuild = 'cp /bin/";
    write_suite(benchmark + "{p} app'\n[[variant]]\nname = 'a'\nvariables.p = 'true'\n" +
                "[[variant]]\nname = 'b'\nvariables.p = 'echo'");
    EXPECT_TRUE(contains(measure("ab").err, "all would run the last build"));
    write_suite(benchmark +
                "$P app'\n[[variant]]\nname = 'a'\nenv.P = 'true'\n[[variant]]\nname = 'b'\nenv.P = 'echo'");
    const Finished run = measure("ab");
    EXPECT_EQ(run.status, 3);
    EXPECT_TRUE(contains(run.out, "a later variant replaced"));
}

TEST_F(SuiteRun, VariantsShareAProgramOnlyIfEachBuildMakesTheSame) {
    const auto compare = [&](const std::string& build, const std::string& second_variant) {
        box.shell("rm -f app log");
        write_suite(table("t", "./app && printf \"<$OPT>\" >>log", "build = '" + build + "'") +
                    "[[variant]]\nname = 'a'\n[[variant]]\nname = 'b'\n" + second_variant);
        return measure("ab", {"-r", "1", "--gate", "exec-status"});
    };
    const std::string like_make = "printf \"[$OPT]\" >> log; test -e app || cp /bin/true app";
    EXPECT_TRUE(contains(compare(like_make, "env.CFLAGS = '-O3'\ndirectory = './'").err, "built differently"));
    for (const char* variant : {"env.OPT = 'x'", "env.OPT = 'x'\nwrap = 'env'"}) {
        const Finished stale = compare(like_make, variant);
        EXPECT_EQ(stale.status, 3);
        EXPECT_TRUE(contains(stale.out, "left the program as it was"));
        EXPECT_EQ(box.read("log"), "[][x]");
    }

    const Finished rebuilt = compare("cp /bin/true app", "env.OPT = 'x'");
    EXPECT_EQ(rebuilt.status, 0) << rebuilt.out;
    EXPECT_EQ(rebuilt.json().count_notes("shared-build"), 1U);

    const Finished at_run_time = compare(like_make, "run-env.OPT = 'x'");
    EXPECT_EQ(at_run_time.status, 0) << at_run_time.out;
    EXPECT_EQ(at_run_time.json().count_notes("shared-build"), 0U);
    EXPECT_TRUE(box.read("log") == "[]<><x>" || box.read("log") == "[]<x><>") << box.read("log");
}

TEST_F(SuiteRun, EachVariantBuildsAndRunsInItsOwnDirectory) {
    box.shell("mkdir -p old/src new/src");
    write_suite(table("t", "cat made", R"(directory = "src"
        build = "echo $SCORE > made"
        extract = [{ metric = "score", pattern = '(\d+)', from = "stdout", gated = true }])") +
                "[[variant]]\nname = 'a'\ndirectory = 'old'\nenv.SCORE = 100\n"
                "[[variant]]\nname = 'b'\ndirectory = 'new'\nenv.SCORE = 150");
    const Json report = measure("ab").json();
    EXPECT_NEAR(report.row("score")["ratio"].number(), 1.5, 1e-9);
    EXPECT_TRUE(report.row("score")["gated"].boolean());
    EXPECT_EQ(measure("run").json().count_notes("first-variant-only"), 1U);
}

TEST_F(SuiteRun, TheLastThresholdWinsThoughItRepeatsTheFirst) {
    const std::string lax = "[[threshold]]\nchange = '50%'\n";
    write_suite(table("a", "true") + table("b", "true") + lax + "[[threshold]]\nchange = '1%'\n" + lax);
    measure("run", {"-o", "r.json"});
    EXPECT_EQ(read_result(box.path("r.json")).thresholds.back().change, 0.5);
}

TEST_F(SuiteRun, RefusesOptionsThatDoNotGoTogether) {
    write_suite(table("a", "touch ran", "extract = [{ metric = 'size', pattern = '(1)' }]"));
    EXPECT_TRUE(contains(measure("run", {"--slurm-tasks", "2"}).err, "--slurm-tasks needs --slurm"));
    EXPECT_TRUE(contains(measure("run", {"--resume"}).err, "--resume needs"));
    EXPECT_TRUE(contains(measure("run", {"--profile", "function"}).err, "measures 'size' itself"));
    EXPECT_FALSE(box.exists("ran"));
}

TEST_F(SuiteRun, NotesAnUnusedParameterAndShellSyntax) {
    write_suite(table("a", "true", "parameters.n = [1, 2]") + "[[benchmark]]\nname = 'b'\ncommand = 'true < in'");
    const Json report = measure("run").json();
    EXPECT_EQ(report.count_notes("unused-parameter"), 1U);
    EXPECT_EQ(report.count_notes("shell-syntax"), 1U);
}

TEST_F(SuiteRun, AFailedHookIsNoExpectedFailure) {
    for (const std::string hook : {"setup", "prepare"}) {
        write_suite(table("t", "false", "expected-failure = true\n" + hook + " = 'false'"));
        const Finished run = measure("run");
        EXPECT_EQ(run.status, 3) << hook;
        EXPECT_EQ(run.json().row("exec-status")["state"].text(), "fail");
    }
}

TEST_F(SuiteRun, AnInterruptedBuildIsNoted) {
    write_suite(table("first", "true") + table("second", "true", "build = 'kill -TERM $(cat pid); sleep 100'"));
    const Finished run = box.shell("echo $$ > pid; exec pmubench run --suite s.toml --format json");
    EXPECT_EQ(run.status, 130);
    EXPECT_EQ(run.json().count_notes("interrupted"), 1U);
}

TEST_F(SuiteRun, DryRunAndIncludeRunNothingElse) {
    write_suite(table("one", "touch one", "build = 'touch built'") + table("two", "touch two"));
    const Finished dry = measure("run", {"--dry-run", "--include", "^one$", "-o", "r.json"});
    EXPECT_EQ(dry.out, "one\n  build      touch built\n  command    sh -c 'touch one'\n");
    EXPECT_EQ(box.shell("ls").out, "s.toml\n");
    EXPECT_EQ(measure("run", {"--include", "two"}).status, 0);
    EXPECT_EQ(box.shell("ls").out, "s.toml\ntwo\n");
    EXPECT_EQ(measure("run", {"--include", "three"}).status, 2);
}

TEST_F(SuiteRun, ResumesAfterAKillOrAnInterrupt) {
    for (const std::string signal : {"KILL", "INT"}) {
        box.shell("rm -f ./*");
        write_suite(table("a", "printf a >> log") +
                    table("b", "test -e again || { kill -" + signal + " $(cat pid); sleep 100; }; printf b >> log") +
                    table("c", "printf c >> log"));
        const std::string start = "echo $$ > pid; exec pmubench run --suite s.toml -o r.json --format json --resume";
        EXPECT_EQ(box.shell(start).status, signal == "KILL" ? 137 : 130);
        box.write("again", "");

        for (const char* option : {"--runs=3", "--timeout=9", "--max-time=9", "--define=d=2*cpu-time"}) {
            const Finished changed = measure("run", {"-o", "r.json", "--resume", option});
            EXPECT_EQ(changed.status, 2);
            EXPECT_TRUE(contains(changed.err, "have changed"));
        }

        for (int time = 0; time < 2; ++time) {
            const Finished resumed = box.shell(start);
            EXPECT_EQ(resumed.status, 0) << resumed.err;
            EXPECT_EQ(box.read("log"), "aabbcc");
            EXPECT_EQ(resumed.json().row("wall-time", "a")["n"].number(), 2);
            EXPECT_EQ(resumed.json().row("wall-time", "b")["n"].number(), 2);
        }
        EXPECT_EQ(box.shell(start + " --quiet --select wall-time").status, 0);
        box.shell("sed -i 's/printf c/printf d/' s.toml");
        EXPECT_EQ(box.shell(start).status, 2);
    }
}

TEST_F(SuiteRun, LosesNothingWhenFilesCannotGrow) {
    std::string suite;
    for (char name = 'a'; name <= 'z'; ++name) {
        suite += table({name}, std::string("printf ") + name + " >> log");
    }
    write_suite(suite);
    const std::string start = "pmubench run --suite s.toml -r 1 -o r.json --resume --format json";
    const Finished cramped = box.shell("trap '' XFSZ; (ulimit -f 12; " + start + ") | cat");
    EXPECT_EQ(cramped.json().count_notes("progress-not-saved"), 1U);
    EXPECT_EQ(cramped.json().row("wall-time", "z")["n"].number(), 1);

    box.write("log", "");
    EXPECT_EQ(box.shell(start).status, 0);
    EXPECT_FALSE(box.read("log").starts_with('a'));
    EXPECT_EQ(read_result(box.path("r.json")).series.size(), 26U);
}

TEST_F(SuiteRun, ShardsMergeIntoTheWholeSuite) {
    write_suite(table("a", "true {n}", "parameters.n = [1, 2]") + table("b", "true", "build = ':'") +
                table("c", "true", "build = ':'") + table("d", "true"));
    std::vector<std::size_t> sizes;
    for (const std::string part : {"1", "2", "3", "4"}) {
        EXPECT_EQ(measure("run", {"--shard", part + "/4", "-o", part + ".json"}).status, 0);
        sizes.push_back(read_result(box.path(part + ".json")).series.size());
    }
    EXPECT_EQ(sizes, (std::vector<std::size_t>{2, 2, 1, 0}));
    EXPECT_EQ(box.pmubench({"report", "1.json", "2.json", "3.json", "4.json", "-o", "all.json"}).status, 0);
    std::set<std::string> titles;
    for (const Series& series : read_result(box.path("all.json")).series) {
        titles.insert(series.key.title());
        EXPECT_EQ(series.find("wall-time")->size(), 2U);
    }
    EXPECT_EQ(titles, (std::set<std::string>{"a n=1", "a n=2", "b", "c", "d"}));
    EXPECT_EQ(measure("run", {"--shard", "0/4"}).status, 2);
}

TEST_F(SuiteRun, SaysWhenSbatchIsMissing) {
    write_suite(table("a", "true"));
    const Finished run = box.run({"env", "PATH=" + box.path(), pmubench_path(), "run", "--suite", "s.toml", "--slurm"});
    EXPECT_EQ(run.status, 2);
    EXPECT_TRUE(contains(run.err, "needs sbatch"));
}

TEST_F(SuiteRun, TheExampleBuildsAndMeasuresItsPrograms) {
    box.run({"cp", "-r", source_path("docs/example-suite"), "example"});
    const Finished run = box.pmubench({"run", "--suite", "example/suite.toml", "-r", "1", "--format", "json"});
    ASSERT_EQ(run.status, 0) << run.out << run.err;
    const Json report = run.json();
    EXPECT_GT(report.row("comparisons", "sort", {{"size", "100000"}})["mean"].number(), 100000);
    EXPECT_EQ(report.row("exec-status", "primes")["state"].text(), "pass");
    EXPECT_FALSE(report.row("vectorised-loops")["mean"].is_null());
}

} // namespace
} // namespace pmubench::test
