#include "collector/site/pages.h"

#include "analysis/base/text.h"
#include "analysis/base/timestamp.h"
#include "analysis/report/document/markup.h"
#include "analysis/report/document/width.h"
#include "analysis/report/print/html.h"

#include <fmt/core.h>

namespace pmubench {

std::string short_html(std::string_view text, std::size_t width) {
    // Characters without width would pass any limit in columns.
    return escape_markup(elide(printable(text), width).substr(0, 4 * width));
}

std::string day_of(std::int64_t time) {
    const std::string text = format_time(time);
    return text.substr(0, text.find('T'));
}

std::string urgency_badge(Urgency urgency) {
    return fmt::format(R"(<span class="badge {}">{}</span>)", css_class(tone_of(urgency)), name_of(urgency));
}

std::string PageContext::frame(std::string_view name, std::string_view title,
                               std::initializer_list<const char*> scripts, std::string_view body) const {
    const std::string_view root = name.find('/') == std::string_view::npos ? "" : "../";
    std::string script_tags;
    for (const char* script : scripts) {
        script_tags += fmt::format("<script defer src=\"{}{}\"></script>\n", root, assets.address(script));
    }
    const auto tab = [&](std::string_view page, std::string_view text) {
        return fmt::format(R"(<a href="{}{}"{}>{}</a>)", root, page, page == name ? R"( aria-current="page")" : "",
                           text);
    };
    return fmt::format(R"(<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'self' file:; script-src 'self' file:; img-src data:; base-uri 'none'">
<title>{} · pmubench</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{}{}">
{}</head>
<body>
<nav><span class="brand">pmubench</span>{}{}</nav>
<main>
{}</main>
</body>
</html>
)",
                       short_html(title, 100), root, assets.address("site.css"), script_tags,
                       tab(front_page_name, "This morning"), tab(grid_page_name, "Benchmarks"), body);
}

std::string PageContext::commit(const std::string& name) const {
    const std::string text = short_html(short_commit(name), 60);
    const std::string address = links.address(name);
    return address.empty() ? fmt::format(R"(<span class="hash">{}</span>)", text)
                           : fmt::format(R"(<a class="hash" href="{}">{}</a>)", escape_markup(address), text);
}

std::string PageContext::on(const std::string& machine) const {
    return lab.machines().size() > 1 ? " on " + short_html(machine, 60) : "";
}

} // namespace pmubench
