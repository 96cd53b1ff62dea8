#pragma once

#include "analysis/model/result.h"

// From a result as it was read to what the history follows.
namespace pmubench {

inline constexpr const char* unknown_machine = "unknown";

// What the user says of a result.
struct ResultIdentity {
    std::string machine, commit;
    std::optional<std::int64_t> time;
};

// Gives the result that identity, and splits it where it was merged from several classes of machine. Each part names
// its machine. A plain table is only filled in, as its rows may hold many nights; a note says what was not used.
std::vector<Result> identify_result(Result result, const ResultIdentity& identity, std::vector<Note>& notes);

// Throws where a table's rows, split into results by machine and time, are of more than one night.
void require_same_night(const Result& part, const std::vector<Result>& others, const std::string& file);

// A file that names no machine is taken to come from the only one that is stored.
void settle_unknown_machine(Result& candidate, const std::vector<std::string>& machines);

// The figures that are followed: derived metrics too and, of native against instrumented runs, the overhead factors.
Result followed_figures(Result result, const std::vector<Definition>& definitions = {});

} // namespace pmubench
