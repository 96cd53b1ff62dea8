#pragma once

#include "analysis/base/temporary_folder.h"
#include "tests/support/support.h"

#include <filesystem>
#include <fmt/core.h>
#include <fstream>

namespace pmubench::test {

// A folder that stands for the /sys and /proc of another machine.
class FakeMachine {
  public:
    const std::string& root() const { return folder_.path(); }

    void set(const std::string& path, const std::string& content) const {
        std::filesystem::create_directories(std::filesystem::path(root() + path).parent_path());
        std::ofstream(root() + path) << content << '\n';
    }

    void set_pmu_file(const std::string& path, const std::string& content) const {
        set("/sys/bus/event_source/devices/" + path, content);
    }

    void add_core_pmu(const std::string& name, int type, const std::string& cpus = "") const {
        set_pmu_file(name + "/type", std::to_string(type));
        set_pmu_file(name + "/format/event", "config:0-7,32-35");
        set_pmu_file(name + "/format/umask", "config:8-15");
        set_pmu_file(name + "/format/edge", "config:18");
        set_pmu_file(name + "/format/cmask", "config:24-31");
        set_pmu_file(name + "/format/ldlat", "config1:0-15");
        if (!cpus.empty()) {
            set_pmu_file(name + "/cpus", cpus);
        }
    }

    void make_hybrid() const {
        add_core_pmu("cpu_core", 4, "0-7");
        add_core_pmu("cpu_atom", 10, "8-15");
    }

    void set_x86(const std::string& vendor, int family, int model) const {
        set("/proc/cpuinfo",
            fmt::format("processor\t: 0\nvendor_id\t: {}\ncpu family\t: {}\nmodel\t\t: {}\nmodel name\t: Some CPU\n",
                        vendor, family, model));
    }

    void set_arm(int part, int revision = 0) const {
        set("/proc/cpuinfo", fmt::format("processor\t: 0\nCPU implementer\t: 0x41\nCPU variant\t: 0x0\n"
                                         "CPU part\t: {:#x}\nCPU revision\t: {}\n",
                                         part, revision));
    }

  private:
    TemporaryFolder folder_;
};

} // namespace pmubench::test
