#include "collector/spawn/spawner.h"

#include "analysis/base/error.h"
#include "collector/spawn/descriptor_limit.h"
#include "collector/spawn/footprint.h"
#include "collector/spawn/server.h"
#include "collector/system/interrupt.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

namespace pmubench {
namespace {

std::shared_ptr<Spawner> early_spawner;

// Were a standard stream closed, one of our descriptors would take its number and receive its text.
void occupy_standard_descriptors() {
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; ++number) {
        if (fcntl(number, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY);
        }
    }
}

std::vector<Execution> only_ending(Ending::Kind kind) {
    return {Execution{.ending = {kind}}};
}

Execution execution_in(const std::optional<Message>& message) {
    const bool has_finished = message && message->kind == Message::Kind::finished;
    return (has_finished ? decode_executions(message->body) : only_ending(Ending::Kind::lost)).back();
}

// pmubench's side of one launch.
class LaunchFollower {
  public:
    LaunchFollower(const Channel& channel, const Launch& launch, Observer* observer, int interrupts_before)
        : channel_(channel), launch_(launch), observer_(observer), interrupts_before_(interrupts_before),
          watched_{{channel.descriptor(), POLLIN, 0}, {interrupt_descriptor(), POLLIN, 0}} {}

    // Nothing when the spawner has died.
    std::optional<std::vector<Execution>> follow() {
        for (;;) {
            wait_for_message();
            const std::optional<Message> message = channel_.receive();
            if (!message) {
                return std::nullopt;
            }
            if (message->kind == Message::Kind::finished) {
                return conclude(decode_executions(message->body));
            }
            answer(*message);
        }
    }

  private:
    static constexpr std::size_t first_observed = 2;

    void wait_for_message() {
        for (;;) {
            if (poll(watched_.data(), watched_.size(), -1) < 0) {
                continue;
            }
            eventfd_t ignored = 0;
            if (watched_[1].revents != 0 && eventfd_read(watched_[1].fd, &ignored) == 0 &&
                interrupt_count() > interrupts_before_) {
                channel_.send(Message::Kind::cancel);
            }
            drain_observer();
            if (watched_[0].revents != 0) {
                return;
            }
        }
    }

    void drain_observer() {
        bool readable = false;
        for (std::size_t index = first_observed; index < watched_.size(); ++index) {
            readable = readable || watched_[index].revents != 0;
            if ((watched_[index].revents & ~POLLIN) != 0) {
                watched_[index].fd = -1; // its task has ended, and poll would say so for ever
            }
        }
        if (readable) {
            observer_->drain();
        }
    }

    void answer(const Message& message) {
        switch (message.kind) {
        case Message::Kind::standard_output: keep(message.body, output_.standard_output, std::cout); return;
        case Message::Kind::standard_error: keep(message.body, output_.standard_error, std::cerr); return;
        case Message::Kind::held: attach(std::stoi(message.body)); break;
        default: observer_->set_in_region(message.kind == Message::Kind::region_begin); break;
        }
        channel_.send(Message::Kind::proceed);
    }

    void attach(pid_t process) {
        observer_->attach(process);
        attached_ = true;
        for (const int descriptor : observer_->descriptors()) {
            watched_.push_back({descriptor, POLLIN, 0});
        }
    }

    void keep(const std::string& text, std::string& kept, std::ostream& echo) {
        if (launch_.process.show_output) {
            (echo << text << std::flush).clear(); // if the report fails too, it gives the cause
        }
        if (kept.size() + text.size() > captured_output_limit) {
            kept.erase(0, captured_output_limit / 2);
            output_.truncated = true;
        }
        kept += text;
    }

    std::vector<Execution> conclude(std::vector<Execution> executions) {
        Execution& last = executions.back();
        if (attached_) {
            observer_->drain();
            observer_->ended(static_cast<double>(last.usage.user_us) / 1e6,
                             static_cast<double>(last.usage.system_us) / 1e6);
        }
        output_.error_tail = std::move(last.output.error_tail);
        last.output = std::move(output_);
        // A batch system signals every process of the job at once, and a command may answer by exiting with 0.
        if (interrupt_count() > interrupts_before_ && (!last.ending.succeeded() || !launch_.plans.empty())) {
            last.ending = {Ending::Kind::interrupted};
        } else if (last.ending.kind == Ending::Kind::interrupted && !interrupted()) {
            record_interrupt();
        }
        return executions;
    }

