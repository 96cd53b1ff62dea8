#include "collector/spawn/child.h"

#include "collector/spawn/descriptor_limit.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>

namespace pmubench {

ChildStarter::ChildStarter(const Launch& launch, const sigset_t& signal_mask, ChildReport& report)
    : launch_(launch), signal_mask_(signal_mask), report_(report) {
    for (const std::string& argument : launch.process.command) {
        arguments_.push_back(argument.c_str());
    }
    arguments_.push_back(nullptr);

    const Labels& added = launch.process.environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view assignment = *entry;
        if (!added.contains(assignment.substr(0, assignment.find('=')))) {
            environment_.push_back(*entry);
        }
    }
    assignments_.reserve(added.size());
    for (const auto& variable : added) {
        if (variable.second != unset_variable) {
            environment_.push_back(assignments_.emplace_back(variable.first + '=' + variable.second).c_str());
        }
    }
    environment_.push_back(nullptr);
}

// Not posix_spawn, which cannot set the CPUs or the personality, and resets sixty signal handlers for every child.
// Not vfork either: that wakes the spawner at the exec, which adds a tenth to a short command's run.
pid_t ChildStarter::start(const Streams& streams) const {
    report_ = {Clock::now(), std::nullopt};
    nursery_->starter = this;
    nursery_->streams = streams;
    return clone(enter_child, nursery_->stack.data() + nursery_->stack.size(), CLONE_VM | SIGCHLD, nursery_.get());
}

int ChildStarter::enter_child(void* nursery) {
    const auto& own = *static_cast<const Nursery*>(nursery);
    own.starter->become_command(own.streams, -1);
}

pid_t ChildStarter::start_held(const Streams& streams, Descriptor& gate) const {
    report_ = {Clock::now(), std::nullopt};
    int ends[2] = {};
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return -1;
    }
    const Descriptor far_side(ends[0]);
    gate = Descriptor(ends[1]);
    const pid_t child = fork();
    if (child == 0) {
        gate.close();
        become_command(streams, far_side.get());
    }
    if (child > 0) {
        setpgid(child, child); // it may have to be ended before it has got that far itself
    }
    return child;
}

void ChildStarter::require(bool done, Ending::Step step) const {
    if (!done) {
        report_.failure = Ending{Ending::Kind::not_started, errno, step};
        _exit(127);
    }
}

void ChildStarter::become_command(const Streams& streams, int gate) const {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
        require(streams[number] < 0 || dup2(streams[number], number) >= 0, Ending::Step::create_process);
    }
    const std::string& directory = launch_.process.directory;
    require(directory.empty() || chdir(directory.c_str()) == 0, Ending::Step::enter_directory);
    require(!launch_.cpus || launch_.cpus->apply(), Ending::Step::set_cpus);
    constexpr unsigned long query = 0xffffffff;
    require(!launch_.no_aslr || personality(personality(query) | ADDR_NO_RANDOMIZE) >= 0, Ending::Step::disable_aslr);
    restore_descriptor_limit();
    sigprocmask(SIG_SETMASK, &signal_mask_, nullptr);
    char ignored = 0;
    require(gate < 0 || read(gate, &ignored, 1) == 0, Ending::Step::create_process);

    report_.started = Clock::now();
    execve(launch_.program.c_str(), const_cast<char**>(arguments_.data()), const_cast<char**>(environment_.data()));
    require(false, Ending::Step::execute);
    __builtin_unreachable();
}

} // namespace pmubench
