#include "collector/profile/symbolizer.h"

#include "analysis/model/functions.h"
#include "analysis/model/loops.h"
#include "collector/profile/loop_table.h"

#include <fmt/core.h>

namespace pmubench {
namespace {

std::string_view last_path_part(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

void describe_site(Binary& binary, std::uint64_t address, ProfileDetail detail, Site& site, SiteSamples& samples) {
    const Symbol* symbol = binary.symbol_at(address);
    if (symbol == nullptr) {
        return;
    }
    site.function = demangled(symbol->name);
    samples.code = binary.code_of(symbol->name);
    if (const auto line = detail == ProfileDetail::line ? binary.line_at(address) : std::nullopt) {
        site.line = fmt::format("{}:{}", last_path_part(line->path), line->number);
        if (const auto first = binary.line_at(symbol->address); first && first->path == line->path) {
            samples.line_offset = line->number - first->number;
        }
    }
}

Sites::iterator add_loop_site(Sites& sites, Site site, SiteSamples facts, const Loop& loop) {
    if (loop.outer != nullptr) {
        add_loop_site(sites, site, facts, *loop.outer);
        facts.loop_details[outer_loop_detail] = loop.outer->head;
    }
    site.line = loop.head;
    facts.line_offset = loop.line_offset;
    facts.depth = loop.depth;
    facts.loop_details[loop_code_detail] = loop.code;
    if (!loop.place.empty()) {
        facts.loop_details[loop_place_detail] = loop.place;
    }
    return sites.try_emplace(std::move(site), std::move(facts)).first;
}

} // namespace

ProfiledFunction profiled_function(const Site& site, const SiteSamples& facts, Series runs) {
    if (facts.code && site.line.empty()) {
        runs.column(metrics::size).add(Reading::of(static_cast<double>(facts.code->size)));
    }
    runs.details = facts.loop_details;
    return {site, std::move(runs), facts.code ? facts.code->hash : "", facts.line_offset, facts.depth};
}

void keep_outer_loops(std::set<Site>& kept, const Sites& sites) {
    for (Site site : std::set(kept)) {
        do {
            site.line = value_of(sites.at(site).loop_details, outer_loop_detail);
        } while (!site.line.empty() && kept.insert(site).second);
    }
}

std::string module_name(const MappedFile& file) {
    return std::string(last_path_part(file.path));
}

Site site_without_symbol(const MappedFile& file, std::uint64_t offset) {
    if (const auto name = file.generated_names.find(offset); name != file.generated_names.end()) {
        return {"[jit]", name->second};
    }
    return {module_name(file), Site::unnamed_in(module_name(file))};
}

Binary* Symbolizer::binary_of(const MappedFile& file) {
    std::error_code error;
    if (!file.on_disk() || !std::filesystem::is_regular_file(file.path, error)) {
        return nullptr;
    }
    const auto written = std::filesystem::last_write_time(file.path, error);
    const auto is_same_build = [&](const Opened& opened) {
        return opened.binary && (file.build_id.empty() || opened.binary->build_id() == file.build_id);
    };
    Opened& opened = opened_[file.path];
    if (opened.written != written || !is_same_build(opened)) {
        opened = {written, Binary::open(file.path)};
    }
    return is_same_build(opened) ? opened.binary.get() : nullptr;
}

Sites::iterator Symbolizer::add_site(Sites& sites, Site site, Binary& binary, std::uint64_t address) const {
    SiteSamples facts;
    describe_site(binary, address, detail_, site, facts);
    if (const Loop* loop = detail_ == ProfileDetail::loop ? binary.loop_at(address) : nullptr) {
        return add_loop_site(sites, std::move(site), std::move(facts), *loop);
    }
    return sites.try_emplace(std::move(site), std::move(facts)).first;
}

Sites Symbolizer::resolve(const Tally& tally) {
    Sites sites;
    const MappedFile* file = nullptr;
    Binary* binary = nullptr;
    for (const auto& [place, hits] : tally.places) {
        if (file != &tally.files[place.file]) {
            file = &tally.files[place.file];
            binary = binary_of(*file);
        }
        const Site site = site_without_symbol(*file, place.offset);
        const auto address = binary != nullptr ? binary->address_of(place.offset) : std::nullopt;
        add_hits((address ? add_site(sites, site, *binary, *address)->second : sites[site]).hits, hits);
    }
    for (auto& entry : sites) { // an outer loop may have no hits
        entry.second.hits.resize(tally.places.begin()->second.size());
    }
    return sites;
}

} // namespace pmubench
