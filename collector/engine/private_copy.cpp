#include "collector/engine/private_copy.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "collector/engine/build.h"
#include "collector/engine/checkout/file_kind.h"
#include "collector/engine/checkout/git.h"
#include "collector/engine/relink/cmake_cache.h"
#include "collector/engine/relink/tree_backup.h"
#include "collector/engine/relocation.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace pmubench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_entries_of_copy = 50'000;
constexpr std::uintmax_t most_bytes_of_copy = std::uintmax_t{1} << 30;

std::optional<std::vector<fs::path>> entries_to_copy(const fs::path& top) {
    std::vector<fs::path> entries = entries_below(top, most_entries_of_copy + 1);
    std::uintmax_t bytes = 0;
    for (const fs::path& entry : entries) {
        std::error_code gone;
        bytes += fs::is_regular_file(fs::symlink_status(entry, gone)) ? fs::file_size(entry, gone) : 0;
    }
    if (entries.size() > most_entries_of_copy || bytes > most_bytes_of_copy) {
        return std::nullopt;
    }
    return entries;
}

} // namespace

std::vector<BuiltTree> trees_in_place(const SuiteJob& job, bool show_output) {
    const auto is_elsewhere = [&](const SuiteSide& side) {
        return real_folder_of(side) != real_folder_of(job.sides[0]);
    };
    const bool have_own_folders = std::ranges::any_of(job.sides, is_elsewhere);
    std::vector<BuiltTree> trees;
    std::map<fs::path, std::size_t> users;
    for (const SuiteSide& side : job.sides) {
        BuiltTree& tree = trees.emplace_back(
            BuiltTree{.build = build_process(side, *job.benchmark, show_output), .named = files_named_by_run(side)});
        std::set<fs::path> files = tree.named;
        if (have_own_folders) {
            std::ranges::copy(entries_below(real_folder_of(side), most_entries_of_copy),
                              std::inserter(files, files.end()));
        }
        for (const fs::path& file : files) {
            if (is_linked_file(file)) {
                tree.made.push_back(file);
                ++users[file];
            }
        }
    }
    for (BuiltTree& tree : trees) { // such as an interpreter
        std::erase_if(tree.made, [&](const fs::path& file) { return users[file] == trees.size(); });
    }
    return trees;
}

PrivateCopy::PrivateCopy(const SuiteJob& job, std::size_t index, const BuiltTree& original,
                         const std::string& suite_path, double seconds)
    : top_(fs::weakly_canonical(fs::absolute(suite_path)).parent_path()),
      originals_(programs_of_run(original.made, original.named)) {
    const SuiteSide& side = job.sides[index];
    std::vector<fs::path> held = originals_;
    held.push_back(real_folder_of(side));
    while (!std::ranges::all_of(held, [&](const fs::path& path) { return lies_within(path, top_); })) {
        top_ = top_.parent_path();
    }
    // A build may read anything in its repository.
    const fs::path repository = find_program({{"git"}}) ? working_tree_of(top_) : fs::path();
    std::optional<std::vector<fs::path>> entries = repository.empty() ? std::nullopt : entries_to_copy(repository);
    top_ = entries ? repository : top_;
    entries = entries ? entries : entries_to_copy(top_);
    if (!entries) {
        throw Error(fmt::format("relinks are made in a copy of {}, which holds more than {} files or {} GiB",
                                printable(top_.string()), most_entries_of_copy, most_bytes_of_copy >> 30));
    }
    tree_.area = fs::canonical(folder_.path()) / "work";
    copy(*entries);
    for (std::size_t i = 0; i < originals_.size(); ++i) {
        copy_into_place(originals_[i], folder_ / std::to_string(i));
    }
    const SuiteSide there = relocated(side, top_, place_of(top_));
    tree_.build = build_process(there, *job.benchmark, original.build->show_output);
    tree_.named = files_named_by_run(there);
    tree_.made = cmake_caches_among(entries_below(tree_.area));
    try {
        build(seconds);
    } catch (const Error&) {
        guard_originals();
        throw;
    }
    guard_originals();
    tree_.made = cmake_caches_among(entries_below(tree_.area));
    std::ranges::transform(original.made, std::back_inserter(tree_.made),
                           [&](const auto& file) { return place_of(file); });
    std::erase_if(tree_.made, [&](const fs::path& file) { return !lies_within(file, tree_.area); });
}

fs::path PrivateCopy::place_of(const fs::path& original) const {
    const fs::path tree = tree_.area / top_.filename();
    return original == top_ ? tree : (tree / original.lexically_relative(top_)).lexically_normal();
}

void PrivateCopy::copy(const std::vector<fs::path>& entries) const {
    fs::create_directories(place_of(top_));
    for (const fs::path& entry : entries) {
        const fs::file_status status = fs::symlink_status(entry);
        if (fs::is_directory(status)) {
            fs::create_directory(place_of(entry));
        } else if (fs::is_symlink(status)) {
            const fs::path target = (entry.parent_path() / fs::read_symlink(entry)).lexically_normal();
            fs::create_symlink(lies_within(target, top_) ? place_of(target) : target, place_of(entry));
        } else if (entry.filename() == "CMakeCache.txt") { // its paths would lead CMake to the original
            std::ofstream(place_of(entry)) << with_moved_path(read_file(entry), top_, place_of(top_));
        } else if (fs::is_regular_file(status) && ::access(entry.c_str(), R_OK) == 0) {
            copy_into_place(entry, place_of(entry));
        }
    }
}

// What the new paths make out of date is compiled once here, and not for each layout.
void PrivateCopy::build(double seconds) const {
    std::vector<Process> steps;
    for (const fs::path& cache : tree_.made) {
        const fs::path folder = cache.parent_path();
        if (lies_within(folder, tree_.build->directory) || lies_within(tree_.build->directory, folder) ||
            std::ranges::any_of(tree_.named, [&](const fs::path& file) { return lies_within(file, folder); })) {
            steps.emplace_back(*tree_.build).command = {"cmake", folder};
        } else { // its rules still name the original
            fs::remove(folder / "build.ninja");
            fs::remove(folder / "Makefile");
        }
    }
    steps.push_back(*tree_.build);
    for (Process& step : steps) {
        step.timeout = seconds;
        if (const ProcessResult result = run_process(step); !result.failure.empty()) {
            throw Error(fmt::format("relinks are made in a copy of {}, where the build {}", printable(top_.string()),
                                    result.failure));
        }
    }
}

Workload PrivateCopy::moved(Workload workload) const {
    return relocated({std::move(workload)}, top_, place_of(top_)).workload;
}

void PrivateCopy::guard_originals() const {
    std::string written;
    for (std::size_t i = 0; i < originals_.size(); ++i) {
        if (const fs::path spare = folder_ / std::to_string(i); stamp_of(spare) != stamp_of(originals_[i])) {
            copy_into_place(spare, originals_[i]);
            written = originals_[i];
        }
    }
    if (!written.empty()) {
        throw Error(fmt::format("the build writes {} even from a copy of its folder; give it a relative path",
                                printable(written)));
    }
}

} // namespace pmubench
