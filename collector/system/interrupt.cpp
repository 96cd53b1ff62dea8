#include "collector/system/interrupt.h"

#include "analysis/base/error.h"

#include <sys/eventfd.h>

#include <atomic>
#include <cerrno>
#include <csignal>

namespace pmubench {
namespace {

std::atomic<int> interrupts_seen{0};
std::atomic<int> interrupt_event{-1};

bool is_signal_ignored(int number) {
    struct sigaction current {};
    return sigaction(number, nullptr, &current) == 0 && current.sa_handler == SIG_IGN;
}

} // namespace

void record_interrupt() {
    const int saved = errno;
    ++interrupts_seen;
    eventfd_write(interrupt_event, 1);
    errno = saved;
}

void catch_interrupts() {
    if (interrupt_event >= 0) {
        return;
    }
    interrupt_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (interrupt_event < 0) {
        throw Error::from_errno("cannot prepare for interrupts", ExitCode::failed);
    }
    struct sigaction action {};
    action.sa_handler = [](int) { record_interrupt(); };
    action.sa_flags = SA_RESTART;
    sigaction(SIGINT, &action, nullptr);
    sigaction(SIGTERM, &action, nullptr);
    if (!is_signal_ignored(SIGHUP)) { // as it is under nohup
        sigaction(SIGHUP, &action, nullptr);
    }
    // A closed pipe or a limit on file size then fails the write, and the runs can still be saved or reported.
    action.sa_handler = [](int) {};
    sigaction(SIGPIPE, &action, nullptr);
    sigaction(SIGXFSZ, &action, nullptr);
}

bool interrupted() {
    return interrupts_seen > 0;
}

int interrupt_count() {
    return interrupts_seen;
}

int interrupt_descriptor() {
    return interrupt_event;
}

} // namespace pmubench
