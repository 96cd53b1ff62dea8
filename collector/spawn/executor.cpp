#include "collector/spawn/executor.h"

#include "collector/spawn/orphans.h"

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

namespace pmubench {
namespace {

// A stopped command gets this long to be continued by one of its own.
constexpr double stopped_patience_seconds = 1;

void add_usage(Usage& usage, const rusage& used) {
    const auto microseconds = [](const timeval& time) { return std::int64_t{time.tv_sec} * 1'000'000 + time.tv_usec; };
    usage.user_us += microseconds(used.ru_utime);
    usage.system_us += microseconds(used.ru_stime);
    usage.max_rss_bytes = std::max(usage.max_rss_bytes, std::int64_t{used.ru_maxrss} * 1024);
    usage.minor_faults += used.ru_minflt;
    usage.major_faults += used.ru_majflt;
    usage.context_switches += used.ru_nvcsw + used.ru_nivcsw;
}

int poll_milliseconds(std::optional<double> seconds) {
    constexpr double day = 86400;
    return seconds ? static_cast<int>(std::min(*seconds, day) * 1000) + 1 : -1;
}

} // namespace

bool SpawnerState::take_signals() const {
    signalfd_siginfo pending[4]; // one of each kind
    const ssize_t size = read(signals.get(), pending, sizeof pending);
    for (ssize_t index = 0; index < size / static_cast<ssize_t>(sizeof pending[0]); ++index) {
        if (pending[index].ssi_signo != SIGCHLD) {
            return true;
        }
    }
    return false;
}

Execution Executor::execute() {
    state_.standard_output.reset(launch_.process.capture_output);
    state_.standard_error.reset(launch_.process.capture_output);
    start();
    while (!ending_) {
        await_event();
    }
    execution_.ending = *ending_;
    if (ending_->ended_by_itself()) {
        inside_ ? inside_->read_into(execution_) : counters_.read_into(execution_);
    }
    if (regions_) {
        regions_->serve(); // a last mark that did not wait for its answer
        regions_->move_into(execution_);
    }
    if (TracedThreads* threads = tracer()) {
        threads->release();
    }
    if (child_ > 0) {
        clear_up();
    }
    if (inside_ && execution_.ending.ended_by_itself()) {
        inside_->add_threads(execution_);
    }
    return std::move(execution_);
}

bool Executor::require(bool done, Ending::Step step) {
    if (!done) {
        ending_ = Ending{Ending::Kind::not_started, errno, step};
    }
    return done;
}

void Executor::start() {
    const Process& process = launch_.process;
    Streams streams = {state_.null_device.get(), state_.null_device.get(), state_.standard_error.writing_end()};
    if (process.capture_output) {
        streams[STDOUT_FILENO] = state_.standard_output.writing_end();
    } else if (process.show_output) {
        streams[STDOUT_FILENO] = streams[STDERR_FILENO] = -1;
    } else if (launch_.is_service) {
        streams[STDOUT_FILENO] = streams[STDERR_FILENO];
    }
    Descriptor input;
    if (!process.input.empty()) {
        // Opened anew, so that every run reads it from the start, and without waiting, should it be a named pipe.
        input = Descriptor(open(process.input.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
        if (!require(input && fcntl(input.get(), F_SETFL, 0) == 0, Ending::Step::open_input)) {
            return;
        }
        streams[STDIN_FILENO] = input.get();
    }
    if (launch_.observed || launch_.regions.in_use() || launch_.looks_inside()) {
        start_held(streams);
    } else if (require(counters_.open(0), Ending::Step::open_counters)) {
        // They stay disabled in this process. The child inherits them, and its exec enables its copies.
        child_ = starter_.start(streams);
        require(child_ > 0, Ending::Step::create_process);
    }
    released_at_ = Clock::now();
}

// Enabling counters that were opened on this process would count its own work too, so these go on the child.
void Executor::start_held(const Streams& streams) {
    if (launch_.looks_inside()) {
        malloc_trim(0); // or the records of the last execution would be part of this one's `max-rss`
    }
    Descriptor gate;
    child_ = starter_.start_held(streams, gate);
    if (!require(child_ > 0, Ending::Step::create_process)) {
        return;
    }
    bool ready = require(counters_.open(child_), Ending::Step::open_counters);
    if (ready && launch_.regions.in_use()) {
        const auto on_mark = [this](bool inside) {
            counters_.set_enabled(inside);
            ask_observer(inside ? Message::Kind::region_begin : Message::Kind::region_end);
        };
        regions_.emplace(launch_, state_.report.started,
                         RegionControl::Counters{on_mark, [this] { return counters_.command().read(); }});
        ready = require(regions_->is_open(), Ending::Step::create_process);
    }
    if (ready && launch_.looks_inside()) {
        inside_.emplace(launch_.inside, counters_, regions_ ? &*regions_ : nullptr, child_, state_.report.started);
        ready = require(inside_->is_open(), Ending::Step::create_process);
    }
    if (!ready || !ask_observer(Message::Kind::held, std::to_string(child_))) {
        kill(child_, SIGKILL); // before the gate opens
    }
}

bool Executor::ask_observer(Message::Kind kind, std::string_view body) {
    if (launch_.observed && !ending_) {
        state_.channel.send(kind, body);
        const std::optional<Message> reply = state_.channel.receive();
        if (!reply || reply->kind != Message::Kind::proceed) {
            ending_ = Ending{Ending::Kind::interrupted};
        }
    }
    return !ending_;
}

std::optional<double> Executor::seconds_to_wait() {
    std::optional<double> least;
    const auto limit = [&](Clock::time_point since, double allowed, Ending ending) {
        const double left = allowed - seconds_between(since, Clock::now());
        least = std::max(0.0, std::min(left, least.value_or(left)));
        if (left <= 0) {
            collect_child(); // it may have ended while this process was kept waiting
            ending_ = ending_.value_or(ending);
        }
    };
    if (launch_.process.timeout) {
        limit(released_at_, *launch_.process.timeout, {Ending::Kind::timed_out});
    }
    if (stop_signal_ != 0 && !ending_) {
        limit(stopped_at_, stopped_patience_seconds, {Ending::Kind::stopped, stop_signal_});
    }
    return least;
}

void Executor::await_event() {
    const int patience = poll_milliseconds(seconds_to_wait());
    pollfd watched[] = {{state_.signals.get(), POLLIN, 0},
                        {state_.channel.descriptor(), POLLIN, 0},
                        {state_.standard_output.reading_end(), POLLIN, 0},
                        {state_.standard_error.reading_end(), POLLIN, 0},
                        {regions_ ? regions_->descriptor() : -1, POLLIN, 0},
                        {inside_ ? inside_->descriptor() : -1, POLLIN, 0}};
    if (ending_ || poll(watched, std::size(watched), patience) <= 0) {
        return;
    }
    const auto& [signals, channel, output, error, region, inside] = watched;
    if (inside.revents != 0 && inside_) {
        inside_->serve();
    }
    if (region.revents != 0 && regions_) {
        regions_->serve();
    }
    // During a launch, pmubench only speaks unasked to cancel it.
    if (channel.revents != 0 || (signals.revents != 0 && state_.take_signals())) {
        ending_ = Ending{Ending::Kind::interrupted};
    } else if (signals.revents != 0) {
        collect_child();
    }
    if (output.revents != 0) {
        state_.standard_output.read_some();
    }
    if (error.revents != 0) {
        state_.standard_error.read_some();
    }
}

// Orphans that end meanwhile are reaped too: their work is the command's, and they could fill the process table.
void Executor::collect_child() {
    int status = 0;
    rusage used{};
    pid_t changed = 0;
    TracedThreads* threads = tracer();
    while ((changed = threads != nullptr ? threads->wait(status, used)
                                         : wait4(-1, &status, WNOHANG | WUNTRACED | WCONTINUED | __WALL, &used)) > 0) {
        const Clock::time_point now = Clock::now();
        const bool has_ended = WIFEXITED(status) || WIFSIGNALED(status);
        if (has_ended) {
            add_usage(execution_.usage, used);
        }
        if ((changed == child_ || is_daemon_) && has_ended) {
            execution_.usage.wall_seconds = seconds_between(state_.report.started, now);
            ending_ =
                state_.report.failure.value_or(WIFEXITED(status) ? Ending{Ending::Kind::exited, WEXITSTATUS(status)}
                                                                 : Ending{Ending::Kind::signalled, WTERMSIG(status)});
            is_daemon_ = is_daemon_ || (launch_.is_service && ending_->succeeded());
        } else if (changed == child_) {
            stop_signal_ = WIFSTOPPED(status) ? WSTOPSIG(status) : 0;
            stopped_at_ = now;
        }
    }
    has_children_ = changed == 0;
    if (is_daemon_ && has_children_) {
        ending_.reset();
    }
    if (threads != nullptr && threads->error() != 0) { // no total would be whole
        ending_ = Ending{Ending::Kind::not_started, threads->error(), Ending::Step::open_counters};
    }
}

TracedThreads* Executor::tracer() {
    return inside_ ? counters_.command().tracer() : nullptr;
}

// The CPU time of idle ones is the command's. That of the others is no more than a part.
Leftovers Executor::examine_leftovers() {
    if (launch_.keep_orphans || launch_.plans.empty()) {
        return Leftovers::idle;
    }
    const TreeActivity at_exit = activity_below(getpid());
    Usage& usage = execution_.usage;
    if (are_at_work(at_exit, static_cast<double>(usage.user_us + usage.system_us) / 1e6)) {
        return Leftovers::working;
    }
    usage.user_us += static_cast<std::int64_t>(at_exit.user_seconds * 1e6);
    usage.system_us += static_cast<std::int64_t>(at_exit.system_seconds * 1e6);
    return Leftovers::idle;
}

void Executor::clear_up() {
    const bool ended = execution_.ending.ended_by_itself();
    if (!ended) {
        execution_.usage.wall_seconds = seconds_between(state_.report.started, Clock::now());
    } else if (has_children_) {
        execution_.leftovers = examine_leftovers();
    }
    if (!ended || (has_children_ && !launch_.keep_orphans)) {
        end_children(child_);
    }
    if (launch_.process.capture_output) {
        state_.standard_output.read_rest();
    }
    state_.standard_error.read_rest();
    if (launch_.process.capture_output || launch_.is_service || !launch_.accepts(execution_.ending)) {
        execution_.output.error_tail = state_.standard_error.last_lines();
    }
}

} // namespace pmubench
