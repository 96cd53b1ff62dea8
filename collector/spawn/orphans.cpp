#include "collector/spawn/orphans.h"

#include "collector/system/clock.h"

#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <set>
#include <vector>

namespace pmubench {
namespace {

bool is_own_child(pid_t process) {
    siginfo_t info{};
    return waitid(P_PID, static_cast<id_t>(process), &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

// A child's number is not reused before we reap it.
std::vector<pid_t> own_children() {
    std::vector<pid_t> children = numbered_entries("/proc");
    std::erase_if(children, [](pid_t process) { return !is_own_child(process); });
    return children;
}

void await_child_signal() {
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGCHLD);
    const timespec patience{0, 20'000'000};
    sigtimedwait(&wanted, nullptr, &patience);
}

// True once none is left. Each process gets the signal once, so that it can run its handler in peace.
bool signal_children_until_gone(pid_t group, int number, double seconds) {
    const auto send = [number](pid_t target) {
        kill(target, number);
        kill(target, SIGCONT);
    };
    siginfo_t info{};
    const bool group_is_ours =
        group > 0 && waitid(P_PGID, static_cast<id_t>(group), &info, WEXITED | WNOHANG | WNOWAIT) == 0;
    if (group_is_ours) {
        send(-group);
    }
    std::set<pid_t> signalled;
    for (const auto start = Clock::now(); has_living_children(); await_child_signal()) {
        if (seconds_between(start, Clock::now()) > seconds) {
            return false;
        }
        for (const pid_t child : own_children()) {
            const bool was_told = (group_is_ours && getpgid(child) == group) || !signalled.insert(child).second;
            if (number == SIGKILL || !was_told) {
                send(child);
            }
        }
    }
    return true;
}

} // namespace

bool has_living_children() {
    pid_t reaped = 0;
    while ((reaped = waitpid(-1, nullptr, WNOHANG | __WALL)) > 0) {
    }
    return reaped == 0;
}

// None is reaped meanwhile, so those that end keep their CPU time.
bool are_at_work(const TreeActivity& at_exit, double command_cpu_seconds) {
    constexpr double cost_of_starting = 0.01, cost_of_ending = 0.0005, cost_of_resting = 0.0004, patience = 2;
    constexpr useconds_t between_looks = 20'000;
    TreeActivity before = at_exit;
    for (const auto start = Clock::now(); seconds_between(start, Clock::now()) < patience;) {
        usleep(between_looks);
        const TreeActivity now = activity_below(getpid());
        const double used = now.cpu_seconds() - at_exit.cpu_seconds();
        if (!now.alive || used > cost_of_starting) {
            return used > std::clamp(command_cpu_seconds / 20, cost_of_ending, cost_of_starting);
        }
        if (!before.active && !now.active && now.cpu_seconds() - before.cpu_seconds() < cost_of_resting) {
            return false;
        }
        before = now;
    }
    return true;
}

void end_children(pid_t group) {
    if (!signal_children_until_gone(group, SIGTERM, 0.5)) {
        signal_children_until_gone(group, SIGKILL, 5);
    }
}

} // namespace pmubench
