// The table of docs/running.md#privilege, tried as the user nobody on the emulated machine.
#include "analysis/base/text.h"
#include "tests/support/guest.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench::test {
namespace {

using GuestPrivilege = GuestTest;

constexpr int lowest_paranoid = -1, highest_paranoid = 3;

struct PrivilegeCase {
    std::string words;
    std::string metric; // the start of the name of one that has a figure wherever it measures in full
    // For each level: it (m)easures in full, (w)arns first and measures the rest, or (r)efuses before anything runs.
    std::string outcomes;
};

const std::vector<PrivilegeCase>& privilege_cases() {
    static const std::vector<PrivilegeCase> cases{
        {"run -- true", "page-faults", "mmmmm"},
        {"ab --threshold 1000% --allow-inconclusive true true", "page-faults", "mmmmm"},
        {"run -e instructions -- true", "instructions", "mmmmw"},
        {"run -e instructions:k,cpu-migrations -- true", "instructions:k", "mmmww"},
        {"ab --define moves=2*cpu-migrations --gate moves --threshold 1000% --allow-inconclusive true true",
         "page-faults", "mmmww"},
        {"run -M overhead -- true", "instructions", "mmmmw"},
        {"run -r 2 --schedule alternate -e r10008,r20008,r30008,r40008,r50008,r60008,r70008 -- true", "r7", "mmmmw"},
        {"run --regions -- marked_regions +load 9 -load", "load.instructions", "mmmmw"},
        {"run --interval 1ms -- true", "instructions", "mmmmw"},
        {"run --per-thread -- named_threads worker:9", "thread-worker.instructions", "mmmmr"},
        {"run --service 'db=page_server serve s 9 0' -- page_server ask s", "db.instructions", "mmmmw"},
        {"run --pid $own -- true", "pid.instructions", "mmmmr"},
        {"run --pid 1 -- true", "", "rrrrr"},
        {"run --cgroup box -- true", "cgroup.instructions", "mmrrr"},
        {"run -a -- true", "system.instructions", "mmrrr"},
        {"run --per-cpu -- true", "cpu0.instructions", "mmrrr"},
        {"run --profile function -- spin 500000", "size", "mmmmr"},
        {"run --profile line -- spin 500000", "size", "mmmmr"},
        {"run --profile loop -- spin 500000", "size", "mmmmr"},
        {"run --profile stack -- spin 500000", "size", "mmmmr"},
        {"run --profile function --profile-events off-cpu -- marked_regions sleep", "off-cpu", "mmmrr"},
        {"run -e sched:sched_switch -- true", "", "rrrrr"},
        {"run --topdown 1 -- true", "cycles", "mmmmw"}};
    return cases;
}

// For each command: its status, what it and its set-up have said in their order, and its report.
std::string privilege_script() {
    std::string script = R"sh(cd /tmp; sleep 100000 & own=$!
        try() { : > said; rm -f s; pmubench "$@" > report 2>> said; printf '%s\f' $?; cat said; printf '\f'; cat report; printf '\f'; }
        measure() { verb=$1; shift; try $verb --format json -r 1 --warmup 0 --setup 'echo RAN >> said' "$@"; }
    )sh";
    for (const PrivilegeCase& each : privilege_cases()) {
        script += "measure " + each.words + '\n';
    }
    return script + "try doctor; try doctor --verify; try events instructions; kill $own";
}

void expect_privilege_outcome(const PrivilegeCase& tried, char outcome, const Finished& done) {
    const std::string first = done.err.substr(0, done.err.find("RAN"));
    EXPECT_EQ(first != done.err, outcome != 'r');
    const bool names_remedy = first.find("perf_event_paranoid") != std::string::npos;
    if (outcome == 'm') {
        ASSERT_EQ(done.status, 0);
        EXPECT_FALSE(names_remedy);
        const auto has_figure = [&](const Json& row) {
            return row["metric"].text().starts_with(tried.metric) && row["missing"].is_null();
        };
        EXPECT_TRUE(std::ranges::any_of(done.json()["rows"].elements(), has_figure)) << done.out;
    } else if (outcome == 'w') {
        EXPECT_TRUE(names_remedy);
        EXPECT_TRUE(done.json().has_row("wall-time"));
    } else if (!tried.metric.empty()) {
        EXPECT_TRUE(names_remedy);
        EXPECT_EQ(done.status, 3);
    } else { // no level would help
        EXPECT_TRUE(done.status == 2 || done.status == 3);
    }
}

TEST_F(GuestPrivilege, WhatALevelForbidsIsSaidBeforeAnythingRuns) {
    ::setenv("GUEST_TIMEOUT", "580", 0); // it starts pmubench 130 times
    sandbox.write("cases", privilege_script());
    const Finished booted = guest(fmt::format(R"sh(
        mount -t cgroup2 none /sys/fs/cgroup; echo +pids > /sys/fs/cgroup/cgroup.subtree_control
        mkdir /sys/fs/cgroup/box; chmod a+r cases
        for level in $(seq -- {} {}); do
            echo $level > /proc/sys/kernel/perf_event_paranoid; su nobody -c 'sh /job/cases'
        done)sh",
                                              lowest_paranoid, highest_paranoid));
    const std::vector<std::string_view> fields = split(booted.out, '\f');
    ASSERT_EQ(fields.size(), 1 + 3 * (privilege_cases().size() + 3) * (1 + highest_paranoid - lowest_paranoid))
        << booted.err;
    auto field = fields.begin();
    const auto next = [&] {
        field += 3;
        return Finished{std::stoi(std::string(field[-3])), std::string(field[-1]), std::string(field[-2])};
    };
    for (int level = lowest_paranoid; level <= highest_paranoid; ++level) {
        for (const PrivilegeCase& each : privilege_cases()) {
            const Finished done = next();
            SCOPED_TRACE(fmt::format("level {}: {}: status {}: {}", level, each.words, done.status, done.err));
            expect_privilege_outcome(each, each.outcomes.at(static_cast<std::size_t>(level - lowest_paranoid)), done);
        }
        const char* allowed = level < 2 ? "user and kernel space" : level == 2 ? "user space only" : "nothing";
        EXPECT_TRUE(contains(next().out, fmt::format("{}; you may count {}", level, allowed)));
        const Finished verified = next(), listed = next();
        EXPECT_EQ(verified.status, 0) << level << verified.out << verified.err;
        EXPECT_EQ(listed.status, 0) << level << listed.err;
    }
}

} // namespace
} // namespace pmubench::test
