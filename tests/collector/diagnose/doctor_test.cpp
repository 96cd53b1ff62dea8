#include "collector/diagnose/doctor.h"
#include "tests/events/fake_machine.h"

namespace pmubench::test {
namespace {

std::map<std::string, Finding> findings_on(const FakeMachine& machine) {
    std::map<std::string, Finding> findings;
    for (const Finding& finding : examine_machine({.root = machine.root()})) {
        findings[finding.check] = finding;
    }
    return findings;
}

const std::vector<std::string> noise_checks{"nmi-watchdog", "governor",       "turbo", "smt",
                                            "aslr",         "virtualisation", "load"};

TEST(Doctor, GivesACommandForEachSourceOfNoise) {
    const FakeMachine machine;
    machine.set("/proc/sys/kernel/nmi_watchdog", "1");
    machine.set("/sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "performance");
    machine.set("/sys/devices/system/cpu/cpufreq/policy1/scaling_governor", "powersave");
    machine.set("/sys/devices/system/cpu/intel_pstate/no_turbo", "0");
    machine.set("/sys/devices/system/cpu/smt/active", "1");
    machine.set("/proc/sys/kernel/randomize_va_space", "2");
    machine.set("/proc/cpuinfo", "flags\t: fpu hypervisor sse");
    machine.set("/proc/loadavg", "3.50 1.00 0.10 2/100 999");
    const auto findings = findings_on(machine);
    for (const std::string& check : noise_checks) {
        EXPECT_EQ(findings.at(check).status, Finding::Status::warning) << check;
        EXPECT_FALSE(findings.at(check).remedy.empty()) << check;
    }
    EXPECT_EQ(findings.at("governor").value, "performance, powersave");
    EXPECT_EQ(findings.at("turbo").remedy, "echo 1 | sudo tee /sys/devices/system/cpu/intel_pstate/no_turbo");
    EXPECT_EQ(findings.at("load").value, "3.50");
}

TEST(Doctor, FindsNothingWrongWithAQuietMachine) {
    const FakeMachine machine;
    machine.set("/proc/sys/kernel/nmi_watchdog", "0");
    machine.set("/sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "performance");
    machine.set("/sys/devices/system/cpu/cpufreq/boost", "0");
    machine.set("/sys/devices/system/cpu/smt/active", "0");
    machine.set("/proc/sys/kernel/randomize_va_space", "0");
    machine.set("/proc/cpuinfo", "flags\t: fpu sse");
    machine.set("/proc/loadavg", "0.03 1.00 0.10 2/100 999");
    const auto findings = findings_on(machine);
    for (const std::string& check : noise_checks) {
        EXPECT_EQ(findings.at(check).status, Finding::Status::ok) << check;
    }
}

TEST(Doctor, WhatTheKernelHidesIsUnknown) {
    const auto findings = findings_on(FakeMachine());
    for (const char* check : {"governor", "turbo", "smt", "aslr", "virtualisation", "load"}) {
        EXPECT_EQ(findings.at(check).status, Finding::Status::unknown) << check;
    }
}

TEST(Doctor, PointsToSimulationExactlyWhereCyclesCannotBeCounted) {
    const Sandbox sandbox;
    const bool counts = has_working_pmu();
    EXPECT_EQ(sandbox.pmubench({"run", "-r", "1", "-e", "cycles", "--", "true"}).status, counts ? 0 : 3);
    const Finished text = sandbox.pmubench({"doctor"});
    EXPECT_EQ(text.status, 0);
    EXPECT_EQ(static_cast<bool>(contains(text.out, "--simulate")), !counts);
    const Json report = sandbox.pmubench({"doctor", "--format", "json"}).json();
    EXPECT_EQ(report["rows"].size(), 10U);
    EXPECT_EQ(report.row("pmu")["status"].text(), counts ? "ok" : "warning");
    EXPECT_EQ(sandbox.pmubench({"doctor", "--format", "csv"}).status, 2);
}

} // namespace
} // namespace pmubench::test
