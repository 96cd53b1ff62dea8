#include "collector/engine/relink/relinker.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "analysis/base/text_input.h"
#include "collector/engine/checkout/build_environment.h"
#include "collector/engine/checkout/cache.h"
#include "collector/engine/checkout/file_kind.h"
#include "collector/engine/relink/cmake_cache.h"
#include "collector/engine/relink/tree_backup.h"
#include "collector/spawn/run_process.h"
#include "collector/system/clock.h"
#include "collector/system/interrupt.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>

namespace pmubench {
namespace {

namespace fs = std::filesystem;

// Only code is moved: the order of constructors may matter to a program.
constexpr auto shuffling_linkers = std::to_array<ShufflingLinker>({
    {"ld.lld", "lld", "--shuffle-sections=.text*="},
    {"ld.mold", "mold", "--shuffle-sections="},
});

constexpr const char* default_linker_folder = "linker";
constexpr std::uintmax_t most_bytes_of_layouts = std::uintmax_t{4} << 30;
constexpr std::size_t links_as_built = 3; // fewer orders of a tiny program may be its own by chance

// The first line that tells of an error, as the last is only make's own.
std::string first_error_in(std::string_view output) {
    while (!output.empty()) {
        const std::string_view line = take_line(output);
        if (line.find("error") != std::string_view::npos) {
            return " (" + printable(line.substr(0, 160)) + ')';
        }
    }
    return "";
}

// Many makefiles set LDFLAGS themselves. GCC and Clang then run the `ld` that they find through COMPILER_PATH.
void write_default_linker(const fs::path& folder, const ShufflingLinker& linker, std::uint64_t seed) {
    fs::create_directory(folder);
    write_atomically(folder / "ld", [&](std::ostream& script) {
        script << fmt::format("#!/bin/sh\nexec {} '{}{}' \"$@\"\n", linker.program, linker.shuffle, seed);
    });
    fs::permissions(folder / "ld", fs::perms::owner_all);
}

} // namespace

std::vector<ShufflingLinker> shuffling_linkers_for(const Process& build) {
    std::vector<ShufflingLinker> found;
    std::ranges::copy_if(shuffling_linkers, std::back_inserter(found), [&](const ShufflingLinker& linker) {
        return find_program({.command = {linker.program}, .environment = build.environment}).has_value();
    });
    return found;
}

Relinker::Relinker(BuiltTree tree, ShufflingLinker linker, std::size_t needed)
    : tree_(std::move(tree)), linker_(linker), needed_(needed), store_(tree_.area.parent_path() / "layouts"),
      programs_(programs_of_run(tree_.made, tree_.named)), linked_(programs_of_run(tree_.made, {})) {
    for (const fs::path& program : programs_) {
        as_built_.emplace(program, LinkedContent({program}));
    }
    remove_tree(store_);
    fs::create_directory(store_);
}

Relinker::~Relinker() {
    try {
        put_back();
        remove_tree(store_);
    } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): a checkout that has changed is made anew
    }
}

void Relinker::add(std::span<const std::uint64_t> seeds, double seconds, const std::function<void()>& announce) {
    const Clock::time_point start = Clock::now();
    const auto seconds_left = [&] { return seconds - seconds_between(start, Clock::now()); };
    put_back();
    Texts cmake_caches;
    for (const fs::path& cache : cmake_caches_among(tree_.made)) {
        cmake_caches[cache] = read_file(cache);
    }
    TreeBackup backup(tree_.area, tree_.made, store_ / "backup");
    try {
        double seconds_each = 0;
        for (const std::uint64_t seed : seeds) {
            const auto owed = static_cast<double>(std::max(needed_, count() + 1) - count());
            const std::uintmax_t bytes_each = stored_bytes_ / std::max<std::size_t>(count(), 1);
            if (seconds_left() <= owed * seconds_each || stored_bytes_ + bytes_each > most_bytes_of_layouts ||
                fs::space(store_).available < 4 * bytes_each) {
                break;
            }
            announce();
            const double before = seconds_left();
            if (!link(seed, cmake_caches, before)) {
                break;
            }
            seconds_each = count() > 1 ? before - seconds_left() : 0; // the first may do more than link
        }
    } catch (const std::exception&) {
        backup.restore();
        throw;
    }
    backup.restore();
}

