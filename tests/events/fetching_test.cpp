// scripts/event-tables, on a tiny package.
#include "tests/support/support.h"

namespace pmubench::test {
namespace {

class FetchingTables : public testing::Test {
  protected:
    void SetUp() override {
        if (!is_installed("dpkg-deb")) {
            GTEST_SKIP() << "needs dpkg-deb";
        }
        const Finished made = box.shell(R"sh(set -e
            arch=linux/tools/perf/pmu-events/arch
            mkdir -p $arch/x86 $arch/arm64 linux/LICENSES/preferred root/DEBIAN bin
            touch linux/COPYING linux/LICENSES/preferred/GPL-2.0
            for version in 1 2; do
                echo $version | tee $arch/x86/mapfile.csv > $arch/arm64/mapfile.csv
                tar -czf root/linux-source-9.tar.gz linux
                printf 'Package: linux-source-9\nVersion: %s\nArchitecture: all\nMaintainer: t\nDescription: t\n' \
                    $version > root/DEBIAN/control
                chmod 755 root/DEBIAN; dpkg-deb -b root $version.deb
            done)sh");
        ASSERT_EQ(made.status, 0) << made.err;
    }
    static std::string fetch(int version) {
        return "XDG_CACHE_HOME=$PWD/cache " + source_path("scripts/event-tables") + " --deb " +
               std::to_string(version) + ".deb tables";
    }
    std::string tables() const {
        return box.shell("cat tables/SOURCE tables/x86/mapfile.csv tables/arm64/mapfile.csv").out;
    }

    Sandbox box;
    const std::string first = "linux-source-9 1\n1\n1\n", second = "linux-source-9 2\n2\n2\n";
};

TEST_F(FetchingTables, AreWholeOrAbsentAfterAKillOrAFullDisk) {
    for (const std::string fault : {"kill -9 $PPID; exit 1", "echo No space left >&2; exit 1"}) {
        for (int step = 1; step <= 4; ++step) {
            SCOPED_TRACE(fault + " at " + std::to_string(step));
            ASSERT_EQ(box.shell("rm -rf cache moves; " + fetch(1)).status, 0);
            box.write("bin/mv", "#!/bin/sh\necho >> moves; [ $(wc -l < moves) != " + std::to_string(step) + " ] || { " +
                                    fault + "; }\nexec /bin/mv \"$@\"\n");
            EXPECT_NE(box.shell("chmod +x bin/mv; PATH=$PWD/bin:$PATH " + fetch(2)).status, 0);
            EXPECT_TRUE(tables() == first || !box.exists("tables")) << tables();
            EXPECT_EQ(box.shell(fetch(2)).status, 0);
            EXPECT_EQ(tables(), second);
            EXPECT_EQ(box.shell("ls -d tables*").out, "tables\n");
        }
    }
}

TEST_F(FetchingTables, ADamagedCopyInTheCacheIsMadeAgain) {
    box.shell(fetch(1) + "; rm -r tables; truncate -s -60 cache/pmubench/event-tables/*");
    EXPECT_EQ(box.shell(fetch(1)).status, 0);
    EXPECT_EQ(tables(), first);
}

TEST_F(FetchingTables, TwoAtOnceBothSucceed) {
    EXPECT_EQ(box.shell(fetch(1) + " & " + fetch(1) + " && wait $!").status, 0);
    EXPECT_EQ(tables(), first);
}

} // namespace
} // namespace pmubench::test
