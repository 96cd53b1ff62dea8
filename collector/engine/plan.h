#pragma once

#include "collector/suite/suite.h"

#include <set>

namespace pmubench {

// One point of one benchmark's sweep, with its placeholders filled and its paths resolved.
struct SuiteJob {
    std::size_t number = 0;                    // its place in the plan
    const SuiteBenchmark* benchmark = nullptr; // in the suite, which must outlive the plan
    std::size_t group = 0; // jobs of one group stay on one machine; groups are numbered from 0 without gaps
    std::vector<SuiteSide> sides;

    std::string key() const { return std::to_string(number); } // in a journal
    std::string title() const;                                 // without the variant
    // For each side, the last earlier one that runs the same command in the same directory, apart from any wrap.
    std::vector<std::optional<std::size_t>> twins() const;
};

struct Shard {
    std::size_t index = 0, count = 1; // from 0

    static Shard parse(const std::string& text); // "I/N", with I from 1
    bool holds(const SuiteJob& job) const { return job.group % count == index; }
};

// Series by their exact titles, without the variant: only these, or all others.
struct TitleChoice {
    std::set<std::string> titles;
    bool excluded = true;

    bool holds(SeriesKey key) const;
    bool may_hold_cases_of(const std::string& benchmark) const; // of a suite's harness
};

struct PlanOptions {
    std::vector<SweepParameter> parameters; // from --parameter
    std::vector<std::string> includes;
    Shard shard;
    TitleChoice choice; // on top of `includes`
};

struct SuitePlan {
    std::vector<SuiteJob> jobs;
    std::size_t whole_count = 0; // of jobs in all shards
    std::vector<Note> notes;
};

SuitePlan plan_suite(const Suite& suite, const PlanOptions& options);

// What would run, for --dry-run.
std::string describe_plan(const SuitePlan& plan);

} // namespace pmubench
