#include "collector/cli/options/source_options.h"

#include "analysis/base/text.h"
#include "analysis/model/units.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

namespace pmubench {
namespace {

std::uint64_t parse_bytes(const std::string& value) {
    constexpr double most = 1e18;
    const std::string_view text = trim(value);
    const std::size_t unit_start = text.find_last_of("0123456789.") + 1;
    const UnitScale scale = unit_scale(unit_start == text.size() ? "bytes" : trim(text.substr(unit_start)));
    const double bytes = scale.apply(parse_number(trim(text.substr(0, unit_start))).value_or(-1));
    if (scale.unit != units::bytes || bytes < 0 || bytes > most) {
        throw Error(fmt::format("expected a size such as 500MB or 20GiB, not '{}'", value));
    }
    return static_cast<std::uint64_t>(bytes);
}

} // namespace

Options SourceOptions::options(CacheOptions& cache) {
    return {text_option("--build", "COMMAND", "A shell command that builds each revision, without --suite", build),
            text_option("--cache", values::folder, "Keep checkouts and their builds here (default ~/.cache/pmubench)",
                        cache.folder),
            {"--cache-size", "SIZE", "Remove the oldest checkouts beyond this size (default 10GB)",
             [&cache](const std::string& text) { cache.most_bytes = parse_bytes(text); }}};
}

Suite SourceOptions::suite(const Invocation& invocation, RequestOptions& shared) const {
    if (!shared.suite_path.empty()) {
        if (!build.empty()) {
            throw Error("--build does not go with --suite; give each benchmark its 'build'");
        }
        return shared.read_suite(invocation, RequestOptions::Sides::revisions);
    }
    if (invocation.command.empty() || !invocation.operands.empty()) {
        throw Error("give --suite FILE, or one command after --, as in: --build make -- ./app input");
    }
    std::vector<Note> notes;
    std::vector<Suite> sides;
    for (Workload& workload : shared.workload.for_variants(2, notes)) {
        workload.command = invocation.command;
        if (workload.key.benchmark.empty()) {
            workload.key.benchmark = quote_words(workload.command);
        }
        sides.push_back(shared.suite_of({workload}, notes));
        sides.back().benchmarks.front().sides.front().build = build;
    }
    return paired_suite(sides.front(), sides.back());
}

} // namespace pmubench
