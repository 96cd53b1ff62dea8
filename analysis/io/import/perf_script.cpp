#include "analysis/base/pattern.h"
#include "analysis/base/text.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/checks.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/imported_stacks.h"
#include "analysis/model/call_stacks_builder.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

// The samples that `perf script` prints: a line for each, followed by its frames where stacks were recorded.
//
//   app 10093   975.136101:    1001001 cpu-clock:
//   <tab>  163967 __memcmp_evex_movbe+0x27 (/usr/lib/x86_64-linux-gnu/libc.so.6)
namespace pmubench {
namespace {

struct ScriptSample {
    std::string event;
    std::optional<double> period;
    std::string_view frame; // of a sample without a stack
};

bool is_script_address(std::string_view word) {
    return !word.empty() && word.size() <= 16 && word.find_first_not_of("0123456789abcdef") == word.npos;
}

// All that is printed by default: the command, its thread, perhaps a CPU, the time, perhaps a period, and the event.
std::optional<ScriptSample> parse_script_sample(std::string_view line) {
    static const Pattern usual(R"( -?\d+(?:/-?\d+)? +(?:\[-?\d+\] +)?\d+\.\d+: +(?:(\d+) +)?([A-Za-z][^ ]*):(?: |$))");
    const std::vector<std::string_view> parts =
        line.find(": ") == line.npos ? std::vector<std::string_view>{} : usual.match(line);
    if (parts.empty() || parts[2].starts_with("PERF_RECORD_")) {
        return std::nullopt;
    }
    const auto end = static_cast<std::size_t>(parts[0].data() + parts[0].size() - line.data());
    return ScriptSample{std::string(parts[2]), parse_number(parts[1]), trim(line.substr(end))};
}

// With `perf script -F`, any of those may be missing.
ScriptSample parse_script_fields(std::string_view line) {
    static const Pattern ending(R"((?:^| )(?:(\d+) +)?([A-Za-z][^ ]*): *$)");
    const std::vector<std::string_view> parts = ending.match(line);
    // A number before the event could be the thread or the period, so each sample counts as one.
    return {parts.empty() ? "" : std::string(parts[2]), std::nullopt, {}};
}

struct ScriptFrame {
    std::string address;
    Frame frame;
};

// "163967 memcmp+0x27 (/usr/lib/libc.so.6)", of which the offset and the module are optional.
std::optional<ScriptFrame> parse_script_frame(std::string_view line) {
    ScriptFrame parsed{std::string(take_word(line)), {}};
    if (!is_script_address(parsed.address)) {
        return std::nullopt;
    }
    line = trim(line);
    std::size_t open = line.npos;
    for (const std::string_view start : {" (/", " ([", " (inlined)"}) {
        open = open == line.npos && line.ends_with(')') ? line.rfind(start) : open;
    }
    if (const std::size_t offset = line.rfind("+0x"); open == line.npos && offset != line.npos && line.ends_with(')')) {
        open = line.find(" (", offset);
    }
    Frame& frame = parsed.frame;
    if (open != line.npos) {
        std::string_view path = line.substr(open + 2, line.size() - open - 3);
        path.remove_suffix(path.ends_with(" (deleted)") ? std::string_view(" (deleted)").size() : 0);
        frame.inlined = path == "inlined";
        frame.module = frame.inlined                  ? ""
                       : path.starts_with("[kernel.") ? "[kernel]"
                                                      : path.substr(path.rfind('/') + 1);
        line = line.substr(0, open);
    }
    if (const std::size_t offset = line.rfind("+0x");
        offset != line.npos && is_script_address(line.substr(offset + 3))) {
        line = line.substr(0, offset);
    }
    const bool is_unnamed = line.empty() || line == "[unknown]";
    frame.function =
        !is_unnamed ? std::string(line) : Site::unnamed_in(frame.module.empty() ? "unknown" : frame.module);
    return parsed;
}

// Precision is no part of what is counted, and the clocks are what a live profile calls cpu-time.
std::string metric_of_script_event(std::string event) {
    const std::size_t colon = event.rfind(':');
    if (colon != event.npos && event.find_first_not_of("ukhIGHpPSDWe", colon + 1) == event.npos) {
        event.erase(std::remove_if(event.begin() + static_cast<std::ptrdiff_t>(colon), event.end(),
                                   [](char letter) { return letter != ':' && letter != 'u' && letter != 'k'; }),
                    event.end());
        event.resize(event.size() - (event.ends_with(':') ? 1 : 0));
    }
    return plain_name(event) == "cpu-clock" || plain_name(event) == "task-clock" ? metrics::cpu_time : event;
}

class PerfScriptReader {
  public:
    explicit PerfScriptReader(TextInput& input) : input_(input) {}

    std::vector<Result> read(const std::string& name) {
        bool is_closed = false; // perf ends each stack with an empty line
        std::string unusual;    // a line that starts a sample only if frames follow
        for (std::string_view line; input_.next_line(line);) {
            if (is_closed = trim(line).empty(); is_closed) {
                continue;
            }
            if (line.starts_with('\t')) {
                if (!sample_ && is_script_address(line_start(line))) {
                    sample_ = parse_script_fields(std::exchange(unusual, ""));
                }
                read_frame(line);
            } else if (std::optional<ScriptSample> sample = parse_script_sample(line)) {
                end_sample();
                sample_ = std::move(sample);
                flat_ = sample_->frame.ends_with(')') ? parse_script_frame(sample_->frame) : std::nullopt;
            } else if (!is_source_line(line)) {
                end_sample();
                unusual = line;
            }
        }
        // An editor may have dropped the last empty line, but then the stack ends where others do.
        const bool is_cut =
            !frames_.empty() && !is_closed &&
            (input_.line_lacks_end() || (!outermost_.empty() && !outermost_.contains(frames_.back().frame.function)));
        end_sample();
        return finish(name.empty() ? "perf-script" : name, is_cut);
    }

