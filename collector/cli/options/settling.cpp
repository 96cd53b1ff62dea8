#include "collector/cli/options/settling.h"

#include "analysis/base/text.h"
#include "collector/engine/checkout/file_kind.h"
#include "collector/engine/remeasure.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <set>

namespace pmubench {
namespace {

namespace fs = std::filesystem;
using ShellWords = std::vector<std::string>;

constexpr const char* options_detail = "run-options";
constexpr const char* command_detail = "run-command";
constexpr const char* directory_detail = "run-directory";

bool is_option_of_verdict(const std::string& name) {
    return std::set<std::string>{"gate", "threshold", "min-change", "fail-on-change", "variability", "config"}.contains(
        name);
}

// The number of runs is left open too, so that they go on until the verdict is clear.
bool is_option_of_one_run(const std::string& name) {
    return std::set<std::string>{"output", "keep",    "remeasure", "baseline", "input-format",      "format",
                                 "export", "details", "quiet",     "resume",   "show-output",       "runs",
                                 "shard",  "commit",  "artifacts", "dry-run",  "allow-inconclusive"}
        .contains(name);
}

ShellWords words_of_options(const SuiteDefaults& defaults, const std::function<bool(const std::string&)>& is_wanted,
                            bool absolute_paths) {
    ShellWords words;
    for (const Option& option : defaults.options()) {
        const std::string name = option.names.substr(option.names.rfind("--") + 2);
        for (const std::string& value :
             defaults.was_given(name) && is_wanted(name) ? defaults.given().at(name) : ShellWords{}) {
            words.push_back("--" + name);
            if (!option.value.is_flag()) {
                const bool is_path = option.value.kind == ValueType::Kind::path;
                words.push_back(absolute_paths && is_path ? fs::absolute(value).string() : value);
            }
        }
    }
    return words;
}

// Reports spell out control characters, so a word with one takes the $'...' of bash, zsh and POSIX 2024.
std::string pasteable(const std::vector<ShellWords>& parts) {
    ShellWords quoted;
    for (const ShellWords& part : parts) {
        for (const std::string& word : part) {
            std::string escaped;
            for (const char c : word) {
                const auto byte = static_cast<unsigned char>(c);
                const bool is_plain =
                    byte >= ' ' && byte <= '~' && std::string_view("'\\:#").find(c) == std::string_view::npos;
                escaped += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", byte);
            }
            quoted.push_back(printable(word) == word ? quote_word(word) : "$'" + escaped + '\'');
        }
    }
    return join(quoted, " ");
}

ShellWords recorded_words(const std::string& text) {
    try {
        return split_words(text);
    } catch (const Error&) { // a damaged record only costs the advice
        return {};
    }
}

// Empty for a suite.
ShellWords command_of_result(const Result& result) {
    if (result.context.details.contains(command_detail) || result.series.size() != 1) {
        return recorded_words(value_of(result.context.details, command_detail));
    }
    return recorded_words(value_of(result.series.front().details, "command"));
}

class Settling {
  public:
    Settling(const Result& baseline, const std::string& path, const Result& candidate, const SuiteDefaults& given)
        : baseline_(baseline), path_(path), candidate_(candidate), command_(command_of_result(candidate)),
          options_(recorded_words(value_of(candidate.context.details, options_detail))),
          folder_(value_of(candidate.context.details, directory_detail)) {
        std::error_code absent;
        if (!fs::is_directory(folder_, absent) || fs::equivalent(folder_, ".", absent)) {
            folder_.clear();
        }
        const auto is_wanted = [&](const std::string& name) {
            return is_option_of_verdict(name) || ((name == "include" || name == "define") && !has_option("--" + name));
        };
        std::ranges::copy(words_of_options(given, is_wanted, !folder_.empty()), back_inserter(options_));
    }