    const Channel& channel_;
    const Launch& launch_;
    Observer* observer_;
    int interrupts_before_;
    std::vector<pollfd> watched_;
    bool attached_ = false;
    ProcessOutput output_;
};

} // namespace

void Spawner::start_early() {
    early_spawner = std::make_shared<Spawner>();
    if (!early_spawner->try_to_start()) {
        early_spawner.reset(); // the next attempt fails where errors are reported
    }
}

std::shared_ptr<Spawner> Spawner::for_measuring(Kernel& kernel) {
    auto spawner = early_spawner && &kernel == &system_kernel() ? early_spawner : std::make_shared<Spawner>(kernel);
    spawner->start();
    return spawner;
}

void Spawner::start() {
    if (process_ > 0) {
        return;
    }
    occupy_standard_descriptors();
    raise_descriptor_limit();
    std::pair<Channel, Channel> ends = Channel::pair();
    const pid_t parent = getpid();
    const pid_t process = fork_small();
    if (process < 0) {
        throw Error::from_errno("cannot create the process that starts commands", ExitCode::failed);
    }
    if (process == 0) {
        ends.first = Channel();
        serve_launches(ends.second, kernel_, parent, this == early_spawner.get());
    }
    process_ = process;
    channel_ = std::move(ends.first);
}

bool Spawner::try_to_start() {
    try {
        start();
        return true;
    } catch (const Error&) {
        return false;
    }
}

void Spawner::stop() {
    if (process_ > 0) {
        channel_.hang_up();
        while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) {
        }
        process_ = 0;
    }
}

std::optional<Execution> Spawner::begin(Launch launch, Observer* observer) {
    if (!try_to_start()) {
        return Execution{.ending = {Ending::Kind::not_started, errno, Ending::Step::create_process}};
    }
    catch_interrupts();
    launch.program = find_program(launch.process).value_or("");
    launch.observed = true; // so that the process exists when this returns
    channel_.send(Message::Kind::launch, encode_launch(launch));
    const std::optional<Message> message = channel_.receive();
    if (!message || message->kind != Message::Kind::held) {
        return execution_in(message);
    }
    if (observer != nullptr) {
        observer->attach(std::stoi(message->body));
    }
    channel_.send(Message::Kind::proceed);
    return std::nullopt;
}

std::optional<Execution> Spawner::await_end(double seconds) {
    pollfd watched{channel_.descriptor(), POLLIN, 0};
    if (poll(&watched, 1, static_cast<int>(seconds * 1000)) <= 0) {
        return std::nullopt;
    }
    return execution_in(channel_.receive());
}

std::optional<Execution> Spawner::cancel() {
    channel_.send(Message::Kind::cancel);
    return execution_in(channel_.receive());
}

std::vector<Execution> Spawner::run(Launch launch, Observer* observer) {
    if (!try_to_start()) { // for a clean-up, say, which must not take the finished runs with it
        return {Execution{.ending = {Ending::Kind::not_started, errno, Ending::Step::create_process}}};
    }
    catch_interrupts();
    const int interrupts_before = launch.after_interrupt ? interrupt_count() : 0;
    if (interrupt_count() > interrupts_before) {
        return only_ending(Ending::Kind::interrupted);
    }
    launch.program = find_program(launch.process).value_or("");
    launch.observed = observer != nullptr;
    channel_.send(Message::Kind::launch, encode_launch(launch));
    try {
        if (auto executions = LaunchFollower(channel_, launch, observer, interrupts_before).follow()) {
            return std::move(*executions);
        }
    } catch (...) {
        stop();
        throw;
    }
    stop();
    return only_ending(Ending::Kind::lost);
}

} // namespace pmubench
