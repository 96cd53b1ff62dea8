#include "collector/profile/symbolizer.h"

#include "analysis/model/functions.h"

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

} // namespace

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

Sites Symbolizer::resolve(const Tally& tally) {
    Sites sites;
    const MappedFile* file = nullptr;
    Binary* binary = nullptr;
    for (const auto& [place, hits] : tally.places) {
        if (file != &tally.files[place.file]) {
            file = &tally.files[place.file];
            binary = binary_of(*file);
        }
        Site site = site_without_symbol(*file, place.offset);
        SiteSamples samples;
        if (const auto address = binary != nullptr ? binary->address_of(place.offset) : std::nullopt) {
            describe_site(*binary, *address, detail_, site, samples);
        }
        add_hits(sites.try_emplace(site, std::move(samples)).first->second.hits, hits);
    }
    return sites;
}

} // namespace pmubench
