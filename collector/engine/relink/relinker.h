#pragma once

#include "collector/engine/relink/linked_file.h"
#include "collector/system/process.h"

#include <functional>
#include <map>
#include <span>

namespace pmubench {

struct ShufflingLinker {
    const char* program;
    const char* name;    // for -fuse-ld
    const char* shuffle; // its option, to which the seed is appended
};
// Those that this build would find, the better first.
std::vector<ShufflingLinker> shuffling_linkers_for(const Process& build);

// One side after its build.
struct BuiltTree {
    std::optional<Process> build;            // none for what was built elsewhere
    std::filesystem::path area;              // holds all that the build writes; empty if that is the user's own
    std::vector<std::filesystem::path> made; // by builds, as far as is known
    std::set<std::filesystem::path> named;   // by the run, without links
};

// Links the programs of a tree that pmubench owns in other orders, by running its build again, and puts any of those
// layouts in their place. The tree is as it was after each call of `add` and of `put_back`.
class Relinker {
  public:
    // Keeps the layouts in the folder "layouts" beside the area. Fewer than `needed` are of no use.
    Relinker(BuiltTree tree, ShufflingLinker linker, std::size_t needed);
    Relinker(const Relinker&) = delete;
    Relinker& operator=(const Relinker&) = delete;
    ~Relinker();

    // One layout for each seed, as far as the time and the disk allow. Gives up early if it cannot make those needed.
    // Throws when the build fails, or does not do what the flags ask.
    void add(std::span<const std::uint64_t> seeds, double seconds, const std::function<void()>& announce);
    std::size_t count() const { return layouts_.size(); }
    void use(std::size_t layout);
    void put_back();

  private:
    using Files = std::map<std::filesystem::path, std::filesystem::path>; // where each belongs, and where it is kept
    using Texts = std::map<std::filesystem::path, std::string>;

    bool link(std::uint64_t seed, const Texts& cmake_caches, double seconds);
    std::optional<std::vector<std::filesystem::path>> build_with(const std::string& flags, const Texts& cmake_caches,
                                                                 double seconds) const;
    void check_effect(const std::vector<std::filesystem::path>& relinked);
    std::filesystem::path new_name() { return store_ / std::to_string(names_++); }

    BuiltTree tree_;
    ShufflingLinker linker_;
    std::size_t needed_;
    std::filesystem::path store_;
    std::vector<std::filesystem::path> programs_, linked_; // that the run uses; all that were made
    std::map<std::filesystem::path, LinkedContent> as_built_;
    bool relinks_all_ = false;
    std::vector<Files> layouts_;
    Files set_aside_;
    std::set<std::uint64_t> codes_; // of the layouts
    std::size_t names_ = 0;
    std::uintmax_t stored_bytes_ = 0;
};

} // namespace pmubench
