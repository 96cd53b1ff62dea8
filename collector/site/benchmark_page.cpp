#include "analysis/report/document/numbers.h"
#include "analysis/report/print/html.h"
#include "analysis/report/view/parts.h"
#include "collector/site/pages.h"

#include <algorithm>
#include <fmt/core.h>

namespace pmubench {
namespace {

// What benchmark.js fills in.
constexpr std::string_view interactive_part = R"(<div id="interactive" hidden>
<div class="metrics" id="metrics" role="group" aria-label="Metric"></div>
<section class="card">
<div class="tools" id="controls"></div>
<div id="charts"></div>
<p class="caption">Drag to zoom, and pick two nights to compare them.
<span class="keys">Keys: ← → read, Enter picks, + − 0 zoom.</span>
The band is <span id="band"></span>; ▲ ▼ are nights off the scale.</p>
</section>
<div class="halves">
<section class="card"><h2>Two nights</h2>
<div class="tools">
<label><b>A</b> <select id="night-a" aria-label="Night A"></select> <span id="commit-a"></span></label>
<label><b>B</b> <select id="night-b" aria-label="Night B"></select> <span id="commit-b"></span></label>
</div>
<div class="scroll"><table>
<thead><tr><th>metric</th><th class="n">A</th><th class="n">B</th><th class="n">change</th><td class="judged"></td></tr></thead>
<tbody id="differences"></tbody>
</table></div>
</section>
<section class="card"><h2>What happened</h2><ul id="events"></ul><p class="faint" id="no-events">Nothing in this period.</p></section>
</div>
</div>
)";

std::string newest_values(const PageContext& context, const BenchmarkPast& benchmark) {
    std::string rows;
    for (const Trace& trace : benchmark.traces) {
        const double value = trace.points.back().value;
        if (trace.current) {
            rows += fmt::format(R"(<tr><td class="t">{}{}</td><td class="n">{}</td><td>{}</td></tr>)",
                                short_html(trace.about().metric), context.on(trace.machine->name()),
                                short_html(trace.is_state() ? std::string(name_of(Reading::of(value).state()))
                                                            : format_quantity(value, display_unit(trace.about().info))),
                                day_of(trace.night_of(trace.points.size() - 1).time));
        }
    }
    return fmt::format(R"(<section class="card"><h2>Newest values</h2>{}</section>)",
                       rows.empty() ? "<p>No night has a value that can be trusted.</p>"
                                    : "<table>" + rows + "</table>");
}

} // namespace

std::string benchmark_page(const PageContext& context, const BenchmarkPast& benchmark,
                           const std::vector<Concern>& concerns) {
    std::string badges, cards;
    for (std::size_t place = 0; place < concerns.size(); ++place) {
        const Urgency urgency = concerns[place].urgency;
        if (place == 0 || urgency != concerns[place - 1].urgency) {
            badges += ' ' + urgency_badge(urgency);
        }
        cards += concerns_card(context, std::span(concerns).subspan(place, 1), 1, "../");
    }
    const std::string title = benchmark.key.title();
    std::string body = fmt::format("<h1 class=\"named\">{}{}</h1>\n", html_name(title), badges);
    if (std::ranges::all_of(benchmark.traces, &Trace::is_state)) {
        return context.frame(benchmark.page, title, {}, body + cards + newest_values(context, benchmark));
    }
    body += fmt::format("{}<noscript>{}</noscript>\n{}<script type=\"application/json\" id=\"data\">{}</script>\n",
                        interactive_part, newest_values(context, benchmark), cards, benchmark_data(context, benchmark));
    return context.frame(benchmark.page, title, {"dygraph.js", "benchmark.js"}, body);
}

} // namespace pmubench
