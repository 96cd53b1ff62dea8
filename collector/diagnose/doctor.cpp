#include "collector/diagnose/doctor.h"

#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "collector/counting/permission.h"
#include "events/cpu.h"
#include "events/encoder.h"

#include <fmt/core.h>
#include <set>

namespace pmubench {
namespace {

Finding fine(std::string check, std::string value) {
    return {std::move(check), Finding::Status::ok, std::move(value)};
}

Finding troubling(std::string check, std::string value, std::string effect, std::string remedy) {
    return {std::move(check), Finding::Status::warning, std::move(value), std::move(effect), std::move(remedy)};
}

Finding not_shown(std::string check) {
    return {std::move(check), Finding::Status::unknown, "not shown by this kernel"};
}

std::string write_as_root(std::string_view value, std::string_view path) {
    return fmt::format("echo {} | sudo tee {}", value, path);
}

class Examination {
  public:
    explicit Examination(const Host& host) : host_(host), encoder_(host.root), privilege_(probe_privilege(host)) {}

    std::vector<Finding> findings() {
        return {pmu(),   counters(), paranoid(), nmi_watchdog(),   governor(),
                turbo(), smt(),      aslr(),     virtualisation(), load()};
    }

  private:
    std::optional<std::string> setting(const std::string& path) const { return read_setting(host_.root + path); }
    Event event(std::string_view name) { return encoder_.encode(name).value_or(Event{}); }

    Finding pmu() {
        std::vector<std::string> names;
        for (const Pmu& core : encoder_.sources().cores()) {
            names.push_back(core.name);
        }
        const std::string listed = names.empty() ? "present" : join(names, ", ");
        const char* simulate = "pmubench run --simulate -- COMMAND";
        if (probe_pmu(host_).missing == Missing::none) {
            return fine("pmu", listed);
        }
        if (privilege_ == Privilege::none && !names.empty()) {
            return troubling("pmu", listed + ", but not permitted",
                             "Hardware events need permission (see paranoid). Simulated counts do not.", simulate);
        }
        return troubling("pmu", "none",
                         "There are no cycle, instruction or cache counts; times, memory and software events still "
                         "work. Valgrind can simulate instruction counts, which repeat exactly.",
                         simulate);
    }

    Finding counters() {
        // No fixed counter takes branch misses. An emulated PMU may only have instructions.
        std::size_t usable = usable_counters(event("branch-misses"), host_);
        usable = usable > 0 ? usable : usable_counters(event("instructions"), host_);
        if (usable == 0) {
            return {"counters", Finding::Status::unknown, "0"};
        }
        if (usable < 4) {
            return troubling("counters", std::to_string(usable),
                             "Few events fit at once. A watchdog, a hypervisor or another profiler may hold counters.",
                             "pmubench run --schedule passes -- COMMAND");
        }
        return fine("counters", std::to_string(usable));
    }

    Finding paranoid() const {
        const Permission permission(privilege_, host_);
        const std::string shown = permission.paranoid ? fmt::format("{:g}", *permission.paranoid) : "unknown";
        const char* lower = "sudo sysctl kernel.perf_event_paranoid=1";
        if (privilege_ == Privilege::kernel) {
            return fine("paranoid", shown + "; you may count user and kernel space");
        }
        if (privilege_ == Privilege::user) {
            return troubling("paranoid", shown + "; you may count user space only",
                             "Events gain :u and leave out the work of the kernel.", lower);
        }
        if (permission.is_limited_by_level()) {
            return troubling("paranoid", shown + "; you may count nothing",
                             "Only times, memory, page faults and context switches are measured.", lower);
        }
        return troubling("paranoid", shown + "; you may count nothing",
                         "The level is not the cause: a container or a security policy blocks perf_event_open, or the "
                         "kernel lacks it.",
                         "docker run --cap-add PERFMON ...");
    }

    Finding nmi_watchdog() const {
        const std::optional<std::string> state = setting("/proc/sys/kernel/nmi_watchdog");
        if (state.value_or("0") == "0") {
            return fine("nmi-watchdog", "off");
        }
        return troubling("nmi-watchdog", "on", "It holds one hardware counter.", "sudo sysctl kernel.nmi_watchdog=0");
    }

