#include "collector/counting/event_notes.h"

#include "analysis/base/text.h"
#include "collector/counting/permission.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace pmubench {
namespace {

constexpr const char* no_pmu_remedy = "--simulate counts instructions without them";

class EventNoteWriter {
  public:
    EventNoteWriter(const EventTable& table, const Host& host)
        : table_(table), host_(host), permission_(table.privilege, host) {}

    std::vector<Note> write() {
        for (const CountedEvent& counted : table_.events) {
            if (is_absent(counted) && counted.event.named_by_user) {
                notes_.push_back({event_unavailable_code,
                                  fmt::format("{} cannot be counted: {}", counted.event.name, why_absent(counted)), "",
                                  counted.event.name});
            }
        }
        if (table_.privilege == Privilege::none) {
            note_refusal();
        } else {
            note_gate();
            note_absent();
            note_user_space();
            note_one_core_type();
        }
        return std::move(notes_);
    }

  private:
    static bool is_absent(const CountedEvent& counted) { return counted.source == CountedEvent::Source::none; }
    static bool is_from_usage(const CountedEvent& counted) {
        return !is_absent(counted) && counted.source != CountedEvent::Source::counter && !counted.event.system_wide;
    }

    // "a, b, c and 4 more"; empty for none.
    std::string names_where(const std::function<bool(const CountedEvent&)>& matches) const {
        constexpr std::size_t most_named = 6;
        std::vector<std::string> names;
        for (const CountedEvent& counted : table_.events) {
            if (matches(counted)) {
                names.push_back(counted.event.name);
            }
        }
        const std::size_t more = names.size() - std::min(names.size(), most_named);
        names.resize(names.size() - more);
        return join(names, ", ") + (more > 0 ? fmt::format(" and {} more", more) : "");
    }

    std::string left_out(Missing why) const {
        return names_where([why](const CountedEvent& counted) {
            return is_absent(counted) && !counted.event.named_by_user &&
                   (why == Missing::none || counted.missing == why);
        });
    }

    bool has_pmu() const { return probe_pmu(host_).missing == Missing::none; }

    std::string why_absent(const CountedEvent& counted) const {
        if (counted.missing == Missing::not_counted) {
            return "it opens, but the PMU never runs it or its group; make the group smaller, or free a counter with "
                   "`sudo sysctl kernel.nmi_watchdog=0`";
        }
        if (counted.missing == Missing::not_permitted || counted.error == ENOSYS) {
            return permission_.remedy();
        }
        if (counted.event.needs_counter && !has_pmu()) {
            return fmt::format("this machine has no hardware counters, as in most virtual machines; {}", no_pmu_remedy);
        }
        if (counted.error == stuck_at_zero) {
            return "its counter stays at 0: the CPU lacks it, or a hypervisor withholds it";
        }
        return fmt::format("this machine does not support it{}; `pmubench events` lists what works here",
                           counted.error == ENOENT ? "" : fmt::format(" ({})", std::strerror(counted.error)));
    }

    void advise(NoteCode code, const std::string& names, const std::string& message) {
        if (!names.empty()) {
            notes_.push_back({.code = code, .message = message, .advisory = true});
        }
    }

    void note_refusal() {
        const std::string absent = left_out(Missing::none);
        const std::string from_usage = names_where(is_from_usage);
        advise("perf-refused", absent + from_usage,
               fmt::format("no event can be opened: {}.{}{}", permission_.remedy(),
                           absent.empty() ? "" : fmt::format(" Not counted: {}.", absent),
                           from_usage.empty() ? "" : fmt::format(" From rusage: {}.", from_usage)));
    }

    void note_gate() {
        const auto is_lacking = [](const CountedEvent& counted) {
            return is_absent(counted) && counted.gated_by_user && !counted.event.named_by_user;
        };
        if (const auto first = std::ranges::find_if(table_.events, is_lacking); first != table_.events.end()) {
            const std::string names = names_where(is_lacking);
            advise("gate-uncounted", names,
                   fmt::format("the gate needs {}, which cannot be counted: {}", names, why_absent(*first)));
        }
    }

    void note_absent() {
        const std::string unsupported = left_out(Missing::unsupported);
        if (unsupported.empty() || has_pmu()) {
            advise("events-unsupported", unsupported,
                   fmt::format("this CPU does not count {}; `pmubench events` lists what works here", unsupported));
        } else {
            advise("no-pmu", unsupported,
                   fmt::format("this machine has no hardware counters, as in most virtual machines, so there are no "
                               "{}; {}",
                               unsupported, no_pmu_remedy));
        }
        const std::string never_run = left_out(Missing::not_counted);
        advise("events-unschedulable", never_run,
               fmt::format("the PMU has too few free counters for {}; `sudo sysctl kernel.nmi_watchdog=0` frees one",
                           never_run));
    }

    void note_user_space() {
        const std::string narrowed =
            names_where([](const CountedEvent& counted) { return counted.narrowed && !is_absent(counted); });
        const std::string refused = left_out(Missing::not_permitted);
        advise("user-space-only", narrowed + refused,
               fmt::format("the kernel's share is not counted: {}.{}{}", permission_.remedy(),
                           narrowed.empty() ? "" : fmt::format(" User space only: {}.", narrowed),
                           refused.empty() ? "" : fmt::format(" Not counted: {}.", refused)));
    }

    void note_one_core_type() {
        const std::string partial = names_where([](const CountedEvent& counted) {
            return !is_absent(counted) && counted.event.encodings.size() == 1 &&
                   !counted.event.encodings.front().pmu.empty();
        });
        advise("one-core-type", partial,
               fmt::format("only one core type of this hybrid CPU counts {}, and time on the other is filled in by "
                           "scaling; keep the command on that type with --cpu",
                           partial));
    }

    const EventTable& table_;
    const Host& host_;
    Permission permission_;
    std::vector<Note> notes_;
};

} // namespace

std::vector<Note> event_notes(const EventTable& table, const Host& host) {
    return EventNoteWriter(table, host).write();
}

} // namespace pmubench
