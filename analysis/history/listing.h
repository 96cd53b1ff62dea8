#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pmubench {

// What `history list` shows of a result.
struct StoredResult {
    std::int64_t id = 0, night_id = 0;
    std::string machine, commit, kernel, host;
    std::int64_t time = 0;
    std::size_t benchmarks = 0, failed = 0;
    bool pinned = false;
    bool nightly = false; // `nightly` measured it, and it has pairs
};

// How the user names stored results. What is left empty matches all.
struct ResultChoice {
    std::optional<std::int64_t> id, time;
    std::string machine;
    std::string commit; // whole, or an abbreviated hash
};

// The results that match, in their order. Throws when there is none, or when an abbreviation fits several commits.
std::vector<StoredResult> choose_results(std::vector<StoredResult> stored, const ResultChoice& choice);

// Throws, naming the machines that there are, unless it is one of them.
void require_machine(const std::string& machine, const std::vector<std::string>& known);

} // namespace pmubench
