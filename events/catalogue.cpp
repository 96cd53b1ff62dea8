#include "events/catalogue.h"

#include "analysis/base/text.h"
#include "analysis/base/toml.h"
#include "analysis/derive/derive.h"
#include "events/sysfs.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fnmatch.h>

namespace pmubench {
namespace {

std::string text_or_empty(const TomlValue& table, std::string_view key) {
    const TomlValue* value = table.find(key);
    return value != nullptr ? value->text() : "";
}

std::vector<std::string> texts_or_empty(const TomlValue& table, std::string_view key) {
    const TomlValue* value = table.find(key);
    return value != nullptr ? value->texts() : std::vector<std::string>();
}

// An entry is its main text alone, or a table with that and a description.
std::pair<std::string, std::string> text_and_description(const TomlValue& entry, const std::string& main_key) {
    if (entry.kind() != TomlValue::Kind::table) {
        return {entry.text(), entry.text()};
    }
    entry.allow_only({main_key, "description"});
    return {entry.at(main_key).text(), text_or_empty(entry, "description")};
}

NamedMetric read_named_metric(const TomlValue& entry) {
    const auto texts = text_and_description(entry, "formula");
    try {
        Definition definition = parse_definition(entry.key() + '=' + texts.first);
        definition.info.direction_assumed = false; // a preset states every direction but the usual one
        return {std::move(definition), texts.second};
    } catch (const Error& error) {
        throw entry.error(error.what());
    }
}

Preset read_preset(const TomlValue& entry) {
    entry.allow_only({"description", "always", "where-available", "fallback"});
    if (entry.key() == "default") {
        throw entry.error("the preset 'default' cannot be replaced");
    }
    return {text_or_empty(entry, "description"), texts_or_empty(entry, "always"),
            texts_or_empty(entry, "where-available"), texts_or_empty(entry, "fallback")};
}

void add_catalogue_section(Catalogue& catalogue, const TomlValue& section) {
    const auto entries = [&](std::string_view key) {
        const TomlValue* table = section.find(key);
        return table != nullptr ? table->members() : std::vector<TomlValue>();
    };
    for (const TomlValue& entry : entries("events")) {
        const auto texts = text_and_description(entry, "code");
        catalogue.events[entry.key()] = {texts.first, text_or_empty(section, "pmu"), texts.second};
    }
    for (const TomlValue& entry : entries("metrics")) {
        const NamedMetric metric = read_named_metric(entry);
        catalogue.metrics[metric.definition.name] = metric;
    }
    for (const TomlValue& entry : entries("presets")) {
        catalogue.presets[entry.key()] = read_preset(entry);
    }
}

bool section_fits(const TomlValue& section, const CpuIdentity& cpu) {
    const std::vector<std::string> ids = section.at("ids").texts();
    const TomlValue* smt = section.find("smt");
    const auto matches = [&](const std::string& id) { return fnmatch(id.c_str(), cpu.id.c_str(), 0) == 0; };
    return std::any_of(ids.begin(), ids.end(), matches) && (smt == nullptr || smt->boolean() == cpu.smt);
}

void add_preset_file(Catalogue& catalogue, const TomlValue& file, const CpuIdentity& cpu) {
    file.allow_only({"events", "metrics", "presets", "cpu"});
    add_catalogue_section(catalogue, file);
    if (const TomlValue* sections = file.find("cpu")) {
        for (const TomlValue& section : sections->elements()) {
            section.allow_only({"ids", "smt", "pmu", "events", "metrics", "presets"});
            if (section_fits(section, cpu)) {
                add_catalogue_section(catalogue, section);
            }
        }
    }
}

std::vector<std::string> user_preset_files() {
    const auto variable = [](const char* name) {
        const char* value = std::getenv(name);
        return std::string(value != nullptr ? value : "");
    };
    std::vector<std::string> files;
    const auto add_folder = [&](const std::filesystem::path& folder) {
        for (const std::string& name : folder_entries(folder)) {
            if (name.ends_with(".toml") && !name.starts_with('.')) {
                files.push_back(folder / name);
            }
        }
    };
    const std::string config = variable("XDG_CONFIG_HOME"), places = variable("PMUBENCH_PRESETS");
    add_folder((config.empty() ? variable("HOME") + "/.config" : config) + "/pmubench/presets");
    for (const std::string_view place : split(places, ':')) {
        if (std::error_code absent; std::filesystem::is_directory(place, absent)) {
            add_folder(place);
        } else if (!place.empty()) {
            files.emplace_back(place);
        }
    }
    return files;
}

} // namespace

Preset default_preset() {
    return {"what is counted without -e and -M",
            {"page-faults", "context-switches", "cycles", "instructions", "branches", "branch-misses",
             "cache-references", "cache-misses", "ipc", "branch-miss-rate", "cache-miss-rate"}};
}

Catalogue load_catalogue(const CpuIdentity& cpu) {
    Catalogue catalogue;
    catalogue.presets["default"] = default_preset();
    for (const EmbeddedFile& file : preset_files()) {
        add_preset_file(catalogue, TomlValue::parse(file.content, std::string(file.name)), cpu);
    }
    for (const std::string& path : user_preset_files()) {
        add_preset_file(catalogue, TomlValue::read(path), cpu);
    }
    return catalogue;
}

} // namespace pmubench