// False when the time ran out, or after an interrupt.
bool Relinker::link(std::uint64_t seed, const Texts& cmake_caches, double seconds) {
    const std::string flags = fmt::format("-fuse-ld={} -Wl,{}{}", linker_.name, linker_.shuffle, seed);
    write_default_linker(store_ / default_linker_folder, linker_, seed);
    std::optional<std::vector<fs::path>> relinked = build_with(flags, cmake_caches, seconds);
    const auto is_as_built = [&](const fs::path& file) {
        return LinkedContent({file}).code_digest == as_built_.at(file).code_digest;
    };
    if (relinked && layouts_.empty() && !relinks_all_ && linked_ != programs_ &&
        std::ranges::all_of(*relinked, is_as_built)) {
        relinks_all_ = true; // the program may be a copy of the one that is linked
        relinked = build_with(flags, cmake_caches, seconds);
    }
    if (!relinked) {
        return false;
    }
    check_effect(*relinked);
    Files files;
    for (const fs::path& program : *relinked) {
        copy_into_place(program, files[program] = new_name());
        stored_bytes_ += fs::file_size(program);
    }
    layouts_.push_back(std::move(files));
    return true;
}

// Gives the programs that the build wrote.
std::optional<std::vector<fs::path>> Relinker::build_with(const std::string& flags, const Texts& cmake_caches,
                                                          double seconds) const {
    // A file that is older than its objects is linked again if there is a rule for it, and stays if there is none.
    const auto long_ago = std::chrono::file_clock::from_sys(std::chrono::sys_seconds(std::chrono::days(1)));
    std::map<fs::path, std::string> stamps;
    for (const fs::path& file : relinks_all_ ? linked_ : programs_) {
        std::error_code absent;
        if (tree_.named.contains(file)) {
            fs::remove(file);
        }
        fs::last_write_time(file, long_ago, absent);
        stamps[file] = stamp_of(file);
    }
    for (const auto& [cache, text] : cmake_caches) {
        std::ofstream(cache) << with_linker_flags(text, flags);
    }
    Process build = *tree_.build;
    const auto variable = [&](const std::string& name) -> std::string& {
        return build.environment.emplace(name, value_of(own_environment(), name)).first->second;
    };
    variable("LDFLAGS") = std::string(trim(variable("LDFLAGS") + ' ' + flags));
    std::string& search_path = variable("COMPILER_PATH");
    search_path.insert(0, (store_ / default_linker_folder).string() + (search_path.empty() ? "" : ":"));
    build.environment["PMUBENCH_LAYOUT_FLAGS"] = flags;
    build.timeout = std::min(build.timeout.value_or(seconds), seconds);
    build.capture_output = true; // Ninja prints the linker's errors there
    const ProcessResult result = run_process(build);
    if (interrupted() || result.ending.kind == Ending::Kind::timed_out) {
        return std::nullopt;
    }
    if (!result.failure.empty()) {
        throw Error(fmt::format("the build {} with {}{}", result.failure, linker_.program,
                                first_error_in(result.standard_error + result.standard_output)));
    }
    std::vector<fs::path> relinked;
    std::ranges::copy_if(programs_, std::back_inserter(relinked),
                         [&](const fs::path& file) { return stamp_of(file) != stamps[file] && is_linked_file(file); });
    return relinked;
}

void Relinker::check_effect(const std::vector<fs::path>& relinked) {
    constexpr std::uint64_t slack = 4096; // linkers differ in their stubs and padding
    std::uint64_t code = 0;
    bool is_as_built = true;
    for (const fs::path& program : relinked) {
        const LinkedContent now({program});
        const LinkedContent& before = as_built_.at(program);
        // As when the makefile says `LDFLAGS ?= -static`. Such a program would hide what a commit did to those flags.
        if (const auto [less, more] = std::minmax(now.code_size, before.code_size); more > less + less / 5 + slack) {
            throw Error(fmt::format("{} is another program when LDFLAGS is set ({} bytes of code, not {}); have the "
                                    "build add to LDFLAGS, as with +=",
                                    printable(program.filename().string()), now.code_size, before.code_size));
        }
        code += now.code_digest;
        is_as_built = is_as_built && now.code_digest == before.code_digest;
    }
    codes_.insert(code);
    if (relinked.empty() ||
        (codes_.size() == 1 && count() + 1 >= std::min(needed_, is_as_built ? links_as_built : needed_))) {
        throw Error("the build ignores the flags that shuffle the code; have it pass $LDFLAGS or "
                    "$PMUBENCH_LAYOUT_FLAGS to its links");
    }
}

void Relinker::use(std::size_t layout) {
    put_back();
    for (const auto& [place, kept] : layouts_.at(layout)) {
        const fs::path aside = new_name();
        fs::rename(place, aside);
        set_aside_[place] = aside;
        std::error_code cannot_link;
        if (fs::create_hard_link(kept, place, cannot_link); cannot_link) {
            copy_into_place(kept, place);
        }
    }
}

void Relinker::put_back() {
    for (; !set_aside_.empty(); set_aside_.erase(set_aside_.begin())) {
        fs::rename(set_aside_.begin()->second, set_aside_.begin()->first);
    }
}

} // namespace pmubench
