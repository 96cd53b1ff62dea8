#include "collector/profile/sampling_plan.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "analysis/model/waiting.h"
#include "collector/counting/event_table.h"
#include "collector/counting/permission.h"
#include "collector/profile/records.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <fmt/core.h>

namespace pmubench {
namespace {

constexpr std::uint64_t format_lost_samples = 1U << 4; // PERF_FORMAT_LOST, which older headers lack
// The kernel copies only as much of a stack as there is, but a sample takes all of this room in the ring.
constexpr std::uint32_t timed_stack_bytes = 63 << 10; // a record holds under 64 KiB
constexpr std::uint32_t burst_stack_bytes = 16 << 10;

// Takes `off-cpu` out of the lists, where it stands between commas.
bool take_waiting_event(std::vector<std::string>& lists) {
    bool found = false;
    for (std::string& list : lists) {
        std::vector<std::string> others;
        for (const std::string_view name : split(list, ',')) {
            if (trim(name) == metrics::off_cpu) {
                found = true;
            } else {
                others.emplace_back(name);
            }
        }
        list = join(others, ",");
    }
    if (found) {
        std::erase(lists, "");
    }
    return found;
}

void copy_stacks(perf_event_attr& attr, std::uint32_t bytes) {
    if (!cpu_registers::are_known) {
        throw Error("call stacks and off-cpu are recorded only on x86-64 and arm64", ExitCode::failed);
    }
    attr.sample_type |= stack_sample_fields;
    attr.sample_regs_user = cpu_registers::sampled;
    attr.sample_stack_user = bytes;
}

// 0, or the errno.
int trial_open_error(const perf_event_attr& attr, const Host& host) {
    const int descriptor = host.kernel->open(attr, {}, -1);
    if (descriptor < 0) {
        return -descriptor;
    }
    host.kernel->close(descriptor);
    return 0;
}

// What all events of one ring must share.
perf_event_attr writing_to_ring(perf_event_attr attr, std::uint64_t read_format) {
    attr.size = sizeof attr;
    attr.disabled = attr.inherit = attr.enable_on_exec = attr.sample_id_all = attr.use_clockid = 1;
    attr.clockid = CLOCK_MONOTONIC; // the default clock may differ between CPUs
    attr.sample_type = sample_fields;
    attr.read_format = read_format;
    return attr;
}

perf_event_attr tracker_attr(const Host& host) {
    perf_event_attr attr = writing_to_ring({}, count_format | format_lost_samples);
    attr.type = PERF_TYPE_SOFTWARE;
    attr.config = PERF_COUNT_SW_DUMMY;
    attr.exclude_kernel = attr.exclude_hv = 1;
    attr.mmap = attr.mmap2 = attr.comm = attr.comm_exec = attr.task = attr.build_id = 1;
    if (trial_open_error(attr, host) == EINVAL) { // before Linux 6.0
        attr.read_format = count_format;
    }
    if (trial_open_error(attr, host) == EINVAL) { // before Linux 5.12
        attr.build_id = 0;
    }
    return attr;
}

class SamplingPlanner {
  public:
    SamplingPlanner(const ProfileOptions& options, const Host& host)
        : host_(host), frequency_(allowed_frequency(options.frequency, host)) {
        plan_.host = host;
        plan_.keeps_stacks = options.detail == ProfileDetail::stack;
        plan_.tracker = tracker_attr(host);
        if (frequency_ < options.frequency) {
            plan_.notes.push_back(
                {"sample-rate",
                 fmt::format("sampled at {} Hz, the most that kernel.perf_event_max_sample_rate allows", frequency_),
                 "", "", true});
        }
    }

    SamplingPlan plan(std::vector<std::string> wanted) {
        const bool times_waits = take_waiting_event(wanted);
        if (!wanted.empty()) {
            for (const Event& event : select_events({wanted}, host_.root).events) {
                plan_.events.push_back(require(event));
            }
        }
        if (!lead_with([](const SampledEvent& event) { return event.is_clock; }) &&
            !lead_with([](const SampledEvent& event) { return event.name == "cycles" || event.name == "cycles:u"; })) {
            SampledEvent cycles;
            const bool has_pmu = try_sampling(event_named("cycles"), cycles) == 0;
            plan_.events.insert(plan_.events.begin(), has_pmu ? cycles : require(event_named("cpu-clock")));
        }
        if (times_waits) {
            plan_.events.push_back(require_waits());
            plan_.tracker.context_switch = 1;
        }
        if (plan_.events.front().user_only) {
            plan_.notes.push_back({"profile-user-only",
                                   "the profile leaves out time in the kernel; with kernel.perf_event_paranoid at 1 or "
                                   "less, that is sampled too",
                                   "", "", true});
        }
        return std::move(plan_);
    }

  private:
    Event event_named(const std::string& name) const { return select_events({{name}}, host_.root).events.at(0); }

