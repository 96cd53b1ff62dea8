#include "analysis/model/executables.h"
#include "tests/support/support.h"

namespace pmubench::test {
namespace {

Profile profile_running(const std::string& executable, const std::vector<Site>& sites) {
    Profile profile{.executable = executable};
    for (const Site& site : sites) {
        profile.functions.push_back({site, series_of("", {{"cpu-time", {1, 1, 1}}})});
    }
    return profile;
}

TEST(LikeSizes, AreThoseOfTwoBuildsAndNotOfWhatRunsAProgram) {
    const Site generated{"[anonymous]", "[anonymous]"};
    const Profile app = profile_running("app", {{"app", "work"}});
    const Profile valgrind = profile_running("memcheck-amd64-linux", {generated});
    EXPECT_TRUE(are_like_executables(app, app));
    EXPECT_TRUE(are_like_executables(app, {}));
    EXPECT_TRUE(are_like_executables(app, profile_running("rewritten", {{"rewritten", "toil"}})));
    EXPECT_TRUE(are_like_executables(app, profile_running("new", {{"new", "work"}, generated})));
    EXPECT_FALSE(are_like_executables(app, valgrind));
    EXPECT_FALSE(are_like_executables(valgrind, valgrind));
    EXPECT_FALSE(are_like_executables(app, profile_running("strace", {{"strace", "trace"}, {"app", "work"}})));
    EXPECT_FALSE(are_like_executables(app, profile_running("node", {{"node", "Start"}, generated})));
}

TEST(LikeSizes, AGateOnUnlikeOnesIsInconclusive) {
    const Sandbox sandbox;
    for (const std::string executable : {"app", "memcheck-amd64-linux"}) {
        Series series = series_of("b", {{"wall-time", {1, 1, 1}}, {"size", {1000}}});
        series.profile = profile_running(executable, {{executable, "work"}});
        sandbox.save(executable + ".json", result_of({series}));
    }
    const auto compare = [&](const std::string& options) {
        return sandbox.shell("pmubench compare --format csv app.json memcheck-amd64-linux.json " + options);
    };
    EXPECT_FALSE(contains(compare("").out, ",size,"));
    EXPECT_TRUE(contains(compare("--gate size").out, ",size,"));
    EXPECT_EQ(compare("--gate size").status, 4);
}

} // namespace
} // namespace pmubench::test
