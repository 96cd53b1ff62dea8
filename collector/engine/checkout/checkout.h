#pragma once

#include "collector/engine/checkout/cache.h"
#include "collector/engine/checkout/snapshot.h"

#include <functional>
#include <set>

namespace pmubench {

// A snapshot in the cache, with the builds that have run in it. What earlier runs left there is removed, and if they
// changed a file of the snapshot or of a build, it is checked out anew. Paths are from its top.
class Checkout {
  public:
    // `top` is the user's. From there, the snapshot gains those of `extra_files` that it lacks.
    // `settings` is all else that bears on what the builds make.
    Checkout(const CacheOptions& cache, const Snapshot& snapshot, std::filesystem::path top,
             const std::vector<std::filesystem::path>& extra_files, const std::string& settings);
    Checkout(const Checkout&) = delete;
    Checkout& operator=(const Checkout&) = delete;
    ~Checkout();

    const std::filesystem::path& tree() const { return tree_; }
    bool has(const std::filesystem::path& path) const;
    std::vector<std::filesystem::path> sources() const;
    std::vector<std::filesystem::path> products() const; // with their whole paths, as some lie beside the tree
    bool was_built(const std::filesystem::path& path) const;

    // Calls `run`, with no input in place, unless this step has succeeded here before. Returns what it gave then.
    ProcessResult build(const std::string& step, const std::function<ProcessResult()>& run);
    // Copies an untracked file of the user's, unless there is one of its name. A link would let a run write to it.
    void add_input(const std::filesystem::path& path);

  private:
    struct File {
        std::string stamp;
        bool is_built = false;
    };
    using Files = std::map<std::string, File>;

    Files scan() const;
    bool take_up();
    void save() const;
    void keep_link_inside(const std::filesystem::path& path, const std::filesystem::path& original) const;
    void set_inputs_aside();
    void record_products(const Files& before, bool succeeded);
    std::string key_of(const std::filesystem::path& path) const;

    CacheEntry entry_;
    std::filesystem::path top_, area_, tree_; // the area holds the tree, and what builds put beside it
    Files files_;                             // of the snapshot and the builds, from the area
    std::set<std::filesystem::path> inputs_;
    bool is_reusable_ = true;
};

} // namespace pmubench
