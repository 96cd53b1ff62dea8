#include "analysis/history/listing.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "analysis/base/timestamp.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace pmubench {
namespace {

// As in git, an abbreviation has four hexadecimal digits or more. Either side may be the abbreviated one.
bool is_same_hash(std::string_view a, std::string_view b) {
    const std::size_t length = std::min(a.size(), b.size());
    const auto is_hash = [](std::string_view text) { return text.find_first_not_of("0123456789abcdef") == text.npos; };
    return length >= 4 && is_hash(a) && is_hash(b) && a.substr(0, length) == b.substr(0, length);
}

std::string resolve_commit(const std::vector<StoredResult>& stored, const std::string& given) {
    std::set<std::string> fitting;
    for (const StoredResult& result : stored) {
        if (result.commit == given) {
            return given;
        }
        if (is_same_hash(result.commit, given)) {
            fitting.insert(result.commit);
        }
    }
    if (fitting.size() > 1) {
        throw Error(fmt::format("'{}' fits {} stored commits, such as {} and {}", given, fitting.size(),
                                *fitting.begin(), *fitting.rbegin()));
    }
    return fitting.empty() ? given : *fitting.begin();
}

} // namespace

void require_machine(const std::string& machine, const std::vector<std::string>& known) {
    if (std::find(known.begin(), known.end(), machine) == known.end()) {
        throw Error(fmt::format("--machine: no results of '{}' are stored; the machines are '{}'", machine,
                                join(known, "', '")));
    }
}

std::vector<StoredResult> choose_results(std::vector<StoredResult> stored, const ResultChoice& choice) {
    std::string wanted;
    if (!choice.machine.empty()) {
        std::erase_if(stored, [&](const StoredResult& result) { return result.machine != choice.machine; });
        wanted += fmt::format(" on '{}'", choice.machine);
    }
    if (choice.id) {
        std::erase_if(stored, [&](const StoredResult& result) { return result.id != choice.id; });
        wanted += fmt::format(" with the id {}", *choice.id);
    }
    if (!choice.commit.empty()) {
        const std::string commit = resolve_commit(stored, choice.commit);
        std::erase_if(stored, [&](const StoredResult& result) { return result.commit != commit; });
        wanted += fmt::format(" for the commit '{}'", choice.commit);
    }
    if (choice.time) {
        std::erase_if(stored, [&](const StoredResult& result) { return result.time != choice.time; });
        wanted += " at " + format_time(*choice.time);
    }
    if (stored.empty()) {
        throw Error(fmt::format("no result is stored{}; 'pmubench history list' shows what is", wanted));
    }
    return stored;
}

} // namespace pmubench
