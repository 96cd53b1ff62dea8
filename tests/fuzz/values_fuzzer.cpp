// The small parsers. An input's first letter chooses one.
#include "analysis/base/text.h"
#include "analysis/base/timestamp.h"
#include "analysis/io/bisect_state.h"
#include "analysis/io/import/written_number.h"
#include "analysis/io/variability.h"
#include "analysis/model/event_name.h"
#include "collector/engine/journal.h"
#include "collector/engine/kept/kept_program.h"
#include "collector/engine/kept/traced_run.h"
#include "collector/harness/valgrind_output.h"
#include "collector/suite/placeholders.h"
#include "collector/suite/sweep.h"
#include "collector/system/cpu_set.h"
#include "collector/system/shell_words.h"
#include "tests/fuzz/fuzz.h"

#include <cmath>

namespace pmubench {
namespace {

void fuzz_words(std::string_view text) {
    const std::vector<std::string> words = split_words(text);
    require_no_error([&] { require(split_words(quote_words(words)) == words, "quoted words read back"); });
}

void fuzz_time(std::string_view text) {
    const std::int64_t time = parse_time(text);
    require_no_error([&] { require(parse_time(format_time(time)) == time, "a time reads back"); });
}

void fuzz_number(std::string_view text) {
    const auto written = parse_written_number(text);
    require(!written || std::isfinite(written->value(DecimalMark::comma)), "a number is finite");
    if (const auto plain = parse_number(text)) {
        require(parse_ungrouped_number(text) == plain, "a plain number keeps its value");
        require(!written || !written->suffix.empty() || written->with_point == plain, "so does a written one");
    }
}

void fuzz_bisect_state(std::string_view text) {
    const std::string written = bisect_state_text(parse_bisect_state(std::string(text), "f"));
    require_no_error([&] { parse_bisect_state(written, "f"); });
}

void fuzz_cpus(std::string_view text) {
    const CpuSet cpus = CpuSet::parse(text);
    require(cpus.empty() == cpus.numbers().empty(), "a set's CPUs are listed");
}

void fuzz_placeholders(std::string_view text) {
    Labels values;
    for (const std::string& name : placeholder_names(text)) {
        values.emplace(name, "it's \"{a}\"");
    }
    fill_placeholders(text, values);
    fill_shell_placeholders(text, values);
}

void fuzz_variability(std::string_view text) {
    GateOptions options;
    read_variability(file_holding(text), options);
}

void fuzz_kept_record(std::string_view text) {
    const KeptProgram kept = KeptProgram::from_text(text);
    for (const auto& file : kept.files) {
        require(file.first.is_absolute() && file.first.native().find("/../") == std::string::npos,
                "a copy stays inside");
    }
}

} // namespace

void fuzz(std::string_view input) {
    const std::string_view text = input.substr(input.empty() ? 0 : 1);
    switch (input.empty() ? '\0' : input.front()) {
    case 'K': fuzz_kept_record(text); break;
    case 'L': Loads().read(text, "/"); break;
    case 'b': fuzz_bisect_state(text); break;
    case 'c': fuzz_cpus(text); break;
    case 'g': parse_cachegrind_totals(text); break;
    case 'k': parse_callgrind_dumps(text); break;
    case 'j': Journal::read(file_holding(text), "f"); break;
    case 'l': split_list(text); break;
    case 'n': fuzz_number(text); break;
    case 'p': fuzz_placeholders(text); break;
    case 's': parse_sweep_parameter(text); break;
    case 't': fuzz_time(text); break;
    case 'u': require(valid_utf8(printable(text)) == printable(text), "printable text is UTF-8"); break;
    case 'v': fuzz_variability(text); break;
    case 'w': fuzz_words(text); break;
    default: break;
    }
}

} // namespace pmubench
