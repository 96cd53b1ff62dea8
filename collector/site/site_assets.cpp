#include "collector/site/site_assets.h"

#include "analysis/base/text.h"
#include "analysis/report/print/html.h"
#include "collector/profile/code_hash.h"

#include <fmt/core.h>

namespace pmubench {
namespace {

std::string joined_assets(std::initializer_list<std::string_view> names) {
    std::vector<EmbeddedFile> files = site_files();
    for (const EmbeddedFile& file : html_assets()) {
        files.push_back(file);
    }
    std::string joined;
    for (const std::string_view name : names) {
        for (const EmbeddedFile& file : files) {
            joined += file.name == name ? file.content : "";
        }
    }
    return joined;
}

// With the licence that must accompany each copy, and without the pointer to a source map that the site lacks.
std::string chart_library() {
    const std::string_view script = chart_script().at(0).content;
    std::string text;
    for (const std::string_view line : split(chart_licence().at(0).content, '\n')) {
        text += fmt::format("// {}\n", line);
    }
    return text.append(script.substr(0, script.rfind("//# sourceMappingURL=")));
}

} // namespace

SiteAssets::SiteAssets() {
    add("site.css", joined_assets({"report.css", "site.css"}));
    add("front.js", joined_assets({"common.js"}));
    add("grid.js", joined_assets({"common.js", "grid.js"}));
    add("benchmark.js", joined_assets({"common.js", "figures.js", "chart.js", "benchmark.js"}));
    add("dygraph.js", chart_library());
}

void SiteAssets::add(const std::string& name, std::string content) {
    const std::string path = "assets/" + name;
    addresses_[name] = fmt::format("{}?{}", path, code_hash(content));
    files_[path] = std::move(content);
}

} // namespace pmubench