    // What to do, and on a line of its own the command. Empty when the result does not tell how it was measured.
    std::string advice() const {
        if (command_.empty() && !has_option("--suite")) {
            return "";
        }
        if (is_kept()) {
            return "interleaving with the kept program would settle it:\n" + remeasuring({});
        }
        const ShellWords old_command = command_of_result(baseline_);
        const bool is_same_tree = baseline_.context.commit == candidate_.context.commit;
        if (!command_.empty() && !old_command.empty() && old_command != command_ && !has_option("--build") &&
            (is_same_tree || old_command.front() != command_.front())) {
            return "interleaving the two commands would settle it:\n" +
                   line({{"ab"}, options_, {quote_words(old_command), quote_words(command_)}});
        }
        const std::optional<ShellWords> build = way_to_build();
        if (build && doubt_about_commit(baseline_).empty()) {
            return "interleaving with a build of the baseline's commit would settle it:\n" + remeasuring(*build);
        }
        if (build && !baseline_.context.commit.empty()) {
            return "if the baseline's commit is the old code, interleaving with it would settle it:\n" +
                   line({{"ab", "--against", baseline_.context.commit}, *build, options_, tail()});
        }
        return fmt::format("the old program was not kept; put it back for the first command, and the new one for the "
                           "second, which would settle it:\n{}\n{}",
                           line({{"run", "--keep", "-o", path()}, options_, tail()}), remeasuring({}));
    }

  private:
    bool has_option(const std::string& name) const { return std::ranges::count(options_, name) > 0; }
    std::string path() const { return folder_.empty() ? path_ : fs::absolute(path_).string(); }

    bool is_kept() const {
        const std::map<std::string, KeptProgram> kept = kept_programs(baseline_.context);
        const auto is_usable = [&](const auto& each) { return KeptStore(path_).fault_of(each.second).empty(); };
        return !kept.empty() && std::ranges::all_of(kept, is_usable);
    }

    // The options that a checkout needs; nothing when it is not known how to build one.
    std::optional<ShellWords> way_to_build() const {
        const auto is_script = [&](const std::string& word) {
            std::error_code absent;
            return fs::is_regular_file(folder_ / word, absent) && kind_of_file(folder_ / word) == FileKind::code;
        };
        const bool runs_own_program =
            !command_.empty() && command_.front().find('/') != std::string::npos && !is_script(command_.front());
        if (candidate_.metrics.contains(metrics::compile_status) ||
            (!runs_own_program && std::ranges::any_of(command_, is_script))) {
            return ShellWords{};
        }
        if (!command_.empty() && is_script("Makefile")) {
            return ShellWords{"--build", "make"};
        }
        return std::nullopt;
    }

    ShellWords tail() const {
        ShellWords words = command_;
        words.insert(words.begin(), words.empty() ? 0 : 1, "--");
        return words;
    }
    std::string line(const std::vector<ShellWords>& parts) const {
        return (folder_.empty() ? "" : pasteable({{"cd", folder_.string()}}) + " && ") + "pmubench " + pasteable(parts);
    }
    std::string remeasuring(const ShellWords& build) const {
        return line({{"run", "--baseline", path(), "--remeasure"}, build, options_, tail()});
    }

    const Result& baseline_;
    const std::string& path_;
    const Result& candidate_;
    ShellWords command_, options_;
    fs::path folder_; // in which the candidate was measured; empty for the present one
};

} // namespace

Labels details_of_invocation(const SuiteDefaults& options, const std::vector<std::string>& command) {
    const auto is_wanted = [](const std::string& name) {
        return !is_option_of_verdict(name) && !is_option_of_one_run(name);
    };
    std::error_code removed;
    return {{options_detail, quote_words(words_of_options(options, is_wanted, false))},
            {command_detail, quote_words(command)},
            {directory_detail, fs::current_path(removed).string()}};
}

void name_settling_command(Comparison& comparison, const Result& baseline, const std::string& baseline_path,
                           const Result& candidate, const SuiteDefaults& options) {
    const auto wants_more_runs = [](const ComparisonRow& row) {
        return row.gated && row.verdict == Verdict::inconclusive && !row.doubted && row.baseline.value &&
               row.candidate.value;
    };
    const auto is_one_run = [](const Result& side) {
        return side.context.is_live() && side.design.kind == Design::Kind::single;
    };
    if (comparison.outcome != Outcome::inconclusive || !std::ranges::any_of(comparison.rows, wants_more_runs) ||
        !is_one_run(baseline) || !is_one_run(candidate) || baseline_path == "-") {
        return;
    }
    if (std::string advice = Settling(baseline, baseline_path, candidate, options).advice(); !advice.empty()) {
        comparison.notes.push_back({"settle-with", std::move(advice)});
    }
}

} // namespace pmubench
