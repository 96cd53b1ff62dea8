#include "analysis/io/read.h"
#include "tests/support/json.h"
#include "tests/support/repository.h"

#include <set>

namespace pmubench::test {
namespace {

// The program prints a time that follows from its work, and is 10% longer if its functions lie in the order of their
// source, as they do until they are shuffled. No clock is involved.
class LinkOrdersTest : public RepositoryTest {
  protected:
    void SetUp() override {
        RepositoryTest::SetUp();
        if (IsSkipped() || !is_installed("ld.lld")) {
            GTEST_SKIP() << "needs git, cc, make and lld";
        }
        box.write("repo/app.c", R"(
            #include "pages.h"
            #include <stdio.h>
            #define F(n) __attribute__((section(".text.f" #n))) int f##n(void) { return n; }
            F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9)
            int main(void) {
                int (*all[])(void) = {f0, f1, f2, f3, f4, f5, f6, f7, f8, f9}, in_order = 1;
                for (int i = 1; i < 10; ++i) in_order &= (char*)all[i - 1] < (char*)all[i];
                printf("took %d\n", PAGES % 2 && in_order ? PAGES * 11 / 10 : PAGES);
            })");
        box.write("repo/Makefile", "app: app.o\n\tcc $(LDFLAGS) -o $@ $<\n\techo >> $(BOX)/builds\n"
                                   "app.o: app.c pages.h\n\tcc -c app.c\n\techo >> $(BOX)/compiles\n");
        write_suite("make");
        succeed("commit program; git branch -f main");
    }

    void write_suite(const std::string& build, const std::string& program = "./app", const std::string& more = "") {
        box.write("repo/s.toml", more + "[[benchmark]]\nname = 'b'\nbuild = '''" + build + "'''\ncommand = ['" +
                                     program +
                                     "']\n[[benchmark.extract]]\nmetric = 'took'\npattern = 'took (\\d+)'\n"
                                     "unit = 'seconds'\n");
    }
    // An odd number of pages is unlucky as built.
    Json gate(const std::string& script, const std::string& options = "--against main --layouts 5") {
        const Finished done = shell(script +
                                    "; pmubench ab -q --warmup 0 --seed 1 -r 5 --gate took --select took "
                                    "--suite s.toml -o ../r.json --format json " +
                                    options);
        EXPECT_TRUE(done.status == 0 || done.status == 1) << done.err << done.out;
        report = done.out;
        return Json::parse(done.out);
    }
    void expect_luck(const Json& judged) const {
        EXPECT_EQ(judged["verdict"].text(), "passed") << report;
        EXPECT_EQ(judged.row("took")["layouts"].number(), 5) << report;
        EXPECT_NEAR(judged.row("took")["ratio"].number(), 1.005, 1e-9);
    }
    void expect_as_built(const Json& judged, const std::string& reason) const {
        EXPECT_EQ(judged["verdict"].text(), "regressed");
        EXPECT_EQ(judged.count_notes("not-relinked"), 1U);
        EXPECT_NE(report.find(reason), std::string::npos) << report;
    }
    void use_cmake() {
        box.write("repo/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.10)
            set(CMAKE_C_COMPILER_FORCED ON)
            project(p C)
            set(CMAKE_C_COMPILER_LAUNCHER sh -c "echo >> $ENV{BOX}/compiles && exec \"\$0\" \"\$@\"")
            add_executable(app app.c))");
        succeed("commit cmake; git branch -f main");
    }
    // Of every file below a folder of the sandbox.
    std::string state_of(const std::string& folder) const {
        return succeed("cd ../" + folder +
                       "; find . -type f ! -name '*.lock' ! -path '*/.git/*' -printf '%p %T@ ' "
                       "-exec cksum {} ';' | sort");
    }

