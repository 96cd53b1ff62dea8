#pragma once

#include "collector/engine/kept/kept_program.h"

#include <functional>

namespace pmubench {

// Copies of a program's files, each under its own absolute path below a root, so that $ORIGIN leads to the copies.
// Links stand for what lies around the originals, so that the program finds its data.
class Mirror {
  public:
    using Reader = std::function<std::string(const std::filesystem::path&)>;

    // Nothing is linked under a name of `library_names`, so that no side finds a library of the other's.
    Mirror(std::filesystem::path root, const KeptProgram& kept, const Reader& read,
           const std::set<std::string>& library_names, bool with_directory);

    const std::filesystem::path& root() const { return root_; }
    std::filesystem::path place_of(const std::filesystem::path& original) const;
    // The original of a copy that has been written to since; empty when there is none.
    std::filesystem::path overwritten_file() const;

  private:
    std::filesystem::path root_;
    std::map<std::filesystem::path, std::string> stamps_;
};

} // namespace pmubench
