#include "collector/engine/checkout/git.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "collector/system/interrupt.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {
namespace {

bool is_shallow_clone(const Git& git) {
    return git.answer({"rev-parse", "--is-shallow-repository"}) == "true";
}

std::string how_to_fetch(const Git& git, const std::string& revision) {
    const std::string name = revision.substr(0, revision.find_first_of("~^@"));
    const bool is_ancestor = name.empty() || git.answer({"rev-parse", "--verify", "--quiet", "--end-of-options", name});
    const std::string remotes = git.output({"remote"});
    std::string remote(split(remotes, '\n').front());
    std::string branch = name;
    for (const std::string_view each : split(remotes, '\n')) {
        if (!is_ancestor && git.answer({"show-ref", "--verify", fmt::format("refs/remotes/{}/{}", each, name)})) {
            return fmt::format("write {}/{}, or make the branch with `git branch {} {}`", each, revision,
                               quote_word(name), quote_word(fmt::format("{}/{}", each, name)));
        }
        if (name.starts_with(std::string(each) + '/')) {
            remote = each;
            branch = name.substr(each.size() + 1);
        } else if (each == "origin" && branch == name) {
            remote = each;
        }
    }
    const bool is_shallow = is_shallow_clone(git);
    const bool is_hash = name.size() >= 7 && name.find_first_not_of("0123456789abcdef") == std::string::npos;
    if (is_shallow && (is_hash || is_ancestor)) {
        return "this is a shallow clone, which `git fetch --unshallow` completes";
    }
    if (is_ancestor || remote.empty()) {
        return "`git log --oneline --decorate --all` lists what there is, and `git fetch` brings more";
    }
    const std::string target = branch == name ? name : "refs/remotes/" + name;
    return fmt::format("{}`git fetch {}{} {}` fetches it", is_shallow ? "this is a shallow clone, and " : "",
                       is_shallow ? "--unshallow " : "", quote_word(remote),
                       quote_word(is_hash ? name : branch + ':' + target));
}

} // namespace

ProcessResult Git::attempt(const std::vector<std::string>& arguments) const {
    Process process{
        .command = {"git", "--no-optional-locks", "-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"},
        .directory = folder,
        .environment = without_git_variables(),
        .capture_output = true};
    process.environment["GIT_TERMINAL_PROMPT"] = "0";
    process.command.insert(process.command.end(), arguments.begin(), arguments.end());
    ProcessResult result = run_process(process);
    if (interrupted()) {
        throw Error("interrupted", ExitCode::interrupted);
    }
    if (result.ending.kind == Ending::Kind::not_started || result.truncated) {
        throw Error("git " + (result.truncated ? "lists too many files" : result.failure));
    }
    if (result.standard_output.ends_with('\n')) {
        result.standard_output.pop_back();
    }
    return result;
}

std::string Git::output(const std::vector<std::string>& arguments) const {
    ProcessResult result = attempt(arguments);
    if (!result.failure.empty()) {
        throw Error(fmt::format("git {} in {}: {}", result.failure, folder.string(), trim(result.error_tail)),
                    ExitCode::failed);
    }
    return std::move(result.standard_output);
}

std::optional<std::string> Git::answer(const std::vector<std::string>& arguments) const {
    ProcessResult result = attempt(arguments);
    return result.failure.empty() ? std::optional(std::move(result.standard_output)) : std::nullopt;
}

std::vector<std::string> Git::list(const std::vector<std::string>& arguments) const {
    const std::string text = output(arguments);
    const std::vector<std::string_view> parts = split(text, '\0');
    std::vector<std::string> entries(parts.begin(), parts.end());
    std::erase(entries, "");
    return entries;
}

std::filesystem::path Git::common_folder() const {
    return std::filesystem::canonical(folder / output({"rev-parse", "--git-common-dir"}));
}

Labels without_git_variables() {
    Labels removed;
    for (const char* name : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR",
                             "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH",
                             "GIT_IMPLICIT_WORK_TREE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_CONFIG"}) {
        if (std::getenv(name) != nullptr) {
            removed[name] = unset_variable;
        }
    }
    return removed;
}

std::filesystem::path working_tree_of(const std::filesystem::path& folder) {
    std::filesystem::path start = std::filesystem::weakly_canonical(std::filesystem::absolute(folder));
    while (!std::filesystem::is_directory(start)) { // a build may be about to make it
        start = start.parent_path();
    }
    const ProcessResult found = Git{start}.attempt({"rev-parse", "--show-toplevel"});
    if (found.standard_error.find("safe.directory") != std::string::npos) {
        throw Error(std::string(trim(found.standard_error)));
    }
    std::filesystem::path top = found.standard_output;
    while (!top.empty() && !lies_within(std::filesystem::current_path(), top)) {
        const std::string outer = Git{top}.output({"rev-parse", "--show-superproject-working-tree"});
        if (outer.empty()) {
            break;
        }
        top = outer;
    }
    return top;
}

std::string commit_named(const Git& git, const std::string& revision, const std::string& head) {
    const auto commit_of = [&](const std::string& name) {
        // In two steps, since a suffix would become part of a search such as ":/text".
        const auto object = git.answer({"rev-parse", "--verify", "--quiet", "--end-of-options", name});
        const auto commit = object && !object->starts_with('^')
                                ? git.answer({"rev-parse", "--verify", "--quiet", *object + "^{commit}"})
                                : std::nullopt;
        if (!commit) {
            throw Error(fmt::format("there is no commit '{}' in {}; {}", name, git.folder.string(),
                                    name.find("..") != std::string::npos
                                        ? "name one revision, or A...B for a merge base"
                                        : how_to_fetch(git, name)));
        }
        return *commit;
    };
    const std::size_t dots = revision.starts_with(":/") ? std::string::npos : revision.find("...");
    if (dots == std::string::npos) {
        return commit_of(revision);
    }
    const std::string first = dots == 0 ? head : revision.substr(0, dots);
    const std::string second = dots + 3 == revision.size() ? head : revision.substr(dots + 3);
    const auto base = git.answer({"merge-base", commit_of(first), commit_of(second)});
    if (!base) {
        throw Error(
            fmt::format("'{}' and '{}' have no commit in common{}", first, second,
                        is_shallow_clone(git) ? " in this shallow clone; `git fetch --unshallow` completes it" : ""));
    }
    return *base;
}

bool lies_within(const std::filesystem::path& path, const std::filesystem::path& folder) {
    const std::filesystem::path relative = path.lexically_normal().lexically_relative(folder);
    return !relative.empty() && *relative.begin() != "..";
}

} // namespace pmubench