  private:
    struct EventSums {
        double sum = 0, squares = 0;
    };

    // As `-F +srcline` prints one under a frame.
    bool is_source_line(std::string_view line) const {
        return !frames_.empty() && line.starts_with("  ") && !line.starts_with("   ");
    }

    static std::string_view line_start(std::string_view line) { return take_word(line); }

    void read_frame(std::string_view line) {
        if (std::optional<ScriptFrame> frame = parse_script_frame(line)) {
            frames_.push_back(std::move(*frame));
        } else if (sample_) {
            throw input_.error(fmt::format("{} is no frame of a stack, which starts with an address; print it with "
                                           "plain `perf script`",
                                           excerpt(trim(line))));
        }
    }

    // perf gives no module for a frame that it calls inlined, as it also does a function with a second name.
    std::uint32_t add_frames() {
        std::uint32_t node = CallNode::none;
        for (std::size_t at = frames_.size(); at-- > 0;) {
            Frame& frame = frames_[at].frame;
            const bool has_caller = at + 1 < frames_.size();
            if (frame.inlined && has_caller) {
                frame.module = frames_[at + 1].frame.module;
            }
            frame.inlined = frame.inlined && has_caller && frames_[at + 1].address == frames_[at].address;
            node = builder_.call(node, builder_.frame(frame));
        }
        return node;
    }

    void end_sample() {
        if (sample_) {
            if (frames_.empty()) {
                frames_.push_back(flat_.value_or(ScriptFrame{"", {"", "[unknown]"}}));
            }
            outermost_.insert(frames_.back().frame.function);
            std::string metric = sample_->event.empty() ? "samples" : metric_of_script_event(sample_->event);
            metric = metric == metrics::cpu_time && !sample_->period ? "samples" : metric;
            const double period = sample_->period.value_or(1);
            if (period > largest_stack_cost / 1e12) {
                throw input_.error("no sample has so large a period");
            }
            const std::size_t column = builder_.column(metric, 1);
            if (column >= most_metrics_of_stacks) {
                throw input_.error(
                    fmt::format("the samples have more events than the limit of {}", most_metrics_of_stacks));
            }
            sums_.resize(std::max(sums_.size(), column + 1));
            sums_[column].sum += period;
            sums_[column].squares += period * period;
            builder_.add(column, 0, add_frames(), period);
        }
        sample_.reset();
        flat_.reset();
        frames_.clear();
    }

    std::vector<Result> finish(std::string name, bool is_cut) {
        CallStacks stacks = std::move(builder_).finish();
        if (stacks.nodes.empty()) {
            return {};
        }
        ResultBuilder imported;
        for (std::size_t number = 0; number < sums_.size(); ++number) {
            StackColumn& column = stacks.columns[number];
            const double per_unit = describe_metric(column.metric).unit == units::seconds ? 1e9 : 1;
            column.sample_weight = sums_[number].sum > 0 ? sums_[number].squares / sums_[number].sum / per_unit : 0;
            for (StackCost& cost : column.runs.front()) {
                cost.value /= per_unit;
            }
        }
        for (const StackColumn& column : stacks.columns) {
            MetricInfo info = describe_metric(column.metric);
            info.gated = info.gated || stacks.columns.size() == 1 || plain_name(column.metric) == "cycles";
            imported.describe(column.metric, info);
        }
        const Series& series =
            imported.result.series.emplace_back(series_of_stacks(std::move(name), std::move(stacks)));
        if (is_cut) {
            imported.result.notes.push_back(cut_short_note(series.key, "the last stack has no end"));
        }
        return imported.finish();
    }

    TextInput& input_;
    CallStacksBuilder builder_;
    std::vector<EventSums> sums_; // by column
    std::optional<ScriptSample> sample_;
    std::optional<ScriptFrame> flat_;
    std::vector<ScriptFrame> frames_; // the innermost first
    std::set<std::string> outermost_; // of the stacks so far
};

bool starts_perf_script(std::string_view line, std::string_view ahead) {
    constexpr std::size_t end_of_address = 17; // it is padded to 16 digits
    take_line(ahead);
    std::string_view next = take_line(ahead);
    next = trim(next).empty() ? take_line(ahead) : next;
    const bool has_stack = !trim(line).empty() && !line.starts_with('\t') && next.size() > end_of_address &&
                           next[0] == '\t' && next[end_of_address] == ' ' && next[end_of_address - 1] != ' ' &&
                           is_script_address(trim(next.substr(1, end_of_address)));
    const std::optional<ScriptSample> sample = has_stack ? std::nullopt : parse_script_sample(line);
    return has_stack || (sample && sample->frame.ends_with(')') && parse_script_frame(sample->frame));
}

} // namespace

InputFormat perf_script_format() {
    return {"perf-script", starts_perf_script,
            [](TextInput& input, const ReadOptions& options) { return PerfScriptReader(input).read(options.name); }};
}

} // namespace pmubench
