#pragma once

#include "analysis/model/result.h"
#include "collector/profile/binary.h"
#include "collector/profile/options.h"
#include "collector/profile/tally.h"

#include <filesystem>
#include <set>

namespace pmubench {

struct SiteSamples {
    EventHits hits;
    std::optional<FunctionCode> code; // unknown without a symbol
    std::optional<int> line_offset;   // from the function's first line, when both are in one file
    std::optional<int> depth;         // of a loop
    Labels loop_details;              // see analysis/model/loops.h
};
using Sites = std::map<Site, SiteSamples>;

ProfiledFunction profiled_function(const Site& site, const SiteSamples& facts, Series runs);
// An outer loop may cost next to nothing of its own, yet it shows where its inner ones belong.
void keep_outer_loops(std::set<Site>& kept, const Sites& sites);

std::string module_name(const MappedFile& file);
// What a place is called unless a symbol covers it: its module, or what a perf map says of generated code.
Site site_without_symbol(const MappedFile& file, std::uint64_t offset);

// Turns places in files into names. It keeps the files open from run to run, until they change.
class Symbolizer {
  public:
    explicit Symbolizer(ProfileDetail detail) : detail_(detail) {}

    Sites resolve(const Tally& tally);
    // Adds the site of an address of a binary unless it is there already, and those of the loops around it. They have
    // no hits. The site given is what it is called without a symbol.
    Sites::iterator add_site(Sites& sites, Site site, Binary& binary, std::uint64_t address) const;
    // Null when the file is gone, or is no longer the one that ran.
    Binary* binary_of(const MappedFile& file);

  private:
    struct Opened {
        std::filesystem::file_time_type written;
        std::unique_ptr<Binary> binary;
    };
    ProfileDetail detail_;
    std::map<std::string, Opened> opened_;
};

} // namespace pmubench
