#pragma once

#include "analysis/derive/derive.h"
#include "analysis/stats/summary.h"
#include "collector/measure/measurement.h"
#include "tests/support/fake_kernel.h"
#include "tests/support/support.h"

#include <algorithm>

namespace pmubench::test {

// Measures the real `true` on a fake kernel, with a folder in place of /sys and /proc.
class FakeMachineTest : public testing::Test {
  protected:
    FakeMachineTest() {
        options.runs = 2;
        options.warmup = 0;
    }

    Host host() { return {&kernel, root.path()}; }

    const Result& run(const std::string& events = "") {
        options.events.events = events.empty() ? std::vector<std::string>{} : std::vector{events};
        Collector collector(options, host());
        result = collector.empty_result();
        measure(collector, workload, result, {});
        // The fake's ticks are far longer than the real CPU time of `true`.
        std::erase_if(result.notes, [](const Note& each) { return each.code == NoteCode("cpu-time-incomplete"); });
        derive(result);
        return result;
    }

    void set_pmu_file(const std::string& name, const std::string& content) const {
        const std::string path = "sys/bus/event_source/devices/" + name;
        root.shell("mkdir -p " + path.substr(0, path.rfind('/')));
        root.write(path, content + "\n");
    }

    void be_ordinary_user(int paranoid) {
        kernel.paranoid = paranoid;
        root.shell("mkdir -p proc/sys/kernel");
        root.write("proc/sys/kernel/perf_event_paranoid", std::to_string(paranoid) + "\n");
    }

    // "r101,r102,..."
    static std::string raw_events(int count) {
        std::string list;
        for (int number = 1; number <= count; ++number) {
            list += (number > 1 ? ",r" : "r") + std::to_string(100 + number);
        }
        return list;
    }

    const Series& series() const { return result.series.at(0); }
    const std::string& schedule() const { return value_of(series().details, "schedule"); }
    bool has_column(const std::string& metric) const {
        return std::any_of(series().columns.begin(), series().columns.end(),
                           [&](const Column& column) { return column.metric == metric; });
    }
    Statistics of(const std::string& metric) const {
        EXPECT_TRUE(has_column(metric)) << metric;
        return has_column(metric) ? condense(*series().find(metric)) : Statistics{};
    }
    std::string note(const std::string& code) const {
        const auto found = std::find_if(result.notes.begin(), result.notes.end(),
                                        [&](const Note& each) { return each.code.text() == code; });
        return found == result.notes.end() ? "no such note" : found->message;
    }

    FakeKernel kernel;
    Sandbox root;
    MeasureOptions options;
    Workload workload{.key = {"true"}, .command = {"true"}};
    Result result;
};

} // namespace pmubench::test
