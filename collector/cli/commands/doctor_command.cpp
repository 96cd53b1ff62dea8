#include "analysis/report/data/json_report.h"
#include "analysis/report/document/document.h"
#include "collector/cli/options/report_options.h"
#include "collector/diagnose/doctor.h"
#include "collector/measure/machine_context.h"
#include "events/cpu.h"

#include <fmt/core.h>
#include <memory>

namespace pmubench {
namespace {

void write_findings_json(std::ostream& out, const std::vector<Finding>& findings) {
    JsonWriter json(out);
    begin_json_report(json, "doctor");
    json.field("cpu_id", identify_cpu().id).key("rows").begin_array();
    for (const Finding& finding : findings) {
        json.begin_object().key("benchmark").null().key("labels").object(Labels{});
        json.field("metric", finding.check).key("unit").null().field("status", name_of(finding.status));
        json.field("value", finding.value).field("effect", unless_empty(finding.effect));
        json.field("remedy", unless_empty(finding.remedy)).end();
    }
    json.end();
    end_json_report(json, {});
}

Document findings_document(const std::vector<Finding>& findings) {
    const Context context = machine_context();
    Document document{.facts = {{"cpu", context.cpu}, {"cpu id", identify_cpu().id}, {"kernel", context.kernel}}};
    std::vector<Row> rows;
    for (const Finding& finding : findings) {
        const bool warns = finding.status == Finding::Status::warning;
        const Tone tone = warns ? Tone::warning : finding.status == Finding::Status::ok ? Tone::good : Tone::faint;
        rows.push_back({{finding.check, {std::string(name_of(finding.status)), tone}, finding.value}});
        if (warns) {
            document.notes.push_back({finding.check, "", finding.effect + '\n' + finding.remedy});
        }
    }
    document.sections.push_back(
        {"", Table::of({{"check"}, {"status", Heading::Kind::word}, {"found", Heading::Kind::prose}}, rows)});
    document.verdict =
        fmt::format("Warnings: {} of {} checks. Nothing was changed.", document.notes.size(), rows.size());
    return document;
}

ExitCode show_findings(Format format, const Invocation& invocation) {
    if (!invocation.operands.empty() || !invocation.command.empty()) {
        throw Error("doctor takes no arguments");
    }
    Console& console = invocation.console;
    if (format == Format::json) {
        write_findings_json(console.out, examine_machine());
    } else {
        print_text(console.out, findings_document(examine_machine()),
                   {.colour = wants_colour(console.out_is_terminal)});
    }
    return ExitCode::passed;
}

} // namespace

Command doctor_command() {
    auto format = std::make_shared<Format>(Format::text);
    return {.name = "doctor",
            .summary = "Show what this machine can count, what adds noise, and how to fix it",
            .usage = {"[OPTIONS]"},
            .examples = {"pmubench doctor", "pmubench doctor --format json"},
            .options = {text_or_json_option(*format)},
            .run = [format](const Invocation& invocation) { return show_findings(*format, invocation); }};
}

} // namespace pmubench
