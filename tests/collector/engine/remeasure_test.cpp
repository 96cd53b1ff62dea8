#include "analysis/io/read.h"
#include "collector/engine/kept/kept_program.h"
#include "tests/support/repository.h"

#include <random>

namespace pmubench::test {
namespace {

class Remeasure : public RepositoryTest {
  protected:
    // With the functions `keep`, `again` and `library`, which builds one that faults in the pages.
    Finished run(const std::string& script) const {
        return shell(R"sh(
            keep() { pmubench run -q -r 2 --warmup 0 --keep -o ../base.json "$@" > ../kept.txt; }
            again() { pmubench run -q -r 3 --warmup 0 --gate page-faults --threshold 40% --format json \
                --baseline ../base.json --remeasure "$@"; }
            library() { pages $1; mkdir -p lib; cc -shared -fPIC -Dmain=work app.c -o lib/libwork.so; }
            set -e
        )sh" + script);
    }

    void write_callers() const {
        box.write("repo/linked.c", "int work(void); int main(void) { work(); }");
        box.write("repo/opens.c", R"(
            #include <dlfcn.h>
            int main(int count, char** words) {
                void* library = dlopen(count > 1 ? words[1] : NAME, RTLD_NOW);
                return library ? ((int (*)(void))dlsym(library, "work"))() * 0 : 1;
            })");
    }

    static void expect_old_against_new(const Finished& done, const std::string& benchmark = "") {
        ASSERT_EQ(done.status, 1) << done.err << done.out;
        const Json report = done.json();
        const Json& row = report.row("page-faults", benchmark);
        EXPECT_NEAR(row["candidate"].number() - row["baseline"].number(), 600, 40);
        EXPECT_EQ(row["basis"].text(), "paired");
    }

