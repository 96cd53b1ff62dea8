#include "collector/suite/suite.h"

#include "analysis/base/error.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {

void for_each_template(SuiteSide& side, bool by_shell, const std::function<void(std::string&, TemplateKind)>& visit) {
    Workload& workload = side.workload;
    for (std::string& word : workload.command) {
        visit(word, by_shell && &word == &workload.command.back() ? TemplateKind::shell : TemplateKind::plain);
    }
    for (std::string& word : side.startup) {
        visit(word, TemplateKind::plain);
    }
    for (std::string* script : {&side.build, &workload.setup, &workload.prepare, &workload.cleanup}) {
        visit(*script, TemplateKind::shell);
    }
    for (Service& service : workload.services) {
        for (std::string& word : service.command) {
            visit(word,
                  service.by_shell && &word == &service.command.back() ? TemplateKind::shell : TemplateKind::plain);
        }
        visit(service.ready, TemplateKind::shell);
    }
    for (std::string* text : {&workload.directory, &workload.input, &workload.report_file, &side.input,
                              &side.variant_directory, &side.expected_output_file}) {
        visit(*text, TemplateKind::plain);
    }
    for (Labels* environment : {&workload.environment, &side.build_environment}) {
        for (auto& variable : *environment) {
            visit(variable.second, TemplateKind::plain);
        }
    }
    if (side.expected_output) {
        visit(*side.expected_output, TemplateKind::plain);
    }
}

void SuiteSize::add_sides(std::size_t count) {
    sides_ += count;
    if (sides_ > max_sweep_points) {
        throw Error(fmt::format("benchmarks times sweep points times variants come to more than the limit of {}",
                                max_sweep_points));
    }
}

void SuiteSize::add_text(std::string_view text) {
    constexpr std::size_t limit = std::size_t{256} << 20;
    bytes_ += text.size() + sizeof(std::string);
    if (bytes_ > limit) {
        throw Error(fmt::format("written out for every sweep point and variant, the benchmarks come to more than the "
                                "limit of {} MiB",
                                limit >> 20));
    }
}

void SuiteSize::add_labels(const Labels& labels) {
    for (const auto& label : labels) {
        add_text(label.first);
        add_text(label.second);
    }
}

void SuiteSize::add_names(const SuiteSide& side) {
    add_text(side.workload.key.benchmark);
    add_labels(side.workload.key.labels);
    for (const auto& variable : side.workload.environment) {
        add_text(variable.first);
    }
}

MetricTable Suite::own_metrics() const {
    MetricTable own;
    for (const SuiteBenchmark& benchmark : benchmarks) {
        if (!benchmark.sides.front().build.empty()) {
            own.emplace(metrics::compile_status, describe_metric(metrics::compile_status));
            own.emplace(metrics::compile_time, describe_metric(metrics::compile_time));
        }
        for (const Extraction& extraction : benchmark.extractions) {
            own.emplace(extraction.metric, extraction.info);
        }
    }
    return own;
}

bool Suite::has_harness() const {
    return std::any_of(benchmarks.begin(), benchmarks.end(),
                       [](const SuiteBenchmark& each) { return each.harness.has_cases(); });
}

} // namespace pmubench