    bool lead_with(bool (*suits)(const SampledEvent&)) {
        const auto found = std::find_if(plan_.events.begin(), plan_.events.end(), suits);
        if (found == plan_.events.end()) {
            return false;
        }
        std::rotate(plan_.events.begin(), found, found + 1);
        return true;
    }

    perf_event_attr sampling_attr(const perf_event_attr& encoding) const {
        perf_event_attr attr = writing_to_ring(encoding, plan_.tracker.read_format);
        const bool comes_in_bursts =
            attr.type == PERF_TYPE_SOFTWARE || attr.type == PERF_TYPE_TRACEPOINT || attr.type == PERF_TYPE_BREAKPOINT;
        attr.freq = 0;
        if (is_clock(attr)) {
            attr.sample_period = std::uint64_t{1'000'000'000} / frequency_;
        } else if (comes_in_bursts) { // the kernel's guess at a period would lag behind, so each one is taken
            attr.sample_period = 1;
        } else {
            attr.freq = 1;
            attr.sample_freq = frequency_;
            attr.sample_type |= PERF_SAMPLE_PERIOD;
        }
        if (plan_.keeps_stacks) {
            copy_stacks(attr, comes_in_bursts && !is_clock(attr) ? burst_stack_bytes : timed_stack_bytes);
        }
        return attr;
    }

    // 0, or the errno. Some virtual machines count cycles and yet cannot sample them.
    int try_sampling(const Event& event, SampledEvent& sampled) const {
        const Probe probe = probe_event(event, host_);
        if (probe.missing != Missing::none) {
            return probe.missing == Missing::not_permitted ? EACCES : EOPNOTSUPP;
        }
        sampled = {probe.narrowed ? narrowed_name(event.name) : event.name, event.info, event.scale};
        for (const Encoding& encoding : probe.encodings) {
            const perf_event_attr& attr = sampled.attrs.emplace_back(sampling_attr(encoding.attr));
            sampled.is_clock = is_clock(attr);
            sampled.user_only = attr.exclude_kernel != 0;
            if (const int error = trial_open_error(attr, host_); error != 0) {
                return error;
            }
        }
        return 0;
    }

    SampledEvent require(const Event& event) const {
        SampledEvent sampled;
        const int error = try_sampling(event, sampled);
        if (error == 0) {
            return sampled;
        }
        const std::string cause = error == EACCES || error == EPERM
                                      ? Permission(probe_privilege(host_), host_).remedy()
                                      : fmt::format("this machine does not support it ({})", std::strerror(error));
        throw Error(fmt::format("cannot sample '{}': {}; `pmubench doctor` tells what would help", event.name, cause),
                    ExitCode::failed);
    }

    // A thread leaves its CPU inside the kernel, so only those who may sample the kernel get to see its stack then.
    SampledEvent require_waits() const {
        perf_event_attr attr{};
        attr.type = PERF_TYPE_SOFTWARE;
        attr.config = PERF_COUNT_SW_CONTEXT_SWITCHES;
        attr = sampling_attr(attr);
        copy_stacks(attr, plan_.keeps_stacks ? burst_stack_bytes : burst_stack_bytes / 2);
        if (trial_open_error(attr, host_) != 0) {
            throw Error(fmt::format("cannot sample '{}', which needs root, CAP_PERFMON, or kernel.perf_event_paranoid "
                                    "at 1 or less: {}",
                                    metrics::off_cpu, Permission(probe_privilege(host_), host_).remedy()),
                        ExitCode::failed);
        }
        return {.name = metrics::off_cpu,
                .info = {.unit = units::seconds, .drifts = true},
                .scale = 1e-9,
                .attrs = {attr},
                .is_wait = true};
    }

    const Host& host_;
    std::size_t frequency_;
    SamplingPlan plan_;
};

} // namespace

std::uint64_t allowed_frequency(std::uint64_t wanted, const Host& host) {
    const std::string limit = read_setting(host.root + "/proc/sys/kernel/perf_event_max_sample_rate").value_or("");
    const auto most = static_cast<std::uint64_t>(parse_number(limit).value_or(0));
    return most > 0 ? std::min(wanted, most) : wanted;
}

void lower_frequency(SamplingPlan& plan, std::uint64_t frequency) {
    for (SampledEvent& event : plan.events) {
        for (perf_event_attr& attr : event.attrs) {
            if (attr.freq != 0) {
                attr.sample_freq = std::min<std::uint64_t>(attr.sample_freq, frequency);
            } else if (event.is_clock) {
                attr.sample_period = std::max<std::uint64_t>(attr.sample_period, 1'000'000'000 / frequency);
            }
        }
    }
}

SamplingPlan plan_sampling(const ProfileOptions& options, const Host& host) {
    return SamplingPlanner(options, host).plan(options.events);
}

} // namespace pmubench
