#include "analysis/base/timestamp.h"
#include "analysis/history/history_notes.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/print/html.h"
#include "analysis/stats/statistics.h"
#include "collector/site/pages.h"

#include <algorithm>
#include <array>
#include <fmt/core.h>

namespace pmubench {
namespace {

// The bytes after which a section drops its details, and after which it leaves the rest to the grid. Together they
// keep the page under a megabyte on the worst of mornings.
struct SectionRoom {
    std::size_t detailed, brief;
};
constexpr SectionRoom room_for_regressions{120'000, 500'000};
constexpr SectionRoom room_for_others{40'000, 80'000};

std::string concerns_section(const PageContext& context, const Morning& morning, Urgency urgency,
                             std::string_view title, const SectionRoom& room) {
    constexpr std::size_t detailed_in_a_card = 5;
    const auto all = std::ranges::equal_range(morning.concerns, urgency, {}, &Concern::urgency);
    std::span<const Concern> rest(all.begin(), all.end());
    if (rest.empty()) {
        return "";
    }
    std::string html = fmt::format("<section id=\"{}\"><h2>{} <small>{}</small></h2>\n", name_of(urgency), title,
                                   format_count(rest.size()));
    while (!rest.empty() && html.size() < room.brief) {
        const std::string origin = rest.front().origin.identity();
        std::size_t count = 0;
        for (std::size_t size = html.size(); count < rest.size() && size < room.brief; ++count) {
            if (urgency != Urgency::unsettled && rest[count].origin.identity() != origin) {
                break;
            }
            size += concerns_card(context, rest.subspan(count, 1), 0, "").size();
        }
        html += concerns_card(context, rest.first(count), html.size() < room.detailed ? detailed_in_a_card : 0, "");
        rest = rest.subspan(count);
    }
    if (!rest.empty()) {
        html += fmt::format("<p><a href=\"{}#status={}\">{} more are among all benchmarks</a></p>\n", grid_page_name,
                            name_of(urgency), format_count(rest.size()));
    }
    return html + "</section>\n";
}

std::string newest_night_of(const PageContext& context, const MachineHealth& health) {
    const Night& night = health.machine->nights.back();
    const std::string time = format_time(night.time);
    return fmt::format(R"({}<time datetime="{}" data-overdue="{}">{} {} UTC</time>)",
                       night.commit.empty() ? "" : context.commit(night.commit) + " of ", time, format_time(health.due),
                       day_of(night.time), time.substr(time.find('T') + 1, sizeof "02:00" - 1));
}

std::string machine_card(const PageContext& context, const MachineHealth& health) {
    const SiteMachine& machine = *health.machine;
    std::string facts;
    const auto fact = [&](std::string_view name, const std::string& value) {
        facts += value.empty() ? "" : fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", name, short_html(value, 80));
    };
    fact("nights", format_count(machine.nights.size()));
    fact("benchmarks",
         format_count(health.measured) + (health.failed > 0 ? fmt::format(", {} failed", health.failed) : ""));
    fact("noise from night to night",
         health.noises.empty() ? "not known yet" : "±" + format_percent(median_of(health.noises)));
    fact("CPU", machine.nights.back().cpu == machine.name() ? "" : machine.nights.back().cpu);
    fact("kernel", machine.nights.back().kernel);

    const std::vector<Note> changes =
        notes_on_context(machine.nights.last(std::min(machine.nights.size(), recent_nights + 1)));
    std::string notes;
    for (const Note& note : std::span(changes).last(std::min<std::size_t>(changes.size(), 3))) {
        notes += fmt::format(R"(<p class="warning">{}</p>)", short_html(note.message, 300));
    }
    const bool broken = health.failed > 0 && health.failed == health.measured;
    const std::string_view state = health.retired    ? "retired"
                                   : health.silent   ? "silent"
                                   : broken          ? "all failed"
                                   : changes.empty() ? ""
                                                     : "changed lately";
    const Sketch sketch = health.sketch();
    return fmt::format("<article class=\"card\"><h3>{}{}</h3><p>Newest night: {}</p><dl>{}</dl>{}{}</article>\n",
                       short_html(machine.name()),
                       state.empty() ? "" : fmt::format(R"( <span class="badge warning">{}</span>)", state),
                       newest_night_of(context, health), facts,
                       sketch.values.size() < 2
                           ? ""
                           : fmt::format(R"({}<p class="caption">The median benchmark, over {}</p>)",
                                         sketch.svg(Tone::plain), count_of(sketch.values.size(), "night")),
                       notes);
}

std::string machines_section(const PageContext& context, const Morning& morning) {
    std::vector<const MachineHealth*> machines;
    for (const MachineHealth& health : morning.machines) {
        machines.push_back(&health);
    }
    std::ranges::stable_partition(machines, &MachineHealth::silent);
    std::string cards;
    std::size_t shown = 0;
    for (; shown < machines.size() && cards.size() < room_for_others.brief; ++shown) {
        cards += machine_card(context, *machines[shown]);
    }
    return fmt::format(
        "<section id=\"machines\"><h2>Machines <small>{}</small></h2><div class=\"machines\">\n{}</div>{}</section>\n",
        format_count(machines.size()), cards,
        shown < machines.size() ? fmt::format("<p>and {} more</p>", machines.size() - shown) : "");
}

std::string list_section(std::string_view title, const std::vector<std::string>& items) {
    constexpr std::size_t most = 20;
    std::string list;
    for (const std::string& item : std::span(items).first(std::min(items.size(), most))) {
        list += fmt::format("<li>{}</li>\n", item);
    }
    list += items.size() > most
                ? fmt::format("<li class=\"faint\">and {} more</li>\n", format_count(items.size() - most))
                : "";
    return items.empty()
               ? ""
               : fmt::format("<section><h2>{}</h2><div class=\"card\"><ul class=\"notes\">\n{}</ul></div></section>\n",
                             title, list);
}

// Those that other sections do not already tell, the ones that keep a night from passing first.
std::vector<std::string> listed_notes(std::vector<Note> notes) {
    constexpr std::array<NoteCode, 7> told{"annotation",     "bisect-unfinished", "no-culprit",       "run-failed",
                                           "kernel-differs", "cpu-differs",       "privilege-differs"};
    std::erase_if(notes, [&](const Note& note) { return std::ranges::count(told, note.code) > 0; });
    std::ranges::stable_sort(notes, {},
                             [](const Note& note) { return std::pair(note.advisory, !note.benchmark.empty()); });
    std::vector<std::string> items;
    for (const Note& note : notes) {
        const bool names_it = note.message.find(note.benchmark) != std::string::npos;
        items.push_back(fmt::format(R"(<code class="{}">{}</code> {}{})", note.advisory ? "faint" : "warning",
                                    short_html(note.code.text()),
                                    names_it ? "" : "<b>" + short_html(note.benchmark) + "</b>: ",
                                    short_html(note.message.substr(0, note.message.find('\n')), 400)));
    }
    return items;
}

std::vector<std::string> listed_annotations(const PageContext& context) {
    std::vector<std::string> items;
    for (const Annotation& annotation : context.lab.annotations()) {
        items.push_back(context.commit(annotation.commit) + ' ' + short_html(annotation.text, 400));
    }
    std::ranges::reverse(items);
    return items;
}

} // namespace

std::string front_page(const PageContext& context, const Morning& morning) {
    const auto newest = std::ranges::max_element(
        morning.machines, {}, [](const MachineHealth& health) { return health.machine->nights.back().time; });
    std::string body =
        fmt::format("<h1>This morning</h1>\n<p class=\"lead\">{} on {}{}</p>\n<p class=\"verdict {}\">{}</p>\n",
                    count_of(morning.tiles.size(), "benchmark"), count_of(morning.machines.size(), "machine"),
                    newest == morning.machines.end() ? "" : " · " + newest_night_of(context, *newest),
                    css_class(morning.tone()), morning.headline());
    body += concerns_section(context, morning, Urgency::regressed, "Open regressions", room_for_regressions);
    body += concerns_section(context, morning, Urgency::failed, "Failures", room_for_others);
    body += concerns_section(context, morning, Urgency::unsettled, "Not settled yet", room_for_others);
    body += concerns_section(context, morning, Urgency::improved, "Recent improvements", room_for_others);
    body += machines_section(context, morning);
    body += list_section("Notes", listed_notes(context.lab.verdicts().notes));
    body += list_section("Annotations", listed_annotations(context));
    return context.frame(front_page_name, morning.headline(), {"front.js"}, body);
}

} // namespace pmubench
