#include "analysis/io/read.h"
#include "collector/engine/run/run.h"
#include "tests/support/repository.h"

namespace pmubench::test {
namespace {

class Against : public RepositoryTest {
  protected:
    Finished against_main(const std::string& rest = "--build make -- ./app") const {
        return shell("ab --against main " + rest);
    }

    // With 200 pages on main and 800 in the candidate, each side has run its own program.
    static void expect_600_more(const Finished& done, const std::string& benchmark = "") {
        ASSERT_EQ(done.status, 1) << done.err << done.out;
        EXPECT_NEAR(done.json().row("page-faults", benchmark)["candidate"].number() -
                        done.json().row("page-faults", benchmark)["baseline"].number(),
                    600, 40);
    }

    static std::string table(const std::string& name, const std::string& build, const std::string& command) {
        return "[[benchmark]]\nname = '" + name + "'\nbuild = '" + build + "'\ncommand = '" + command + "'\n";
    }
};

TEST_F(Against, FindsARegressionAndRecordsBothCommits) {
    succeed("pages 800; commit slower");
    const Finished done = against_main("-o ../r.json --build make -- ./app");
    expect_600_more(done);
    for (const Json& report : {done.json(), box.pmubench({"compare", "r.json", "--format", "json"}).json()}) {
        EXPECT_EQ(report["baseline_commit"].text(), commit_of("main"));
        EXPECT_EQ(report["candidate_commit"].text(), commit_of("work"));
    }
    EXPECT_EQ(shell("ab --against work --revision main --build make -- ./app").status, 0);
    EXPECT_EQ(builds(), 2U);
}

TEST_F(Against, TakesTheMergeBaseForThreeDots) {
    succeed("commit second; git checkout -q main; pages 800; commit slower; git checkout -q work");
    EXPECT_TRUE(contains(succeed("ab --against main... --dry-run -- true"), "baseline: " + commit_of("main^")));
    EXPECT_TRUE(
        contains(succeed("ab --against work... --revision main --dry-run -- true"), "baseline: " + commit_of("main^")));
    EXPECT_FALSE(box.exists("cache"));
}

TEST_F(Against, UncommittedChangesAreTheCandidate) {
    succeed("echo '#define PAGES 800' > new.h; echo '#include \"new.h\"' > pages.h");
    const Finished done = against_main();
    expect_600_more(done);
    EXPECT_TRUE(contains(done.json()["candidate_name"].text(), "uncommitted"));
    EXPECT_EQ(against_main("--revision HEAD --build make -- ./app").status, 0);
    succeed("git checkout pages.h; rm new.h; git update-index --assume-unchanged pages.h; pages 800");
    expect_600_more(against_main());
    succeed("git rm -q Makefile");
    EXPECT_EQ(against_main().json().row("compile-status")["candidate"].text(), "fail");
}

TEST_F(Against, ChangesNothingOfTheUsersEvenWhenKilledOrRunFromAHook) {
    succeed(R"sh(pages 300; git stash -q; pages 400; git add pages.h; pages 800; echo 1 > data; touch app.c
        for hook in post-checkout reference-transaction post-index-change fsmonitor; do
            printf '#!/bin/sh\ntouch "$BOX/hooked"\n' > .git/hooks/$hook; chmod +x .git/hooks/$hook
        done
        git config core.fsmonitor "$PWD/.git/hooks/fsmonitor"; git config --global core.hooksPath "$PWD/.git/hooks")sh");
    const std::string state = "find . -printf '%p %s %T@ %C@\\n' | sort";
    const std::string before = succeed(state);
    EXPECT_EQ(shell("sh -c 'echo $$ > ../pid; exec pmubench ab --against main "
                    "--build \"make; kill -KILL $$; sleep 100\" -- ./app'")
                  .status,
              137);
    expect_600_more(shell("export GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/index; ab --against main --build "
                          "'make && git -c core.hooksPath=none add app' "
                          "--prepare 'echo 2 > data; [ -z \"$GIT_DIR\" ]' -- ./app"));
    EXPECT_EQ(succeed(state), before);
    EXPECT_FALSE(box.exists("hooked"));
}

TEST_F(Against, NoSideUsesWhatTheUserHasBuilt) {
    for (const std::string ignored : {"", "app*"}) {
        succeed("echo '" + ignored + "' > .git/info/exclude; pages 500; make; pages 800; touch app.o app");
        expect_600_more(against_main());
        const Finished unbuilt = against_main("-- ./app");
        EXPECT_EQ(unbuilt.status, 3);
        EXPECT_EQ(unbuilt.json().count_notes("file-withheld"), 1U);
    }
}

TEST_F(Against, NorAGeneratedSourceOrScript) {
    succeed(R"sh(git checkout -q main; git mv pages.h pages.in; printf 'pages.h\nrun\n' > .gitignore; commit generated
                 git checkout -q -B work; echo '#define PAGES 800' | tee pages.in > pages.h)sh");
    expect_600_more(against_main("--build '[ -e pages.h ] || cp pages.in pages.h; make' -- ./app"));
    succeed(R"sh(printf '#!/bin/sh\n' > run.in; git add run.in; install run.in run)sh");
    const Finished done = against_main("--build '[ ! -e run.in ] || install run.in run' -- ./run");
    EXPECT_EQ(done.status, 4);
    EXPECT_EQ(done.json().count_notes("not-in-baseline"), 1U);
}

TEST_F(Against, BothSidesGetUntrackedInputs) {
    succeed(
        R"sh(mkdir data bench; echo data > .git/info/exclude; echo 1 > data/in; echo 2 > 'two words'; echo 3 > ../beside
        echo 'cat ../data/in ../two* - "$1"; ../app' > bench/run.sh; echo 4 > bench/stdin; pages 800)sh");
    box.write("repo/bench/s.toml", table("b", "make -C ..", "sh run.sh ../../beside") +
                                       "input = 'stdin'\nexpected-output = \"1\\n2\\n4\\n3\"\n");
    expect_600_more(against_main("--suite bench/s.toml"));
    expect_600_more(shell("cd ..; ab --against main --suite repo/bench/s.toml"));
    EXPECT_EQ(builds(), 2U);
}

TEST_F(Against, ABuildGetsTheUntrackedFilesThatItNeeds) {
    succeed("git checkout -q main; echo 'app: table.txt' >> Makefile; commit table; git checkout -q -B work; "
            "echo 1 > table.txt; pages 800");
    expect_600_more(against_main());
    succeed("cp app.c driver.c");
    expect_600_more(against_main("--build 'cc driver.c' -- ./a.out"));
}

TEST_F(Against, AbsolutePathsLeadIntoEachSide) {
    succeed("pages 800; make; ln -s repo ../link");
    for (const std::string top : {"$PWD", "$BOX/link"}) {
        expect_600_more(against_main("--cache .cache --build \"make -C " + top + "\" -- " + top + "/app"));
    }
    expect_600_more(shell("PATH=$PWD:$PATH; ab --against main --build make -- app"));
    EXPECT_FALSE(contains(succeed("git status --short"), "cache"));
    const Finished shared = against_main("--build 'cc app.c -o \"$BOX/app\"'\" && ls $BOX/app\" -- $BOX/app");
    EXPECT_EQ(shared.status, 3);
    EXPECT_TRUE(contains(shared.out, "which all sides would share"));
}

TEST_F(Against, BothSidesHavePathsAndEnvironmentsOfOneLength) {
    succeed("pages 201; ab --against main -- sh -c '{ pwd; env; } | wc -c >> $BOX/sizes; pwd >> $BOX/places' || true");
    EXPECT_EQ(succeed("sort -u ../sizes | wc -l; sort -u ../places | wc -l"), "1\n2\n");
}

TEST_F(Against, ABenchmarkThatTheBaselineLacksIsAdded) {
    const std::string old = table("old", "make", "./app");
    const std::string more = table("new", "make new", "./new") + table("mode", "", "grep -q mode app.c");
    box.write("repo/s.toml", old);
    succeed("git checkout -q main; commit suite; git checkout -q -B work; cp app.c new.c; echo '// mode' >> app.c; "
            "commit new");
    box.write("repo/s.toml", old + more);
    const Finished done = against_main("--suite s.toml");
    EXPECT_EQ(done.status, 0) << done.out;
    EXPECT_EQ(done.json().count_notes("not-in-baseline"), 2U);
    EXPECT_EQ(done.json().row("page-faults", "new")["verdict"].text(), "added");
    EXPECT_EQ(done.json().row("page-faults", "old")["verdict"].text(), "unchanged");

    box.write("repo/untracked.toml", old + table("new", "make new", "./new"));
    EXPECT_EQ(against_main("--suite untracked.toml").status, 0);
    EXPECT_EQ(against_main("--suite s.toml --include new").status, 4);
    box.write("repo/s.toml", table("other", "make", "./app") + table("old", "make new", "./new"));
    EXPECT_EQ(against_main("--suite s.toml").status, 3);
}

TEST_F(Against, ABrokenSideNeverPasses) {
    succeed("echo broken > pages.h; commit broken");
    EXPECT_EQ(against_main().status, 1);
    EXPECT_EQ(shell("ab --against work --revision main --build make -- ./app").status, 3);
}

TEST_F(Against, ChecksSubmodulesOutAtEachSidesCommit) {
    succeed(R"sh(git init -q ../inner; (cd ../inner; pages 200; commit small)
        git init -q ../lib; (cd ../lib; git submodule -q add ../inner; commit inner)
        git checkout -q main; git submodule -q add ../lib; git submodule -q update --init --recursive
        echo '#include "lib/inner/pages.h"' > pages.h; commit lib; git checkout -q -B work
        (cd lib/inner; pages 800))sh");
    expect_600_more(against_main());
    succeed("(cd lib/inner; commit large; cd ..; commit large); commit large");
    expect_600_more(against_main());
    expect_600_more(against_main("--revision work --build make -- ./app"));
    succeed("git rm -q lib; pages 800; commit gone");
    expect_600_more(against_main());
    EXPECT_EQ(builds(), 4U);
}

TEST_F(Against, SaysWhichGitCommandBringsAMissingCommit) {
    succeed("pages 800; commit slower; git clone -q --depth 1 file://$PWD ../shallow; git clone -q . ../whole");
    const auto follow_advice = [&](const std::string& clone, const std::string& revision) {
        const std::string gate = "cd ../" + clone + "; ab --against " + revision + " --build make -- ./app";
        const Finished refused = shell(gate);
        EXPECT_EQ(refused.status, 2);
        const std::size_t start = refused.err.find('`') + 1;
        succeed("cd ../" + clone + "; " + refused.err.substr(start, refused.err.find('`', start) - start));
        expect_600_more(shell(gate));
    };
    follow_advice("whole", "main");
    follow_advice("shallow", "HEAD~1");
    follow_advice("shallow", "origin/main...");
    EXPECT_TRUE(contains(shell("ab --against --all -- true").err, "there is no commit '--all'"));
}

TEST_F(Against, WorksInShallowAndPartialClonesAndLinkedTrees) {
    succeed("git tag -a v1 -m v1; pages 800; commit slower; git config uploadpack.allowFilter true; "
            "git clone -q --depth 2 file://$PWD ../shallow; git clone -q --filter=blob:none file://$PWD ../partial; "
            "git worktree add -q --detach ../linked");
    for (const std::string clone : {"shallow", "partial", "linked"}) {
        expect_600_more(shell("cd ../" + clone + "; ab --against HEAD~ --build 'git describe && make' -- ./app"));
    }
}

TEST_F(Against, ReusesABuildOnlyWithTheSameSettingsAndFiles) {
    succeed("pages 800");
    const auto builds_of = [&](const std::string& before, const std::string& options) {
        const std::size_t earlier = builds();
        expect_600_more(shell(before + " ab --against main " + options + " --build make -- ./app"));
        return builds() - earlier;
    };
    EXPECT_EQ(builds_of("", "--setup 'mkdir out'"), 2U);
    EXPECT_EQ(builds_of("export GITHUB_RUN_ID=2;", "--setup 'mkdir out'"), 0U);
    EXPECT_EQ(builds_of("export CFLAGS=-O1;", ""), 2U);
    EXPECT_EQ(builds_of("echo >> app.c;", "--cleanup 'cp /bin/true app'"), 1U);
    EXPECT_EQ(builds_of("", "--cache-size 1"), 2U);
    EXPECT_EQ(succeed("ls ../cache/pmubench"), "CACHEDIR.TAG\n");
}

TEST_F(Against, ASweepThatRebuildsOneProgramIsRightFromTheCacheToo) {
    box.write("repo/s.toml", table("b", "cc -DMORE={n} app.c", "./a.out") + "parameters = { n = [0, 1000] }\n");
    succeed("git checkout -q main; pages 200+MORE; commit sweep; git checkout -q -B work");
    for (const std::string pages : {"201", "202"}) {
        EXPECT_EQ(shell("pages " + pages + "+MORE; ab --against main --suite s.toml --threshold 40%").status, 0);
    }
}

TEST_F(Against, TwoInvocationsShareTheCache) {
    // The first is within its build, and wants an empty cache, while the second runs from start to end.
    const Finished done = shell(R"sh(pages 800
        build='if mkdir $BOX/first; then until [ -e $BOX/go ]; do sleep 0.05; done; fi; make'
        ab --against main --build "$build" -- ./app > ../first.json & 
        until [ -e ../first ]; do sleep 0.05; done
        ab --against main --cache-size 0 --build "$build" -- ./app > ../second.json; echo $?
        touch ../go; wait $!; echo $?)sh");
    EXPECT_EQ(done.out, "1\n1\n") << done.err;
    expect_600_more({1, box.read("first.json")});
    expect_600_more({1, box.read("second.json")});
}

TEST_F(Against, ResumesOnlyWithTheSameSources) {
    box.write("repo/s.toml", table("a", "make", "./app") + "setup = 'echo >> $BOX/a'\n" + table("b", "", "./app") +
                                 "setup = '[ -e $BOX/go ] || { kill -INT $(cat $BOX/pid); sleep 100; }'\n");
    const std::string run = "sh -c 'echo $$ > ../pid; exec pmubench ab --against main --suite s.toml -o r.json -r 3 "
                            "--gate page-faults --format json --resume'";
    EXPECT_EQ(shell("pages 800; " + run).status, 130);
    EXPECT_TRUE(contains(shell("touch ../go; pages 900; " + run).err, "have changed"));
    expect_600_more(shell("pages 800; rm -r ../cache; " + run), "b");
    EXPECT_EQ(box.read("a"), "\n\n");
}

TEST_F(Against, RefusesWhatWouldCompareNothing) {
    box.write("s.toml", table("b", "", "true"));
    box.write("repo/s.toml", table("a", "", "true") + table("b", "", "true") + "directory = '..'\n");
    for (const auto& [options, cause] : std::vector<std::pair<std::string, std::string>>{
             {"--revision main true true", "--revision needs --against"},
             {"--against main true true", "one command after --"},
             {"--against main --wrap env -- true", "--wrap does not go with --against"},
             {"--against main --suite s.toml --build make", "--build does not go with --suite"},
             {"--against main --suite s.toml", "b runs outside"},
             {"--against main --cache app.c -- true", "another folder with --cache"},
             {"--against main --cache-size 3s -- true", "expected a size"},
             {"--against main..work -- true", "A...B"}}) {
        const Finished done = shell("ab " + options);
        EXPECT_EQ(done.status, 2) << options;
        EXPECT_TRUE(contains(done.err, cause));
    }
}

TEST_F(Against, AnInstalledProgramDoesNotPassForTheBuiltOne) {
    const Finished done = shell("make -s; mkdir ../bin; mv app ../bin; pages 800; PATH=$PATH:$BOX/bin; "
                                "ab --against main --build make -- app");
    EXPECT_EQ(done.status, 4);
    EXPECT_TRUE(contains(Json::parse(done.out).note("installed-program"), "write ./app"));
    EXPECT_EQ(shell("PATH=$PWD:$PATH:$BOX/bin; ab --against main --build make -- app").status, 1);
}

TEST_F(Against, NorDoesOneInALinkedBuildFolder) {
    succeed("mkdir ../scratch; cc app.c -o ../scratch/app; ln -s $BOX/scratch out; echo out > .gitignore; commit link");
    const Finished done = shell("pages 800; ab --against HEAD --build 'test -d out' -- out/app");
    EXPECT_EQ(done.status, 4) << done.err << done.out;
    EXPECT_TRUE(contains(done.json().note("installed-program"), "link"));
}

TEST_F(Against, AnEditRemakesATrackedFileThatIsMadeFromIt) {
    succeed(R"(printf 'pages.h: pages.in\n\tcp $< $@\n' >> Makefile; cp pages.h pages.in; commit generated)");
    succeed("echo '#define PAGES 800' > pages.in; touch -d '1 hour ago' pages.in");
    expect_600_more(shell("ab --against HEAD --build make -- ./app"));
}

TEST_F(Against, BuildsAgainWhenAToolThatTheBuildNamesHasChanged) {
    const std::string build = "--revision HEAD --build \"$BOX/tool\" -- ./app";
    succeed("commit next; printf '#!/bin/sh\\nmake\\n' > ../tool; chmod +x ../tool");
    EXPECT_EQ(against_main(build).status, 0);
    EXPECT_EQ(against_main(build).status, 0);
    EXPECT_EQ(builds(), 2U);
    succeed("echo true >> ../tool");
    EXPECT_EQ(against_main(build).status, 0);
    EXPECT_EQ(builds(), 4U);
}

TEST_F(Against, ABenchmarkWhoseFolderMovedIsNotNew) {
    box.write("repo/s.toml",
              table("same", "true", "true") + table("app", "cc app.c -o app", "./app") + "directory = 'x'");
    succeed("mkdir x; git mv app.c pages.h x; commit x; git mv x y; sed -i \"s/'x'/'y'/\" s.toml; commit y");
    EXPECT_EQ(shell("ab --against HEAD~ --suite s.toml").status, 3);
}

TEST_F(Against, ACopyOfARequestRunsOtherSources) {
    succeed("pages 800; make; rm ../builds; mkdir ../kept; mv app ../kept; git checkout -q pages.h");
    Suite one{.path = box.write("repo/s.toml", ""), .benchmarks = {{}}};
    one.benchmarks[0].sides = {{.workload = {.key = {"b"}, .command = {"./app"}},
                                .build = "echo >> " + box.path("builds") + "; cc app.c -o app"}};
    Request request{.suite = paired_suite(one, one), .cache = {box.path("cache")}, .options = {.runs = 1}};
    request.sources = {{.revision = "main"}, {.folder = box.path("kept")}};
    const Result result = run_request(request).result;
    const auto faults = [&](std::size_t side) { return (*result.series.at(side).find("page-faults"))[0].value(); };
    EXPECT_NEAR(faults(1) - faults(0), 600, 40);
    EXPECT_EQ(builds(), 1U);
}

} // namespace
} // namespace pmubench::test
