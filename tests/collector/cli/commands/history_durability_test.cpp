#include "analysis/io/history/sqlite.h"
#include "tests/analysis/history/lab.h"

#include <fmt/core.h>
#include <unistd.h>

namespace pmubench::test {
namespace {

class HistoryDurability : public testing::Test {
  protected:
    void save_night(int night, int benchmarks = 20) const {
        Result result;
        for (int i = 0; i < benchmarks; ++i) {
            result.series.push_back(series_of(fmt::format("b{}", i), {{"wall-time", {1.0 + night, 1.5}}}));
        }
        sandbox.save(fmt::format("{}.json", night), Lab::dated(result, night));
    }

    // How many results there are, as pmubench finds them first. Each must be whole, in a file that is sound.
    std::int64_t whole_results(const std::string& name = "lab.db") const {
        const Finished listed = sandbox.pmubench({"history", "list", "--db", name, "--format", "json"});
        if (listed.status != 0) {
            EXPECT_TRUE(contains(listed.err, "there is no history here"));
            return 0;
        }
        const SqlConnection connection(sandbox.path(name), false);
        SqlStatement facts(connection, "SELECT (SELECT * FROM pragma_integrity_check), count(*), "
                                       "total(benchmarks) - (SELECT count(*) FROM measurements), "
                                       "count(*) - (SELECT count(*) FROM documents WHERE json_valid(json)), "
                                       "count(*) - (SELECT count(*) FROM stored_night) FROM results");
        EXPECT_TRUE(facts.next());
        EXPECT_EQ(facts.text(0), "ok");
        EXPECT_EQ(facts.integer(1), static_cast<std::int64_t>(listed.json()["rows"].size()));
        EXPECT_EQ(std::vector({facts.integer(2), facts.integer(3), facts.integer(4)}), std::vector<std::int64_t>(3));
        return facts.integer(1);
    }