    std::string report;
};

TEST_F(LinkOrdersTest, ALuckyLinkPassesWithoutRecompilingAndTheCacheStaysAsBuilt) {
    EXPECT_EQ(gate("pages 201", "--against main --layouts 1")["verdict"].text(), "regressed");
    const std::string cached = state_of("cache");
    expect_luck(gate("true"));
    EXPECT_EQ(builds(), 12U);
    EXPECT_EQ(box.read("compiles").size(), 2U);
    EXPECT_EQ(state_of("cache"), cached);

    const Json again = Json::parse(succeed("pmubench compare ../r.json --select took --format json"));
    expect_luck(again);
    EXPECT_EQ(again.row("took")["remark"].text(), "over 5 link orders; as built +10.5%");
    const std::vector<std::uint64_t> layouts = read_result(box.path("r.json")).series.at(1).layouts;
    EXPECT_EQ(std::ranges::count(layouts, 0U), 5);
    EXPECT_EQ(std::set(layouts.begin(), layouts.end()).size(), 6U);
}

TEST_F(LinkOrdersTest, MoreWorkIsFoundInEveryOrderAndLayoutsAreAddedOnlyUntilItIs) {
    write_suite("cc $PMUBENCH_LAYOUT_FLAGS app.c -o app");
    const Finished done = shell("pages 210; pmubench ab -q --against main --suite s.toml --gate took --select took "
                                "--profile function --profile-runs 1 --format json");
    const Json row = Json::parse(done.out).row("took");
    EXPECT_EQ(done.status, 1) << done.err;
    EXPECT_NEAR(row["ratio"].number(), 1.05, 1e-9);
    EXPECT_EQ(row["layouts"].number(), 10);
    EXPECT_EQ(row["n"].number(), 20);
}

TEST_F(LinkOrdersTest, ALargeChangeNeedsNoRelinksAndEqualProgramsSettleNothing) {
    EXPECT_EQ(gate("pages 300")["verdict"].text(), "regressed");
    EXPECT_EQ(builds(), 2U);
    // The same program can still be slower, here by its data.
    box.write("repo/run", "#!/bin/sh\n./app > /dev/null; cat data\n");
    write_suite("make", "./run");
    const Json judged = gate("pages 200; chmod +x run; echo took 100 > data; commit data; git branch -f main; "
                             "echo took 110 > data");
    EXPECT_EQ(judged["verdict"].text(), "regressed");
    EXPECT_EQ(judged.count_notes("same-program"), 1U);
    EXPECT_NE(report.find("byte for byte"), std::string::npos);
    EXPECT_EQ(judged.row("took")["layouts"].number(), 5);
}

TEST_F(LinkOrdersTest, RelinksABuildThatSetsItsOwnFlags) {
    write_suite("make LDFLAGS=");
    expect_luck(gate("pages 201"));
}

TEST_F(LinkOrdersTest, SaysWhyItCannotRelink) {
    write_suite("[ -e app.o ] || cc -c app.c; cc -fuse-ld=bfd app.o -o app; date +%N >> app");
    expect_as_built(gate("pages 201"), "ignores the flags");
    write_suite("cc app.c -o app $LDFLAGS ${LDFLAGS:+-lno-such-library}");
    expect_as_built(gate("true"), "no-such-library");
    write_suite("cc app.c -o app $LDFLAGS; [ -z \"$LDFLAGS\" ] || sleep 100");
    expect_as_built(gate("true", "--against main --max-time 0.4"), "do not fit into --max-time");
    write_suite("PATH=$WHOLE_PATH make");
    expect_as_built(gate("mkdir ../bin; ln -s $(command -v git) $(command -v pmubench) ../bin; "
                         "export WHOLE_PATH=$PATH PATH=$BOX/bin"),
                    "no linker here can shuffle");
}

TEST_F(LinkOrdersTest, CMakeIsRelinkedThroughItsCache) {
    if (!is_installed("cmake") || !is_installed("ninja")) {
        GTEST_SKIP() << "needs CMake and Ninja";
    }
    use_cmake();
    write_suite("cmake -G Ninja -B out && ninja -C out", "out/app");
    expect_luck(gate("pages 201"));
    EXPECT_EQ(box.read("compiles").size(), 2U);
    EXPECT_EQ(succeed("grep -rl shuffle-sections ../cache || true"), "");
}

TEST_F(LinkOrdersTest, TheVariantsOfASuiteAreRelinkedInACopy) {
    write_suite("make", "./app",
                "[[variant]]\nname = 'old'\ndirectory = 'old'\n[[variant]]\nname = 'new'\ndirectory = 'new'\n");
    succeed("for side in old new; do mkdir $side; cp app.c Makefile pages.h $side; make -C $side; pages 201; done");
    const std::string before = state_of("repo");
    expect_luck(gate("true", "--layouts 5"));
    EXPECT_EQ(box.read("compiles").size(), 2U);
    EXPECT_EQ(state_of("repo"), before);

    // A makefile that names the user's own program cannot be kept from it, but what it does is undone.
    const std::string program = box.read("repo/new/app");
    expect_as_built(gate("printf '\\t[ -z \"$(LDFLAGS)\" ] || cp app %s\\n' $PWD/new/app > rule; "
                         "sed -i '3r rule' new/Makefile",
                         "--layouts 5"),
                    "even from a copy");
    EXPECT_EQ(box.read("repo/new/app"), program);
}

} // namespace
} // namespace pmubench::test
