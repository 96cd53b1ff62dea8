#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "tests/support/support.h"

#include <filesystem>

namespace pmubench::test {
namespace {

TEST(File, AFailedWriteLeavesTheOldContentAndNoDraft) {
    const Sandbox sandbox;
    const std::string path = sandbox.write("result", "old");
    const auto fail_midway = [](std::ostream& out) {
        out << std::string(200'000, 'x');
        throw Error("stopped");
    };
    EXPECT_EQ(error_of([&] { write_atomically(path, fail_midway); }), "stopped");
    EXPECT_EQ(sandbox.read("result"), "old");
    EXPECT_EQ(sandbox.shell("ls -A").out, "result\n");
}

TEST(File, ReplacesWhatALinkPointsToAndKeepsItsMode) {
    const Sandbox sandbox;
    sandbox.shell("echo old >real; chmod 640 real; ln -s real link");
    write_atomically(sandbox.path("link"), [](std::ostream& out) { out << "new"; });
    EXPECT_EQ(sandbox.read("real"), "new");
    EXPECT_TRUE(std::filesystem::is_symlink(sandbox.path("link")));
    EXPECT_EQ(sandbox.shell("stat -c %a real").out, "640\n");
}

TEST(File, NamesWhyItCannotWrite) {
    const Sandbox sandbox;
    EXPECT_TRUE(contains(error_of([&] { check_writable(sandbox.path("no/out.json")); }), "No such file"));
    EXPECT_TRUE(contains(error_of([&] { check_writable(sandbox.path()); }), "Is a directory"));
    EXPECT_EQ(error_of([] { write_atomically("/dev/full", [](std::ostream& out) { out << "x"; }); }),
              "cannot write /dev/full: No space left on device");
}

TEST(File, RefusesEndlessInput) {
    EXPECT_EQ(error_of([] { read_file("/dev/zero", 1000); }),
              "/dev/zero: the file is larger than the limit of 1000 bytes");
}

} // namespace
} // namespace pmubench::test
