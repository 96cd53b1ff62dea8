#include "analysis/base/text.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/checks.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/imported_stacks.h"
#include "analysis/model/call_stacks_builder.h"
#include "analysis/stats/statistics.h"

// Folded stacks: "main;load;memcmp 12".
namespace pmubench {
namespace {

constexpr const char* folded_metric = "samples";

struct FoldedLine {
    std::string_view frames;
    double count = 0;
};

bool is_folded_comment(std::string_view line) {
    return line.empty() || line == "#" || line.starts_with("# ");
}

std::optional<FoldedLine> parse_folded_line(std::string_view line) {
    const std::size_t gap = line.find_last_of(" \t");
    const std::optional<double> count = gap == line.npos ? std::nullopt : parse_number(line.substr(gap + 1));
    return count ? std::optional(FoldedLine{trim(line.substr(0, gap)), *count}) : std::nullopt;
}

// The line alone could be from a log or a table, so those after it must be stacks too.
bool starts_folded_stacks(std::string_view line, std::string_view ahead) {
    constexpr int lines_that_convince = 3;
    const auto is_stack = [](std::string_view text) {
        const std::optional<FoldedLine> parsed = parse_folded_line(trim(text));
        return parsed && !parsed->frames.ends_with(';') && !parsed->frames.ends_with(',');
    };
    if (line.find(';') == line.npos || line.find("; ") != line.npos || line.find(";;") != line.npos ||
        !is_stack(line)) {
        return false;
    }
    for (int count = 0; count < lines_that_convince && !ahead.empty();) {
        const std::string_view next = trim(take_line(ahead));
        if (is_stack(next)) {
            ++count;
        } else if (!is_folded_comment(next)) {
            return false;
        }
    }
    return true;
}

Frame folded_frame(std::string_view name) {
    Frame frame{.inlined = name.ends_with("_[i]")};
    if (name.size() > 4 && (frame.inlined || name.ends_with("_[k]") || name.ends_with("_[j]"))) {
        name.remove_suffix(4);
    }
    frame.function = name.empty() ? "[unknown]" : name;
    return frame;
}

// Some tools write the sum of the samples' periods. A real profile has many stacks of a single sample, which show it.
double folded_sample_weight(const std::vector<StackCost>& costs) {
    constexpr std::size_t stacks_that_tell = 10;
    constexpr double least_period = 10'000;
    std::vector<double> counts;
    for (const StackCost& cost : costs) {
        counts.push_back(cost.value);
    }
    const double small = counts.size() >= stacks_that_tell ? quantile_of(std::move(counts), 0.2) : 0;
    return small >= least_period ? small : 1;
}

std::vector<Result> read_folded(TextInput& input, const ReadOptions& options) {
    CallStacksBuilder builder;
    const std::size_t column = builder.column(folded_metric, 1);
    std::optional<Error> foreign; // other text may stand around the stacks, but not among them
    bool may_be_cut = false;
    bool all_have_two_counts = true;
    for (std::string_view line; input.next_line(line);) {
        if (line = trim(line); is_folded_comment(line)) {
            continue;
        }
        const std::optional<FoldedLine> parsed = parse_folded_line(line);
        if (!parsed) {
            const std::string fault = excerpt(line) + " is no folded stack, such as 'main;load 12'";
            if (line.find(';') != line.npos && line.find("; ") == line.npos) {
                throw input.error(fault);
            }
            if (!foreign && builder.node_count() > 0) {
                foreign = input.error(fault);
            }
            may_be_cut = input.line_lacks_end();
            continue;
        }
        if (foreign) {
            throw Error(*foreign);
        }
        may_be_cut = input.line_lacks_end();
        if (parsed->count < 0 || parsed->count > largest_stack_cost / 1e12) {
            throw input.error("the count of a stack cannot be negative, or so large");
        }
        all_have_two_counts = all_have_two_counts && parse_folded_line(parsed->frames);
        std::uint32_t node = CallNode::none;
        for (const std::string_view name : split(parsed->frames, ';')) {
            node = builder.call(node, builder.frame(folded_frame(name)));
        }
        builder.add(column, 0, node, parsed->count);
    }
    CallStacks stacks = std::move(builder).finish();
    if (stacks.nodes.empty()) {
        return {};
    }
    if (all_have_two_counts) {
        throw Error("these folded stacks have two counts each, as those of a comparison do; give each side's own");
    }
    stacks.columns.front().sample_weight = folded_sample_weight(stacks.columns.front().runs.front());
    ResultBuilder imported;
    imported.result.series.push_back(
        series_of_stacks(options.name.empty() ? "folded" : options.name, std::move(stacks)));
    imported.describe(folded_metric, {.gated = true, .drifts = true});
    if (may_be_cut) {
        imported.result.notes.push_back(cut_short_note(imported.result.series.front().key, "the last line has no end"));
    }
    return imported.finish();
}

} // namespace

InputFormat folded_format() {
    return {"folded", starts_folded_stacks, read_folded};
}

} // namespace pmubench
