#include "collector/engine/bisect/commit_range.h"

#include "analysis/base/error.h"
#include "analysis/model/result.h"

#include <fmt/core.h>

#include <sstream>

namespace pmubench {
namespace {

// The newest commit that comes before the whole range; none when its branches have different roots.
std::optional<std::string> floor_of_range(const Git& git, const std::string& start, const std::string& bad) {
    std::vector<std::string> arguments{"merge-base", "--octopus", start};
    std::istringstream lines(git.output({"rev-list", "--boundary", bad, '^' + start, "--"}));
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with('-')) {
            arguments.push_back(line.substr(1));
        }
    }
    return git.answer(arguments);
}

} // namespace

CommitRange::CommitRange(const Git& git, const std::string& good, const std::string& bad) : top(git.folder) {
    const std::string base = commit_named(git, good + "..." + bad);
    if (base == bad) {
        throw Error(good == bad ? fmt::format("GOOD and BAD are the same commit, {}", short_commit(bad))
                                : fmt::format("BAD, {}, is an ancestor of GOOD, {}; give the older commit first",
                                              short_commit(bad), short_commit(good)));
    }
    std::vector<std::string> arguments{
        "log", "-z", "--topo-order", "--reverse", "--no-show-signature", "--encoding=UTF-8", "--format=%H %P%n%aN%n%s",
        bad};
    if (const std::optional<std::string> floor = floor_of_range(git, base, bad)) {
        arguments.insert(arguments.end(), {"--not", *floor + "^@"});
    }
    arguments.emplace_back("--");
    std::map<std::string, std::size_t> numbers;
    for (const std::string& entry : git.list(arguments)) {
        std::istringstream lines(entry);
        std::string hashes;
        Commit& commit = commits.emplace_back();
        std::getline(lines, hashes);
        std::getline(lines, commit.author);
        std::getline(lines, commit.subject);
        std::istringstream words(hashes);
        words >> commit.hash;
        std::vector<std::size_t>& parents = graph.parents.emplace_back();
        for (std::string parent; words >> parent;) {
            if (const auto known = numbers.find(parent); known != numbers.end()) {
                parents.push_back(known->second);
            }
        }
        numbers.emplace(commit.hash, commits.size() - 1);
    }
    if (!numbers.contains(base)) {
        throw Error(fmt::format("git log does not list {} among the ancestors of {}", base, bad));
    }
    start = numbers.at(base);
}

} // namespace pmubench
