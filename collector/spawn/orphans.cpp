#include "collector/spawn/orphans.h"

#include "collector/system/clock.h"

#include <dirent.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <set>
#include <vector>

namespace pmubench {
namespace {

bool is_own_child(pid_t process) {
    siginfo_t info{};
    return waitid(P_PID, static_cast<id_t>(process), &info, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

// Not every kernel has /proc/self/task/*/children. A child's number is not reused before we reap it.
std::vector<pid_t> own_children() {
    std::vector<pid_t> children;
    if (DIR* processes = opendir("/proc")) {
        while (const dirent* entry = readdir(processes)) {
            const auto process = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
            if (process > 0 && is_own_child(process)) {
                children.push_back(process);
            }
        }
        closedir(processes);
    }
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

void end_children(pid_t group) {
    if (!signal_children_until_gone(group, SIGTERM, 0.5)) {
        signal_children_until_gone(group, SIGKILL, 5);
    }
}

} // namespace pmubench
