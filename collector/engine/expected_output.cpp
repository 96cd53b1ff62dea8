#include "collector/engine/expected_output.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "analysis/base/text_input.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {
namespace {

std::string quoted_output_line(std::string_view line, std::size_t differs_at) {
    constexpr std::size_t width = 60;
    const std::size_t start = differs_at < width ? 0 : differs_at - width / 2;
    return fmt::format("'{}{}{}'", start > 0 ? "..." : "", valid_utf8(line.substr(start, width)),
                       line.size() > start + width ? "..." : "");
}

} // namespace

void check_expected_output(const SuiteSide& side, RunInspection& run) {
    if (run.truncated && run.standard_output.size() >= captured_output_limit / 2) {
        run.failure = fmt::format("the output cannot be checked: it passes {} MiB", captured_output_limit >> 20);
        return;
    }
    try {
        // Read for each run, since a build or a hook may write it.
        const std::string expected =
            side.expected_output ? *side.expected_output : read_file(side.expected_output_file, captured_output_limit);
        const std::string difference = output_difference(run.standard_output, expected);
        run.failure = difference.empty() ? "" : "wrong output: " + difference;
    } catch (const Error& error) {
        run.failure = fmt::format("the output cannot be checked: {}", error.what());
    }
}

std::string output_difference(std::string_view output, std::string_view expected) {
    output = output.substr(0, output.find_last_not_of(" \t\r\n") + 1);
    expected = expected.substr(0, expected.find_last_not_of(" \t\r\n") + 1);
    for (std::size_t number = 1; !output.empty() || !expected.empty(); ++number) {
        const bool output_ended = output.empty();
        const bool expected_ended = expected.empty();
        const std::string_view got = take_output_line(output);
        const std::string_view wanted = take_output_line(expected);
        if (got != wanted) {
            const auto at = static_cast<std::size_t>(
                std::mismatch(got.begin(), got.end(), wanted.begin(), wanted.end()).first - got.begin());
            return fmt::format("line {} is {} where {} was expected", number,
                               output_ended ? "missing" : quoted_output_line(got, at),
                               expected_ended ? "the end" : quoted_output_line(wanted, at));
        }
    }
    return "";
}

std::string_view take_output_line(std::string_view& text) {
    std::string_view line = take_line(text);
    if (line.ends_with('\r')) {
        line.remove_suffix(1);
    }
    return line;
}

} // namespace pmubench
