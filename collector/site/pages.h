#pragma once

#include "collector/site/addresses.h"
#include "collector/site/morning.h"
#include "collector/site/site_assets.h"

// The HTML of a site. Only the charts of a benchmark's page, and searching and sorting, need scripts.
namespace pmubench {

struct PageContext {
    const JudgedLab& lab;
    const SiteAssets& assets;
    CommitLinks links;

    // A whole page, but for its doctype. `name` is its path in the site.
    std::string frame(std::string_view name, std::string_view title, std::initializer_list<const char*> scripts,
                      std::string_view body) const;
    std::string commit(const std::string& name) const; // short, and a link if there is an address
    std::string on(const std::string& machine) const;  // " on NAME", where there are several
};

// Escaped, and shortened in its middle, so that no name can swell a page that lists them all.
std::string short_html(std::string_view text, std::size_t width = 140);
std::string day_of(std::int64_t time);
std::string urgency_badge(Urgency urgency);

// Concerns of one urgency and one origin, as a card. The first `detailed` have their figures and charts, and the
// others one line. `root` leads from the page to the site's folder.
std::string concerns_card(const PageContext& context, std::span<const Concern> concerns, std::size_t detailed,
                          std::string_view root);

std::string front_page(const PageContext& context, const Morning& morning);
std::string grid_page(const PageContext& context, const Morning& morning);
std::string benchmark_page(const PageContext& context, const BenchmarkPast& benchmark,
                           const std::vector<Concern>& concerns);
// What the scripts of that page read: JSON that can stand within a script element.
std::string benchmark_data(const PageContext& context, const BenchmarkPast& benchmark);

} // namespace pmubench
