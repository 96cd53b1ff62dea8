#pragma once

#include "analysis/base/error.h"

#include <cstdint>
#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

namespace pmubench {

struct Console {
    std::ostream& out;
    std::ostream& err;
    bool out_is_terminal = false;
    bool err_is_terminal = false;
};

// What follows an option. Parsing, completion and a suite's [defaults] go by its kind.
struct ValueType {
    enum class Kind : std::uint8_t {
        text,
        maybe_empty,
        path,              // in a suite, from the suite's folder
        list,              // with commas
        pair,              // two words
        assignment,        // KEY=VALUE, set key by key
        per_metric,        // the same, but the key may hold "=" too
        per_metric_or_all, // the same, and without a key it is for all
    };

    ValueType() = default; // of a flag
    ValueType(const char* shown, Kind of_kind = Kind::text) : placeholder(shown), kind(of_kind) {}
    // For an option whose every use counts. Otherwise a later use replaces an earlier one with the same key.
    ValueType repeated() const;
    bool is_flag() const { return placeholder.empty(); }
    bool has_keys() const { return kind >= Kind::assignment; }
    std::string_view key_of(std::string_view value) const; // empty when it has none

    std::string placeholder;
    Kind kind = Kind::text;
    std::vector<std::string> choices;
    bool repeats = false;
};

namespace values {
inline const ValueType file{"FILE", ValueType::Kind::path};
inline const ValueType folder{"DIR", ValueType::Kind::path};
inline const ValueType list{"LIST", ValueType::Kind::list};
inline const ValueType script{"COMMAND", ValueType::Kind::maybe_empty};
inline const ValueType pattern{"REGEX", ValueType::Kind::maybe_empty};
ValueType one_of(std::vector<std::string> choices);
} // namespace values

struct Option {
    std::string names; // "-r,--runs"
    ValueType value;
    std::string help;
    // Called for each use, in order. An Error that it throws is shown with the option's name.
    std::function<void(const std::string& value)> set;
};
using Options = std::vector<Option>;

struct Invocation {
    std::vector<std::string> arguments; // the whole command line, without the program
    std::vector<std::string> operands;
    std::vector<std::string> command; // what follows "--"
    Console& console;

    // For verbs that read files, "--" only ends the options.
    std::vector<std::string> files() const;
};

// A verb, described once for parsing, --help, the man page and shell completion.
struct Command {
    std::string name, summary;
    std::vector<std::string> usage;    // each form, without "pmubench NAME"
    std::vector<std::string> examples; // whole command lines
    Options options;
    std::string_view common; // the long names of those that -h shows, with spaces between; empty for all
    std::function<ExitCode(const Invocation&)> run;
    std::vector<Command> subcommands;
    // If set, changes the exit code of an error. It is given the words before "--", which may not all be parsed yet.
    std::function<ExitCode(const std::vector<std::string>& options, ExitCode)> code_of_error;
};

// Options hold references: a command keeps what they point to alive in its `run`.
Option flag(std::string names, std::string help, bool& target);
Option text_option(std::string names, ValueType type, std::string help, std::string& target);
Option repeated_option(std::string names, const ValueType& type, std::string help, std::vector<std::string>& target);
// Repeatable, and each value is a list with commas.
Option list_option(std::string names, std::string help, std::vector<std::string>& target);
void append(Options& options, Options more);
// Those of a shared set that suit a verb.
Options options_named(Options options, const std::vector<std::string>& names);

std::size_t parse_count(const std::string& value, std::size_t least);
double parse_seconds(const std::string& value);
// KEY=VALUE, cut at the first "=".
std::pair<std::string, std::string> parse_assignment(const std::string& value);

// The program itself, with every verb below it, or those up to `last_verb`: describing all takes a millisecond.
Command root_command(std::string_view last_verb = {});
std::string version_text();

// The whole program as a function. Returns its exit code.
int run_command_line(const std::vector<std::string>& arguments, Console& console);

} // namespace pmubench
