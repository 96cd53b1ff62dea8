// The log of the LLVM test-suite's Makefiles, report.simple.raw.out.
#include "analysis/base/pattern.h"
#include "analysis/base/text.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/formats.h"
#include "analysis/io/import/written_number.h"
#include "analysis/model/functions.h"

#include <fmt/core.h>

namespace pmubench {
namespace {

std::optional<State> llvm_state_of_label(std::string_view label) {
    if (label == "TEST-PASS:") {
        return State::pass;
    }
    if (label == "TEST-FAIL:") {
        return State::fail;
    }
    return label == "TEST-XFAIL:" ? std::optional(State::xfail) : std::nullopt;
}

// The path within the suite, whatever folder it was built in that night.
std::string_view llvm_program_name(std::string_view path) {
    static const Pattern run_folder(R"((?:^|/)test-\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d/(?:sample-\d+/)?)");
    constexpr std::string_view checkout = "llvm-test/";
    if (const auto found = run_folder.match(path); !found.empty()) {
        path = {found[0].end(), path.end()};
    } else if (const std::size_t at = path.find(checkout); at != std::string_view::npos) {
        path.remove_prefix(at + checkout.size());
    }
    for (const std::string_view top : {"/SingleSource/", "/MultiSource/", "/External/"}) {
        if (path.starts_with(top.substr(1))) {
            break;
        }
        if (const std::size_t at = path.find(top); at != std::string_view::npos) {
            return path.substr(at + 1);
        }
    }
    return path.substr(path.starts_with('/') ? 1 : 0);
}

class LlvmLogReader {
  public:
    explicit LlvmLogReader(TextInput& input) : input_(input) {}

    std::vector<Result> read() {
        for (std::string_view line; input_.next_line(line);) {
            // A time label without a value has no newline either, so that the next label follows on its line.
            for (line = trim(line); line.starts_with("TEST-");) {
                line = trim(read_label(line));
            }
        }
        end_block();
        for (const char* phase : {"compile", "exec"}) {
            const std::string time = fmt::format("{}-time", phase), real_time = fmt::format("{}-real-time", phase);
            builder_.describe(time, gated_time(time));
            builder_.describe(real_time, describe_metric(real_time, units::seconds));
        }
        return builder_.finish();
    }

  private:
    // The lines of one phase of one program.
    struct Block {
        Series* series = nullptr;
        std::string phase;
        State state = State::pass;
        std::optional<Reading> time, real_time;
    };

    // Returns what is left of the line.
    std::string_view read_label(std::string_view line) {
        constexpr std::string_view result_prefix = "TEST-RESULT-";
        const std::size_t colon = line.find(':');
        const std::string_view label = line.substr(0, colon + 1);
        const std::string_view rest = line.substr(colon + 1);
        if (const auto state = llvm_state_of_label(label)) {
            start_block(*state, rest);
        } else if (label.starts_with(result_prefix)) {
            const std::string_view name = label.substr(result_prefix.size(), colon - result_prefix.size());
            const std::string_view phase = name.substr(0, name.find('-'));
            if (phase == "compile" || phase == "exec") {
                return read_result(phase, name.substr(phase.size()), rest);
            }
        }
        return {};
    }

    void start_block(State state, std::string_view rest) {
        end_block();
        const std::string_view phase = take_word(rest);
        if (trim(rest).empty()) {
            throw input_.error("the line does not name both a phase and a program");
        }
        if (phase != "compile" && phase != "exec") {
            return;
        }
        if (trim(rest) != path_) {
            path_ = trim(rest);
            key_.benchmark = llvm_program_name(path_);
        }
        block_ = {&builder_.series(key_), std::string(phase), state};
    }

    std::string_view read_result(std::string_view phase, std::string_view kind, std::string_view rest) {
        if (kind != "-time" && kind != "-real-time" && kind != "-hash") {
            return {};
        }
        std::optional<Reading>& time = kind == "-time" ? block_.time : block_.real_time;
        if (block_.series == nullptr || block_.phase != phase || (kind != "-hash" && time)) {
            throw input_.error(fmt::format("this {} result follows no TEST-PASS or TEST-FAIL line of its own", phase));
        }
        if (kind != "-hash") {
            time = parse_seconds(rest);
        } else if (std::string_view words = rest; !trim(rest).empty() && !trim(rest).starts_with("TEST-")) {
            block_.series->details[hash_detail] = take_word(words);
        }
        return rest;
    }

    Reading parse_seconds(std::string_view rest) {
        const std::string_view word = take_word(rest);
        const bool labelled = word == "program" || word == "user" || word == "real";
        const std::string_view text = labelled ? take_word(rest) : word;
        const auto seconds = parse_ungrouped_number(text);
        if (seconds && *seconds >= 0) {
            // The suite prints four decimals.
            if (rest.empty() && input_.line_lacks_end() && text.size() - std::min(text.find('.'), text.size()) < 5) {
                builder_.result.notes.push_back(cut_short_note(key_, "the last time has no line end"));
            }
            return Reading::of(*seconds);
        }
        if ((labelled || seconds) && !text.empty() && block_.state == State::pass) {
            throw input_.error(fmt::format("the time {} is not a number of seconds", excerpt(text)));
        }
        return Reading::absent(Missing::undefined);
    }

    void end_block() {
        const Block block = std::exchange(block_, {});
        if (block.series == nullptr) {
            return;
        }
        const auto add_time = [&](const char* suffix, const Reading& time) {
            block.series->column(block.phase + suffix)
                .add(block.state == State::pass ? time : Reading::absent(Missing::failed));
        };
        block.series->column(block.phase + "-status").add(Reading::of(block.state));
        add_time("-time", block.time.value_or(Reading::absent(Missing::undefined)));
        if (block.real_time) {
            add_time("-real-time", *block.real_time);
        }
    }

    TextInput& input_;
    ResultBuilder builder_;
    std::string path_;
    SeriesKey key_;
    Block block_;
};

} // namespace

InputFormat llvm_log_format() {
    return {"llvm-log",
            [](std::string_view line, std::string_view) { return llvm_state_of_label(take_word(line)).has_value(); },
            [](TextInput& input, const ReadOptions&) { return LlvmLogReader(input).read(); }};
}

} // namespace pmubench
