#pragma once

#include "analysis/history/paired_night.h"
#include "analysis/io/history/sqlite.h"

#include <functional>

// The tables that `nightly` adds to a stored result: its ratios, findings and searches, and the facts of commits.
namespace pmubench {

// Each regression among the findings gets a search, unless it has a remark on why there can be none.
void save_paired_night(const SqlConnection& connection, std::int64_t result, const PairedNight& night);
std::vector<PairedSeries> load_pairs(const SqlConnection& connection, std::int64_t night_id);
NightlyLog load_nightly_log(const SqlConnection& connection, const std::string& machine,
                            const std::function<std::size_t(std::int64_t)>& night_of_id);

CulpritSearch load_search(const SqlConnection& connection, std::int64_t id);
void save_search(const SqlConnection& connection, const CulpritSearch& search);
// Those of one night that have the same `good` commit share one.
void save_new_searches(const SqlConnection& connection, const std::vector<NightFinding>& findings);
// Replaces the culprits and the remark of a stored finding.
void save_culprits(const SqlConnection& connection, const NightFinding& finding);

void save_commit_facts(const SqlConnection& connection, const std::string& commit, const CommitFacts& facts);
std::map<std::string, CommitFacts> load_commit_facts(const SqlConnection& connection);

} // namespace pmubench
