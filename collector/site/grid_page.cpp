#include "analysis/report/document/markup.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/print/html.h"
#include "collector/site/pages.h"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pmubench {
namespace {

std::string tile_html(const PageContext& context, const BenchmarkTile& tile) {
    std::string keys =
        fmt::format(R"( data-name="{}" data-status="{}")", escape_markup(tile.title), name_of(tile.urgency));
    const auto sort_key = [&](std::string_view name, std::optional<double> value) {
        keys += value && std::isfinite(*value) ? fmt::format(R"( data-{}="{}")", name, *value) : "";
    };
    sort_key("value", tile.value);
    sort_key("noise", tile.noise);
    sort_key("changed", tile.changed);
    sort_key("change", (tile.better == Better::higher ? -1 : 1) * std::log(tile.ratio.value_or(1)));

    std::string figures = R"(<p class="faint">no figures</p>)";
    if (tile.value) {
        const std::string change = tile.ratio && tile.changed
                                       ? fmt::format("{} on {}", format_change(*tile.ratio), day_of(*tile.changed))
                                       : "";
        figures = fmt::format(R"(<p><span><b>{}</b> <span class="faint">{}</span></span><span class="{}">{}</span></p>)"
                              R"(<p class="faint">{}{}</p>)",
                              short_html(format_quantity(*tile.value, tile.unit)),
                              tile.noise ? escape_markup("±" + format_percent(*tile.noise)) : "",
                              css_class(tile.tone == Tone::plain ? Tone::faint : tile.tone), change,
                              short_html(tile.metric), context.on(tile.machine));
    }
    return fmt::format("<li{}><a class=\"card\" href=\"{}\"><p><b>{}</b>{}</p>{}{}</a></li>\n", keys, tile.page,
                       short_html(tile.title), tile.urgency == Urgency::steady ? "" : urgency_badge(tile.urgency),
                       tile.sketch.svg(tile.tone), figures);
}

} // namespace

std::string grid_page(const PageContext& context, const Morning& morning) {
    std::string filters, tiles;
    for (auto tile = morning.tiles.begin(); tile != morning.tiles.end(); ++tile) {
        if (tile == morning.tiles.begin() || tile->urgency != std::prev(tile)->urgency) {
            filters += fmt::format(R"(<button value="{0}">{0} {1}</button>)", name_of(tile->urgency),
                                   std::ranges::count(morning.tiles, tile->urgency, &BenchmarkTile::urgency));
        }
        tiles += tile_html(context, *tile);
    }
    const std::string body = fmt::format(R"(<h1>Benchmarks</h1>
<p class="lead">Each with its recent nights, its newest value, its noise from night to night, and its last change.</p>
<div class="tools" id="tools" hidden>
<input id="search" type="search" placeholder="Press / to search" aria-label="Search the benchmarks">
<div class="choices" id="filters" role="group" aria-label="Status"><button value="">all</button>{}</div>
<select id="sort" aria-label="Order">
<option value="attention">Most pressing</option><option value="name">Name</option>
<option value="change">Worst change</option><option value="changed">Newest change</option>
<option value="noise">Most noise</option><option value="value">Largest value</option>
</select>
<button id="reverse">Reverse</button>
<span class="faint" id="count" role="status"></span>
</div>
<ul class="tiles" id="tiles">
{}</ul>
)",
                                         filters, tiles);
    return context.frame(grid_page_name, "Benchmarks", {"grid.js"}, body);
}

} // namespace pmubench
