#pragma once

#include "analysis/base/embedded.h"

#include <map>
#include <string>

namespace pmubench {

std::vector<EmbeddedFile> site_files(); // those of collector/site/assets
// dygraphs and its licence, one file each, from the machine that built the program.
std::vector<EmbeddedFile> chart_script();
std::vector<EmbeddedFile> chart_licence();

// The scripts and the style sheet that pages share.
class SiteAssets {
  public:
    SiteAssets();

    const std::map<std::string, std::string>& files() const { return files_; } // by their paths in the site
    // From the site's root. It changes with the content, so that no cache pairs a new page with an old script.
    const std::string& address(const std::string& name) const { return addresses_.at(name); }

  private:
    void add(const std::string& name, std::string content);

    std::map<std::string, std::string> files_, addresses_;
};

} // namespace pmubench
