#pragma once

#include "analysis/base/descriptor.h"

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace pmubench {

// Replaces the files of a site once all are written, and touches no other file. Each of ours starts with a comment
// that gives its own name, so neither a crash nor a user's copy of a page confuses the two. Writers take turns.
class SiteFolder {
  public:
    explicit SiteFolder(const std::string& path); // creates it
    SiteFolder(const SiteFolder&) = delete;
    SiteFolder& operator=(const SiteFolder&) = delete;
    ~SiteFolder();

    // An HTML page without its doctype, a script or a style sheet. Throws if someone else's file has that name.
    void stage(const std::string& name, std::string_view content);
    // Moves the files into place, in their order, and then removes those of ours that the site no longer has.
    void publish();

  private:
    bool is_ours(const std::string& name) const;
    void remove_stale(const std::string& subfolder, const std::vector<std::string>& kept) const;

    std::filesystem::path root_, staging_;
    Descriptor lock_;
    std::vector<std::string> staged_;
};

} // namespace pmubench