    Finding governor() const {
        const std::string folder = "/sys/devices/system/cpu/cpufreq";
        std::set<std::string> governors;
        for (const std::string& policy : folder_entries(host_.root + folder)) {
            if (const auto name = setting(fmt::format("{}/{}/scaling_governor", folder, policy))) {
                governors.insert(*name);
            }
        }
        const std::string names = join({governors.begin(), governors.end()}, ", ");
        if (names.empty() || names == "performance") {
            return names.empty() ? not_shown("governor") : fine("governor", names);
        }
        return troubling("governor", names, "The clock speed follows the load, and times follow the clock.",
                         write_as_root("performance", folder + "/policy*/scaling_governor"));
    }

    Finding turbo() const {
        for (const auto& knob : {std::pair{"/sys/devices/system/cpu/intel_pstate/no_turbo", "1"},
                                 std::pair{"/sys/devices/system/cpu/cpufreq/boost", "0"}}) {
            if (const std::optional<std::string> state = setting(knob.first)) {
                return *state == knob.second
                           ? fine("turbo", "off")
                           : troubling("turbo", "on", "The clock speed depends on heat and on the other cores.",
                                       write_as_root(knob.second, knob.first));
            }
        }
        return not_shown("turbo");
    }

    Finding smt() const {
        const std::optional<std::string> active = setting("/sys/devices/system/cpu/smt/active");
        if (active != "1") {
            return active ? fine("smt", "off") : not_shown("smt");
        }
        return troubling("smt", "on", "Whatever runs on a core's other thread shares its pipeline and caches.",
                         write_as_root("off", "/sys/devices/system/cpu/smt/control"));
    }

    Finding aslr() const {
        const std::optional<std::string> level = setting("/proc/sys/kernel/randomize_va_space");
        if (level.value_or("0") == "0") {
            return level ? fine("aslr", "off") : not_shown("aslr");
        }
        return troubling("aslr", "on", "Addresses differ from run to run, and cache misses and page faults with them.",
                         "pmubench run --no-aslr -- COMMAND");
    }

    // x86 has a CPU flag for it. Elsewhere only the firmware's description of the machine may tell.
    Finding virtualisation() const {
        const Labels cpu = first_cpu_fields(host_.root);
        const std::string firmware = setting("/sys/class/dmi/id/sys_vendor").value_or("") +
                                     setting("/sys/class/dmi/id/product_name").value_or("") +
                                     setting("/sys/firmware/devicetree/base/compatible").value_or("");
        const auto mentions = [&](const char* word) { return lower_case(firmware).find(word) != std::string::npos; };
        const bool has_flags = cpu.contains("flags");
        if (has_flags ? value_of(cpu, "flags").find("hypervisor") != std::string::npos
                      : mentions("qemu") || mentions("kvm") || mentions("virt")) {
            return troubling("virtualisation", "virtual machine",
                             "Other guests slow this one at random. Interleaved runs cancel most of that.",
                             "pmubench ab 'BASELINE' 'CANDIDATE'");
        }
        return has_flags ? fine("virtualisation", "none") : not_shown("virtualisation");
    }

    Finding load() const {
        const std::string averages = setting("/proc/loadavg").value_or("");
        const std::string last_minute = averages.substr(0, averages.find(' '));
        const std::optional<double> tasks = parse_number(last_minute);
        if (!tasks || *tasks < 0.5) {
            return tasks ? fine("load", last_minute) : not_shown("load");
        }
        return troubling("load", last_minute, "Other programs compete for cores and caches. Find them and stop them.",
                         "ps -eo pcpu,pid,comm --sort=-pcpu | head");
    }

    const Host& host_;
    EventEncoder encoder_;
    Privilege privilege_;
};

} // namespace

std::string_view name_of(Finding::Status status) {
    return status == Finding::Status::ok ? "ok" : status == Finding::Status::warning ? "warning" : "unknown";
}

std::vector<Finding> examine_machine(const Host& host) {
    return Examination(host).findings();
}

} // namespace pmubench