    static void expect_refusal(const Finished& done, const std::string& reason) {
        EXPECT_EQ(done.status, 2) << done.out;
        EXPECT_TRUE(contains(done.err, reason));
    }
};

TEST_F(Remeasure, InterleavesTheKeptProgramWithTheNewOne) {
    const Finished same = run("rm -rf .git; make -s; keep -- ./app; again -- ./app");
    EXPECT_EQ(same.status, 0) << same.err;
    EXPECT_EQ(same.json().count_notes("same-as-kept"), 1U);
    expect_old_against_new(run("pages 800; again --build 'make -B' -o ../both.json -- ./app"));
    EXPECT_EQ(run("pmubench compare ../both.json").status, 1);
    EXPECT_EQ(run("keep -- ./app; ls ../base.json.kept | wc -l").out, "1\n");
    EXPECT_EQ(run("mv ../base.json ../v1.json; pages 300; make -sB; keep -- ./app; ls ../base.json.kept | wc -l").out,
              "2\n");
}

TEST_F(Remeasure, KeepsLibrariesHoweverTheyAreFound) {
    write_callers();
    const std::vector<std::pair<std::string, std::string>> ways{
        {"cc linked.c -Llib -lwork -Wl,--disable-new-dtags,-rpath,$PWD/lib", "-- ./a.out"},
        {"cc linked.c -Llib -lwork -Wl,--enable-new-dtags,-rpath,$PWD/lib", "-- ./a.out"},
        {"cc linked.c -Llib -lwork '-Wl,-rpath,$ORIGIN/lib'; ln -s ../a.out lib/link", "-- lib/link"},
        {"cc linked.c -Llib -lwork; export LD_LIBRARY_PATH=lib", "-- ./a.out"},
        {"cc linked.c $PWD/lib/libwork.so", "-- ./a.out"},
        {"cc opens.c -DNAME='\"libwork.so\"' -ldl; export LD_LIBRARY_PATH=$PWD/lib", "-- ./a.out"},
        {"cc opens.c -DNAME='\"$ORIGIN/lib/libwork.so\"' -ldl", "-- ./a.out"},
        {"cc opens.c -DNAME='\"./lib/libwork.so\"' -ldl", "-- ./a.out"},
        {"cc opens.c -DNAME=0 -ldl", "-- ./a.out $PWD/lib/libwork.so"}};
    succeed("for n in 200 800; do pages $n; cc -shared -fPIC -Dmain=work app.c -o ../$n.so; done; mkdir lib");
    for (const auto& [build, command] : ways) {
        SCOPED_TRACE(build);
        expect_old_against_new(run("cp ../200.so lib/libwork.so; " + build + "; keep " + command +
                                   "; cp ../800.so lib/libwork.so; again " + command));
    }
}

TEST_F(Remeasure, RefusesAnOldProgramThatLoadsTheNewLibrary) {
    write_callers();
    const std::string build = "cc opens.c -DNAME=\\\"$PWD/lib/libwork.so\\\" -ldl";
    EXPECT_EQ(run("library 200; " + build + "; keep -- ./a.out; again -- ./a.out").status, 0);
    expect_refusal(run("library 800; again -- ./a.out"), "the old program loads the new library");
    succeed("printf 'a.out\\nlib\\n' > .gitignore; echo \"" + build +
            "\" | sed \"s/=\\(.*so.\\)/='\\1'/\" > b.sh; commit b");
    expect_refusal(run("pmubench run -q -r 2 -o ../base.json -- ./a.out >&2; again --build 'sh b.sh' -- ./a.out"),
                   "the build of the old commit loads the working tree's");
}

TEST_F(Remeasure, FavoursNeitherSideByPathOrEnvironment) {
    write_callers();
    box.write("repo/sizes.c", R"(
        #include <stdio.h>
        #include <stdlib.h>
        #include <string.h>
        int work(void);
        int main(int count, char** words, char** environment) {
            size_t size = 0;
            while (*environment) size += strlen(*environment++) + 1;
            if (!getenv("LD_DEBUG")) fprintf(fopen("../sizes", "a"), "%zu %zu %d\n", strlen(words[0]), size,
                                             getenv("PMUBENCH_RUN") || getenv("PMUBENCH_VARIANT"));
            work();
        })");
    const Finished done = run(R"(library 200; cc sizes.c -Llib -lwork '-Wl,-rpath,$ORIGIN/lib' -o a; keep -- ./a
        mv a a-much-longer-name; rm ../sizes
        again --prepare 'echo $PMUBENCH_VARIANT $PMUBENCH_RUN $LD_LIBRARY_PATH >> ../hooks' -- ./a-much-longer-name)");
    EXPECT_EQ(done.status, 0) << done.err << done.out;
    EXPECT_EQ(box.shell("wc -l < sizes; sort -u sizes | cut -d ' ' -f 3").out, "6\n0\n");
    EXPECT_EQ(box.shell("sort -u hooks | cut -d ' ' -f 1,2 | xargs; grep -c /a/ hooks").out,
              "baseline 0 baseline 1 baseline 2 baseline 3 candidate 0 candidate 1 candidate 2 candidate 3\n0\n");
}

TEST_F(Remeasure, TheBaselineRunsItsOwnArguments) {
    write_callers();
    const Finished done = run("rm -rf .git; library 200; mv lib old; library 800; cc opens.c -DNAME=0 -ldl;"
                              "keep -- ./a.out old/libwork.so; again -- ./a.out lib/libwork.so");
    expect_old_against_new(done);
    EXPECT_TRUE(contains(done.json().note("baseline-differs"), "./a.out old/libwork.so"));
}

TEST_F(Remeasure, BuildsTheCommitOfABaselineWithoutAKeptProgram) {
    succeed("make -s; pmubench run -q -r 2 -o ../base.json -- ./app; pages 800");
    expect_refusal(run("again -- ./app"), "add --build");
    const Finished done = run("again --build make -- ./app");
    expect_old_against_new(done);
    EXPECT_TRUE(contains(done.json().note("remeasured"), commit_of("main").substr(0, 10)));
    expect_refusal(run("pmubench run -q -r 2 -o ../base.json -- ./app >&2; again --build make -- ./app"),
                   "measured with uncommitted changes");
    expect_refusal(
        run("git checkout -q .; commit other; pmubench run -q -r 2 --commit main -o ../base.json -- ./app >&2;"
            "again --build make -- ./app"),
        "does not say that the working tree was just main");
}

TEST_F(Remeasure, RunsAScriptFromItsCommit) {
    box.write("repo/go.sh", "echo old >> $BOX/log\n");
    run("commit script; keep -- sh go.sh; rm ../log; sed -i s/old/new/ go.sh; again -- sh go.sh");
    EXPECT_TRUE(contains(box.read("kept.txt"), "[not-kept]"));
    EXPECT_EQ(box.shell("sort -u log").out, "new\nold\n");
}

TEST_F(Remeasure, RefusesWhatWouldRunTheNewCode) {
    box.write("repo/starts.c", "#include <unistd.h>\nint main(int n, char** w) { execl(\"./app\", \"./app\", NULL); }");
    succeed("rm -rf .git; make -s; cc starts.c -o starts; printf '#!/bin/sh\\n./app\\n' > go; chmod +x go");
    const std::map<std::string, std::string> reasons{{"./go", "is a script"},
                                                     {"sh -c ./app", "an interpreter or a wrapper"},
                                                     {"env ./app", "an interpreter or a wrapper"},
                                                     {"make app", "an interpreter or a wrapper"},
                                                     {"cat go", "may be only an interpreter"},
                                                     {"./starts", "starts another program, ./app"}};
    for (const auto& [command, reason] : reasons) {
        expect_refusal(run("keep -- " + command + "; again -- " + command), reason);
    }
    expect_refusal(run("keep -- ./app go; echo >> go; again -- ./app go"), "go has changed");
    expect_refusal(run("keep -- ./app; again -- env ./app"), "the new command cannot run as the old one does");
    expect_refusal(run("echo >> $(ls -d ../base.json.kept/*); again -- ./app"), "has been altered");
    expect_refusal(run("rm -r ../base.json.kept; again -- ./app"), "is lost");
}

TEST_F(Remeasure, NothingOfAResultRunsUnasked) {
    box.write("repo/logs.c", "#include <stdio.h>\nint main(void) { fopen(\"../ran\", \"w\"); }");
    const Finished done = run(R"(cc logs.c; keep -- ./a.out; rm ../ran; make -s; set +e
        pmubench report ../base.json; pmubench compare ../base.json ../base.json
        pmubench run -r 2 --baseline ../base.json -- ./app; again --dry-run -- ./app)");
    EXPECT_TRUE(contains(done.out, "baseline: what was kept with ../base.json"));
    EXPECT_FALSE(box.exists("ran"));
    expect_refusal(run("pmubench run --keep -- ./app"), "--keep needs --output");
    expect_refusal(run("pmubench run --remeasure -- ./app"), "--remeasure needs --baseline");
    expect_refusal(run("again -o ../base.json -- ./app"), "would replace the baseline");
}

TEST_F(Remeasure, WorksWithASuiteItsDefaultsAndResume) {
    const std::string suite = "[defaults]\nkeep = true\nremeasure = true\n"
                              "[[benchmark]]\nname = 'app'\nbuild = 'make -B'\ncommand = './app'\n";
    box.write("repo/s.toml", suite);
    succeed("pmubench run -r 2 --suite s.toml -o ../base.json; pages 800");
    box.write("repo/s.toml", suite + "[[benchmark]]\nname = 'new'\ncommand = 'true'\n");
    const std::string again = "pmubench run -r 3 --gate page-faults --threshold 40% --format json --suite s.toml "
                              "--baseline ../base.json -o ../both.json --resume";
    const Finished done = run(again);
    expect_old_against_new(done, "app");
    EXPECT_EQ(builds(), 2U);
    EXPECT_EQ(done.json().row("page-faults", "new")["verdict"].text(), "added");
    EXPECT_EQ(run(again).json().count_notes("resumed"), 1U);
    expect_refusal(run("keep --suite s.toml; " + again), "--resume");
    box.write("repo/s.toml", suite);
    EXPECT_EQ(run("again --suite s.toml").status, 4) << "a benchmark is gone";
}

TEST_F(Remeasure, WorksWithSimulationAndProfiles) {
    succeed("make -s; pmubench run -r 2 --keep -o ../base.json -- ./app; pages 800; make -sB");
    expect_old_against_new(run("again --profile function --profile-events page-faults --profile-runs 2 -- ./app"));
    if (is_installed("valgrind")) {
        const Finished done = run("pmubench run -r 2 --warmup 0 --simulate --baseline ../base.json --remeasure "
                                  "--format json -- ./app");
        EXPECT_GT(done.json().row("sim-instructions")["difference"].number(), 600 * 3) << done.err;
    }
}

TEST_F(Remeasure, WorksOnSlurm) {
    box.write("repo/s.toml", "[[benchmark]]\nname = 'app'\nbuild = 'make -B'\ncommand = './app'\n");
    box.write("repo/go", "run() { pmubench run -q -r 3 --suite s.toml --slurm \"$@\"; }\n"
                         "run --keep -o ../base.json >&2 && echo '#define PAGES 800' > pages.h &&\n"
                         "run --baseline ../base.json --remeasure --gate page-faults --threshold 40% --format json");
    const Finished done = shell("'" + source_path("scripts/with-slurm") + "' sh go");
    if (done.status == 77) {
        GTEST_SKIP() << done.err;
    }
    expect_old_against_new(done);
}

TEST_F(Remeasure, AnOpenComparisonNamesACommandThatCanBePasted) {
    const auto blur = [&](const std::string& file) { // with counts that settle nothing
        Result result = read_result(box.path(file));
        Series& series = result.series.front();
        const std::string metric = series.find("page-faults")->metric;
        series.column(metric) = series_of("", {{metric, {10, 2000, 300}}}).columns.front();
        box.save(file, result);
    };
    run(R"sh(make -s
        once() { out=$1; shift; pmubench run -r 3 -o "$out" --prepare 'test -e "app"' --ignore-failure "$@" -- \
            ./app "it's \$HOME; $(seq -s ' ' 40)" "$(printf 'a\nb')" '' > ../log; }
        once '../the base.json' --keep; once ../new.json)sh");
    blur("the base.json");
    const Finished open = box.shell("pmubench compare 'the base.json' new.json --gate page-faults --threshold 40%");
    ASSERT_EQ(open.status, 4) << open.out << open.err;
    box.write("report", open.out);
    const Finished pasted = run(R"sh(pages 800; make -sB; cd ..
        bash -c "$(grep ' --remeasure ' report | sed 's/--remeasure/& -r 3 --format json/')")sh");
    expect_old_against_new(pasted);
    EXPECT_FALSE(contains(pasted.out, "its own command"));

    const auto advice = [&](const std::string& first, const std::string& second) {
        run("pmubench run -r 3 -o ../base.json " + first);
        blur("base.json");
        const Finished done =
            run("pmubench run -r 3 --gate page-faults --baseline ../base.json --format json " + second);
        return done.json().note("settle-with");
    };
    EXPECT_TRUE(
        contains(advice("-- ./app 'a b'", "-- ./app"), "\npmubench ab --gate page-faults './app '\\''a b'\\''' ./app"));
    EXPECT_TRUE(contains(advice("-- ./app", "-- ./app"), "\npmubench ab --against " + commit_of("HEAD")));
    succeed("git checkout -q pages.h");
    EXPECT_TRUE(
        contains(advice("-- ./app", "-- ./app"),
                 "\npmubench run --baseline ../base.json --remeasure --build make --gate page-faults -- ./app"));
    succeed("rm -rf .git");
    EXPECT_TRUE(contains(advice("-- ./app", "-- ./app"),
                         "\npmubench run --keep -o ../base.json --gate page-faults -- ./app\n"));
}

TEST(KeptRecord, ReadsBackAndNeverLeadsOutOfItsFolder) {
    std::mt19937 random(16);
    const auto word = [&] {
        std::string text = "x";
        while (random() % 8 != 0) {
            text += std::string_view("a :'\"\\\n$=#")[random() % 10];
        }
        return text;
    };
    for (int i = 0; i < 200; ++i) {
        KeptProgram kept{.store = word(), .command = {word(), "", word()}, .directory = "/" + word()};
        kept.invoked = kept.program = kept.directory / word();
        kept.files[kept.program] = kept.named_code[word()] = "0123456789abcdef";
        kept.asked_by_path = {word()};
        ASSERT_EQ(KeptProgram::from_text(kept.to_text()), kept);
        kept.files[i % 2 == 0 ? "/../" + word() : word()] = "0123456789abcdef";
        ASSERT_TRUE(contains(KeptProgram::from_text(kept.to_text()).refusal, "damaged"));
    }
}

} // namespace
} // namespace pmubench::test
