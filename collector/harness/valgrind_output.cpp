#include "collector/harness/valgrind_output.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/base/text_input.h"

#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <set>

namespace pmubench {
namespace {

// What follows the label on the first line that has it.
std::string_view valgrind_field(std::string_view text, std::string_view label) {
    const std::size_t at = text.find(label);
    text.remove_prefix(at == std::string_view::npos ? text.size() : at + label.size());
    return trim(take_line(text));
}

// Callgrind leaves out the zeros at the end of its summary.
SimulatedCounts summary_counts(std::string_view text, bool may_be_short) {
    const std::vector<std::string_view> events = split(valgrind_field(text, "\nevents:"), ' ');
    std::vector<std::string_view> counts = split(valgrind_field(text, "\nsummary:"), ' ');
    counts.resize(events.size(), may_be_short ? "0" : "");
    SimulatedCounts totals;
    for (std::size_t i = 0; i < events.size(); ++i) {
        const std::optional<double> count = parse_number(counts[i]);
        if (!count) {
            return {};
        }
        totals[std::string(events[i])] = *count;
    }
    return totals;
}

// The dumps of one program in one process. Each begins at the basic block at which the one before it ended.
struct DumpChain {
    bool is_copy = false;
    double part = 0;
    std::string_view last_block, last_trigger;
    SimulatedCounts counts;
};

} // namespace

void add_counts(SimulatedCounts& sum, const SimulatedCounts& more) {
    for (const auto& [event, count] : more) {
        sum[event] += count;
    }
}

SimulatedCounts parse_cachegrind_totals(std::string_view text) {
    return text.ends_with('\n') ? summary_counts(text, false) : SimulatedCounts{};
}

Descriptor watch_folder(const std::string& folder, std::uint32_t kinds) {
    Descriptor events(inotify_init1(IN_NONBLOCK | IN_CLOEXEC));
    if (!events || inotify_add_watch(events.get(), folder.c_str(), kinds) < 0) {
        throw Error::from_errno("--simulate cannot watch " + folder + " with inotify", ExitCode::failed);
    }
    return events;
}

void read_folder_events(const Descriptor& events,
                        const std::function<void(std::uint32_t kinds, std::string_view name)>& visit) {
    std::string buffer(1 << 16, '\0');
    for (ssize_t size = 0; (size = ::read(events.get(), buffer.data(), buffer.size())) > 0;) {
        inotify_event event{};
        for (std::size_t at = 0; at < static_cast<std::size_t>(size); at += sizeof event + event.len) {
            std::memcpy(&event, &buffer[at], sizeof event);
            visit(event.mask, event.len > 0 ? &buffer[at + sizeof event] : "");
        }
    }
}

// The kernel merges equal events in a row, so the writings are there to keep the openings apart.
ProcessWatch::ProcessWatch(const std::string& folder) : events_(watch_folder(folder, IN_OPEN | IN_MODIFY)) {}

ProcessWatch::Census ProcessWatch::take() {
    Census census;
    std::map<std::string, std::size_t> programs; // that each process started
    read_folder_events(events_, [&](std::uint32_t kinds, std::string_view name) {
        census.overflowed |= (kinds & IN_Q_OVERFLOW) != 0;
        if ((kinds & IN_OPEN) != 0 && name.ends_with(".log")) {
            const auto [process, is_new] = programs.try_emplace(std::string(name.substr(0, name.find('.'))), 0);
            const bool is_fork = is_new && programs.size() > 1;
            process->second += is_fork ? 0 : 1;
            census.forks += is_fork ? 1 : 0;
            census.execs += is_new ? 0 : 1;
        }
    });
    for (const auto& [id, count] : programs) {
        (count > 0 ? census.with_own_program : census.copies).push_back(id);
    }
    return census;
}

PartialPrograms parse_callgrind_dumps(std::string_view text) {
    constexpr std::string_view start_of_dump = "part: ";
    PartialPrograms found;
    std::vector<DumpChain> chains;
    std::multiset<std::string_view> fork_blocks;
    // Processes that dump at once mix their lines, but a header is written in one piece.
    for (std::size_t at = 0; (at = text.find("\ndesc: Timerange:", at + 1)) != std::string_view::npos;) {
        const std::size_t start = std::min(text.rfind(start_of_dump, at), at);
        const std::string_view dump = text.substr(start, 2048);
        const double part = parse_number(valgrind_field(dump, start_of_dump)).value_or(0);
        const std::vector<std::string_view> blocks = split(valgrind_field(dump, "Timerange: Basic block"), ' ');
        const SimulatedCounts counts = summary_counts(dump, true);
        if (blocks.size() != 3 || counts.empty()) {
            return {};
        }
        if (part == 1) {
            chains.push_back({.is_copy = blocks.front() != "0", .last_block = blocks.front()});
            if (const auto fork = fork_blocks.find(blocks.front()); fork != fork_blocks.end()) {
                fork_blocks.erase(fork);
                ++found.forks;
            }
        }
        const auto chain = std::find_if(chains.rbegin(), chains.rend(), [&](const DumpChain& each) {
            return each.part + 1 == part && each.last_block == blocks.front() &&
                   each.last_trigger != "Program termination";
        });
        if (chain == chains.rend()) {
            return {};
        }
        chain->part = part;
        chain->last_block = blocks.back();
        chain->last_trigger = valgrind_field(dump, "desc: Trigger:");
        add_counts(chain->counts, counts);
        if (chain->last_trigger.starts_with("--") && chain->last_trigger.find("exec") == std::string_view::npos) {
            fork_blocks.insert(blocks.back());
        }
    }
    for (const DumpChain& chain : chains) {
        const bool was_replaced = chain.last_trigger.find("exec") != std::string_view::npos;
        found.execs += was_replaced ? 1 : 0;
        if (was_replaced || chain.is_copy) {
            add_counts(found.counts, chain.counts);
        }
    }
    return found;
}

} // namespace pmubench
