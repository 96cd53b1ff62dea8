#pragma once

#include "tests/support/support.h"

namespace pmubench::test {

// A git repository in the folder "repo" of a sandbox, with a program that faults in as many pages as pages.h says.
// No load on the machine disturbs that count. The branch main has 200 pages, and work is checked out.
class RepositoryTest : public testing::Test {
  protected:
    void SetUp() override {
        if (!is_installed("git") || !is_installed("cc") || !is_installed("make")) {
            GTEST_SKIP() << "needs git, cc and make";
        }
        box.shell("mkdir repo");
        box.write("repo/app.c", R"(
            #include "pages.h"
            static volatile char memory[PAGES][4096];
            int main(void) { for (int i = 0; i < PAGES; ++i) memory[i][0] = 1; })");
        box.write("repo/Makefile", "app: app.o\n\tcc $(LDFLAGS) -o $@ $<\n\techo >> $(BOX)/builds\napp.o: pages.h\n");
        succeed("git init -q -b main; pages 200; commit first; git checkout -q -b work");
    }

    // In the repository, with the functions `pages N`, `commit MESSAGE` and `ab OPTIONS`.
    Finished shell(const std::string& script) const {
        return box.shell(R"sh(
            export BOX="$PWD" HOME="$PWD" XDG_CACHE_HOME="$PWD/cache" GIT_CONFIG_NOSYSTEM=1
            [ -e .gitconfig ] || printf '[user]\nname=t\nemail=t@t\n[protocol "file"]\nallow=always\n' > .gitconfig
            pages() { echo "#define PAGES $1" > pages.h; }
            commit() { git add -A && git commit -q --allow-empty -m "$1"; }
            ab() { pmubench ab -q -r 3 --warmup 0 --gate page-faults --threshold 40% --format json "$@"; }
            cd repo || exit
        )sh" + script);
    }
    std::string succeed(const std::string& script) const {
        const Finished done = shell("set -e; " + script);
        EXPECT_EQ(done.status, 0) << script << '\n' << done.err << done.out;
        return done.out;
    }
    std::string commit_of(const std::string& revision) const {
        return succeed("git rev-parse " + revision).substr(0, 40);
    }
    std::size_t builds() const { return box.exists("builds") ? box.read("builds").size() : 0; }

    Sandbox box;
};

} // namespace pmubench::test
