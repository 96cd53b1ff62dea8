#include "collector/spawn/server.h"

#include "analysis/base/descriptor.h"
#include "analysis/base/error.h"
#include "collector/spawn/executor.h"
#include "collector/spawn/footprint.h"
#include "collector/spawn/orphans.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

namespace pmubench {
namespace {

// Blocks the signals that the spawner waits for, and drops the handlers and exemptions that pmubench set for itself,
// which a command must not inherit.
sigset_t take_over_signals(sigset_t& mask_before) {
    sigset_t awaited;
    sigemptyset(&awaited);
    for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGHUP}) {
        sigaddset(&awaited, number);
    }
    sigprocmask(SIG_BLOCK, &awaited, &mask_before);
    for (const int number : {SIGCHLD, SIGINT, SIGTERM, SIGPIPE, SIGXFSZ}) {
        signal(number, SIG_DFL);
    }
    if (signal(SIGHUP, SIG_DFL) == SIG_IGN) { // nohup is meant for the command too
        signal(SIGHUP, SIG_IGN);
        sigdelset(&awaited, SIGHUP);
    }
    return awaited;
}

SpawnerState make_spawner_state(const Channel& channel, Kernel& kernel) {
    sigset_t command_mask;
    const sigset_t awaited = take_over_signals(command_mask);
    Descriptor signals(signalfd(-1, &awaited, SFD_CLOEXEC | SFD_NONBLOCK));
    Descriptor null_device(open("/dev/null", O_RDWR | O_CLOEXEC));
    void* shared = mmap(nullptr, sizeof(ChildReport), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!signals || !null_device || shared == MAP_FAILED) {
        throw Error::from_errno("cannot prepare to start commands");
    }
    return {channel,
            kernel,
            command_mask,
            std::move(signals),
            std::move(null_device),
            *new (shared) ChildReport,
            OutputPipe(channel, Message::Kind::standard_output),
            OutputPipe(channel, Message::Kind::standard_error)};
}

// Meanwhile, servers that a hook has left running may print or end. False when pmubench has died.
bool await_order(SpawnerState& state, pid_t parent) {
    state.standard_output.reset(false);
    state.standard_error.reset(false);
    while (getppid() == parent) {
        pollfd watched[] = {{state.channel.descriptor(), POLLIN, 0},
                            {state.signals.get(), POLLIN, 0},
                            {state.standard_output.reading_end(), POLLIN, 0},
                            {state.standard_error.reading_end(), POLLIN, 0}};
        if (poll(watched, std::size(watched), -1) > 0 && watched[0].revents != 0) {
            return true;
        }
        state.take_signals();
        has_living_children();
        state.standard_output.read_some();
        state.standard_error.read_some();
    }
    return false;
}

Execution execute_counted(SpawnerState& state, const Launch& launch, const ChildStarter& starter,
                          const CounterPlan& plan) {
    ExecutionCounters counters(state.kernel, launch, plan);
    return Executor(state, launch, starter, counters).execute();
}

// Goes through the motions with a program that does not exist, so that the pages needed for them are present.
void rehearse_execution(SpawnerState& state) {
    const Launch launch;
    execute_counted(state, launch, ChildStarter(launch, state.command_signal_mask, state.report), {});
}

std::string carry_out(SpawnerState& state, Footprint& footprint, const Launch& launch) {
    const ChildStarter starter(launch, state.command_signal_mask, state.report);
    const bool is_measured = !launch.plans.empty();
    const CounterPlan no_counters;
    std::string reply;
    for (std::size_t index = 0; index < launch.executions; ++index) {
        if (is_measured) {
            footprint.keep_small([&state] { rehearse_execution(state); });
        }
        const CounterPlan& plan = is_measured ? launch.plans[index % launch.plans.size()] : no_counters;
        const Execution execution = execute_counted(state, launch, starter, plan);
        append_execution(reply, execution);
        if (!launch.accepts(execution.ending)) {
            break;
        }
    }
    return reply;
}

void serve_until_hung_up(const Channel& channel, Kernel& kernel, pid_t parent, bool will_measure) {
    SpawnerState state = make_spawner_state(channel, kernel);
    Footprint footprint;
    if (will_measure) {
        footprint.prepare();
    }
    while (await_order(state, parent)) {
        const std::optional<Message> order = channel.receive();
        if (!order) {
            return;
        }
        if (order->kind == Message::Kind::launch) { // anything else came too late for the last one
            channel.send(Message::Kind::finished, carry_out(state, footprint, decode_launch(order->body)));
        }
    }
}

// For a spawner that is short of descriptors or memory: the launch fails with the cause, like any that cannot start.
void refuse_launches(const Channel& channel, int error) {
    std::string reply;
    append_execution(reply, {.ending = {Ending::Kind::not_started, error, Ending::Step::create_process}});
    while (const std::optional<Message> order = channel.receive()) {
        if (order->kind == Message::Kind::launch) {
            channel.send(Message::Kind::finished, reply);
        }
    }
}

} // namespace

void serve_launches(const Channel& channel, Kernel& kernel, pid_t parent, bool will_measure) {
    setpgid(0, 0); // out of reach of what kills pmubench's group, since then there is clearing up to do
    prctl(PR_SET_NAME, "pmubench-spawn");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    try {
        serve_until_hung_up(channel, kernel, parent, will_measure);
    } catch (const Error&) {
        refuse_launches(channel, errno);
    } catch (...) { // nothing may unwind into the copy of pmubench that this process is
        channel.hang_up();
    }
    end_children(0);
    _exit(0);
}

} // namespace pmubench