    Sandbox sandbox;
};

// Each call that changes a file is a moment after which the disk holds something else.
TEST_F(HistoryDurability, SurvivesKill9AtEveryStepOfWriting) {
    if (sandbox.shell("strace -o /dev/null true").status != 0) {
        GTEST_SKIP() << "strace is not installed, or may not trace here";
    }
    save_night(0);
    save_night(1);
    ASSERT_EQ(sandbox.pmubench({"history", "add", "--db", "one.db", "0.json"}).status, 0);
    for (const std::int64_t before : {0, 1}) {
        int kills = 0;
        for (const std::string call : {"pwrite64", "fsync,fdatasync", "?unlink,unlinkat"}) {
            for (int step = 1;; step += call == "pwrite64" ? 5 : 1, ++kills) {
                const Finished added = sandbox.shell(fmt::format(
                    "rm -f lab.db lab.db-journal; {} ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e 'trace={}' "
                    "-e 'inject={}:signal=KILL:when={}' pmubench history add --db lab.db 1.json",
                    before > 0 ? "cp one.db lab.db;" : "", call, call, step));
                const std::int64_t gained = whole_results() - before;
                ASSERT_TRUE(gained == 1 || (gained == 0 && added.status != 0)) << call << ' ' << step;
                if (added.status == 0) {
                    break;
                }
                ASSERT_EQ(added.status, 128 + 9) << added.err;
                ASSERT_EQ(sandbox.pmubench({"history", "add", "--db", "lab.db", "1.json"}).status, 0);
                ASSERT_EQ(whole_results(), before + 1) << call << ' ' << step;
            }
        }
        EXPECT_GE(kills, 10);
    }
}

TEST_F(HistoryDurability, SurvivesAFullDisk) {
    if (sandbox.shell("mkdir small && unshare -rm mount -t tmpfs tmpfs small").status != 0) {
        GTEST_SKIP() << "mount namespaces are not allowed here";
    }
    save_night(0);
    save_night(1, 1500);
    // The disk is too small first for the journal, then for the database.
    ASSERT_EQ(sandbox.pmubench({"history", "add", "--db", "one.db", "0.json"}).status, 0);
    for (const std::size_t spare : {4 << 10, 128 << 10}) {
        const Finished added = sandbox.shell(fmt::format(
            "unshare -rm sh -c 'mount -t tmpfs -o size={} tmpfs small && "
            "cp one.db small/lab.db && pmubench history add --db small/lab.db 1.json; s=$?; cp small/* .; exit $s'",
            sandbox.read("one.db").size() + spare));
        EXPECT_EQ(added.status, 2);
        EXPECT_TRUE(contains(added.err, "small/lab.db: database or disk is full"));
        EXPECT_EQ(whole_results(), 1);
    }
    EXPECT_EQ(sandbox.pmubench({"history", "add", "--db", "lab.db", "1.json"}).status, 0);
    EXPECT_EQ(whole_results(), 2);
}

TEST_F(HistoryDurability, SurvivesALimitOnTheFileSize) {
    save_night(0);
    save_night(1, 1500);
    const Finished added = sandbox.shell("pmubench history add --db lab.db 0.json && ulimit -f 200 && "
                                         "pmubench history add --db lab.db 1.json");
    EXPECT_EQ(added.status, 2);
    EXPECT_TRUE(contains(added.err, "lab.db: disk I/O error"));
    EXPECT_EQ(whole_results(), 1);
}

TEST_F(HistoryDurability, NeedsWriteAccessOnlyToWriteOrToRecover) {
    // In a user namespace of its own, root too is bound by permissions.
    const std::string bound = geteuid() == 0 ? "unshare -U " : "";
    if (sandbox.shell(bound + "pmubench --version").status != 0) {
        GTEST_SKIP() << "user namespaces are not allowed here";
    }
    save_night(0);
    save_night(1);
    ASSERT_EQ(sandbox.shell("mkdir kept && pmubench history add --db kept/lab.db 0.json").status, 0);
    const auto without_writing = [&](const std::string& paths, const std::string& verb) {
        return sandbox.shell(
            fmt::format("chmod a-w {0}; {1}pmubench history {2} --db kept/lab.db; s=$?; chmod u+w {0}; exit $s", paths,
                        bound, verb));
    };
    EXPECT_EQ(without_writing("kept kept/lab.db", "check").status, 0);
    EXPECT_TRUE(contains(without_writing("kept/lab.db", "add 1.json").err, "kept/lab.db: attempt to write a readonly"));
    EXPECT_TRUE(contains(without_writing("kept", "add 1.json").err, "its folder must be writable"));

    // A copy that is taken while a large change spills into the file is what a crash would leave.
    sandbox.shell("cp kept/lab.db .");
    const SqlConnection writer(sandbox.path("lab.db"), false);
    writer.execute("PRAGMA cache_size = 1; BEGIN; UPDATE stored_document SET json = zeroblob(500000)");
    sandbox.shell("cp lab.db lab.db-journal kept");
    EXPECT_TRUE(contains(without_writing("kept/lab.db", "check").err, "a write to it was cut short"));
    EXPECT_EQ(whole_results("kept/lab.db"), 1);
}

TEST_F(HistoryDurability, EightWritersAtOnceLoseNothingAndRepeatNothing) {
    for (int night = 0; night <= 16; ++night) {
        save_night(night);
    }
    const Finished all = sandbox.shell(R"(
        for writer in 0 1 2 3 4 5 6 7; do
            for night in $writer 16 $((writer + 8)); do
                pmubench history add -q --db lab.db $night.json || echo "add $night failed"
                pmubench history list --db lab.db >/dev/null || echo "list failed"
            done &
        done
        wait)");
    EXPECT_EQ(all.out + all.err, "");
    EXPECT_EQ(whole_results(), 17);
}

} // namespace
} // namespace pmubench::test
