#include "collector/spawn/channel.h"

#include "analysis/base/error.h"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>

namespace pmubench {
namespace {

struct MessageHeader {
    Message::Kind kind;
    std::uint32_t size;
};

bool receive_exactly(int socket, void* target, std::size_t size) {
    auto* bytes = static_cast<char*>(target);
    while (size > 0) {
        const ssize_t got = recv(socket, bytes, size, 0);
        if (got == 0 || (got < 0 && errno != EINTR)) {
            return false;
        }
        if (got > 0) {
            bytes += got;
            size -= static_cast<std::size_t>(got);
        }
    }
    return true;
}

template <class T>
concept PlainBytes = std::is_trivially_copyable_v<T>;

// The fields that travel, listed once for both directions. `Self` is const when packing.
template <class Wire, class Self> void wire_launch(Wire& wire, Self& launch) {
    auto& process = launch.process;
    wire.all(process.command, process.directory, process.input, process.environment, process.timeout,
             process.show_output, process.capture_output, launch.executions, launch.plans, launch.other_plan,
             launch.awaited, launch.cpus, launch.regions.control, launch.regions.acknowledge, launch.no_aslr,
             launch.ignore_failure, launch.keep_orphans, launch.is_service, launch.program, launch.observed,
             launch.inside.thread_cpus, launch.inside.interval_seconds, launch.inside.can_count,
             launch.inside.traces_threads);
}

template <class Wire, class Self> void wire_execution(Wire& wire, Self& execution) {
    wire.all(execution.ending, execution.usage, execution.regions, execution.leftovers, execution.counts,
             execution.other_counts, execution.output.error_tail, execution.inside.threads, execution.inside.regions,
             execution.inside.too_many_regions, execution.inside.intervals);
}

template <class Self, class T>
concept MaybeConst = std::same_as<std::remove_const_t<Self>, T>;

template <class Wire, MaybeConst<ThreadCounts> Self> void wire_inside(Wire& wire, Self& named) {
    wire.all(named.name, named.threads, named.cpu_ns, named.busiest_ns, named.counts);
}

template <class Wire, MaybeConst<RegionCounts> Self> void wire_inside(Wire& wire, Self& region) {
    wire.all(region.name, region.entered, region.left_open, region.wall_seconds, region.counts, region.spans);
}

template <class Wire, MaybeConst<IntervalCounts> Self> void wire_inside(Wire& wire, Self& interval) {
    wire.all(interval.end_seconds, interval.wall_seconds, interval.cpu_ns, interval.resident_bytes, interval.counts,
             interval.other_counts);
}

struct WirePacker {
    std::string& bytes;

    template <class... Values> void all(const Values&... values) { (one(values), ...); }
    template <PlainBytes T> void one(const T& value) {
        bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    }
    void one(const std::string& text) {
        one(text.size());
        bytes += text;
    }
    void one(const CounterGroup& group) { all(group.members, group.pinned, group.targets); }
    void one(const Target& target) { all(target.task, target.cpu, target.inherit, target.cgroup, target.reach); }
    void one(const ThreadCounts& counts) { wire_inside(*this, counts); }
    void one(const RegionCounts& counts) { wire_inside(*this, counts); }
    void one(const IntervalCounts& counts) { wire_inside(*this, counts); }
    void one(const Labels& labels) {
        one(labels.size());
        for (const auto& label : labels) {
            all(label.first, label.second);
        }
    }
    template <class T> void one(const std::vector<T>& values) {
        one(values.size());
        for (const T& value : values) {
            one(value);
        }
    }
};

struct WireUnpacker {
    std::string_view bytes;

    std::size_t size() {
        std::size_t value = 0;
        one(value);
        return value;
    }
    template <class... Values> void all(Values&... values) { (one(values), ...); }
    template <PlainBytes T> void one(T& value) {
        bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
        bytes = bytes.substr(sizeof value);
    }
    void one(std::string& text) {
        const std::size_t length = size();
        text = bytes.substr(0, length);
        bytes = bytes.substr(length);
    }
    void one(CounterGroup& group) { all(group.members, group.pinned, group.targets); }
    void one(Target& target) { all(target.task, target.cpu, target.inherit, target.cgroup, target.reach); }
    void one(ThreadCounts& counts) { wire_inside(*this, counts); }
    void one(RegionCounts& counts) { wire_inside(*this, counts); }
    void one(IntervalCounts& counts) { wire_inside(*this, counts); }
    void one(Labels& labels) {
        for (std::size_t left = size(); left > 0; --left) {
            std::string key;
            one(key);
            one(labels[key]);
        }
    }
    template <class T> void one(std::vector<T>& values) {
        values.resize(size());
        for (T& value : values) {
            one(value);
        }
    }
};

} // namespace

std::pair<Channel, Channel> Channel::pair() {
    int ends[2] = {};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        throw Error::from_errno("cannot create a socket for the process that starts commands", ExitCode::failed);
    }
    return {Channel(ends[0]), Channel(ends[1])};
}

void Channel::send(Message::Kind kind, std::string_view body) const {
    std::string bytes;
    WirePacker{bytes}.one(MessageHeader{kind, static_cast<std::uint32_t>(body.size())});
    bytes += body;
    for (std::string_view rest = bytes; !rest.empty();) {
        const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
        if (sent >= 0) {
            rest.remove_prefix(static_cast<std::size_t>(sent));
        } else if (errno != EINTR) {
            return;
        }
    }
}

std::optional<Message> Channel::receive() const {
    MessageHeader header{};
    if (!receive_exactly(socket_.get(), &header, sizeof header)) {
        return std::nullopt;
    }
    Message message{header.kind, std::string(header.size, '\0')};
    if (!receive_exactly(socket_.get(), message.body.data(), header.size)) {
        return std::nullopt;
    }
    return message;
}

void Channel::hang_up() const {
    shutdown(socket_.get(), SHUT_RDWR);
}

std::string encode_launch(const Launch& launch) {
    std::string body;
    WirePacker packer{body};
    wire_launch(packer, launch);
    return body;
}

Launch decode_launch(std::string_view body) {
    Launch launch;
    WireUnpacker unpacker{body};
    wire_launch(unpacker, launch);
    return launch;
}

void append_execution(std::string& body, const Execution& execution) {
    WirePacker packer{body};
    wire_execution(packer, execution);
}

std::vector<Execution> decode_executions(std::string_view body) {
    std::vector<Execution> executions;
    for (WireUnpacker unpacker{body}; !unpacker.bytes.empty();) {
        wire_execution(unpacker, executions.emplace_back());
    }
    return executions;
}

} // namespace pmubench
