#include "analysis/base/text.h"
#include "analysis/model/functions.h"
#include "analysis/report/document/markup.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/print/html.h"
#include "collector/site/pages.h"
#include "collector/system/shell_words.h"

#include <algorithm>
#include <cstdlib>
#include <fmt/core.h>

namespace pmubench {
namespace {

bool is_commit_range(const Origin& origin) {
    return !origin.good.empty() && !origin.bad.empty() && origin.good != origin.bad;
}

std::string origin_header(const PageContext& context, const Origin& origin) {
    std::string title;
    std::vector<std::string> facts;
    if (const std::optional<Culprit>& culprit = origin.culprit) {
        title = short_html(culprit->subject.empty() ? short_commit(culprit->commit) : culprit->subject, 200);
        facts.push_back(context.commit(culprit->commit) +
                        (culprit->author.empty() ? "" : " by " + short_html(culprit->author, 80)));
        if (culprit->candidates.size() > 1) {
            facts.push_back(fmt::format("or any of the {} before it, back to {}",
                                        count_of(culprit->candidates.size() - 1, "commit"),
                                        context.commit(culprit->candidates.front())));
        }
    } else if (is_commit_range(origin)) {
        title = fmt::format("After {}, up to {}", context.commit(origin.good), context.commit(origin.bad));
    } else if (!origin.bad.empty()) {
        title = (origin.good.empty() ? "At " : "With no new commit, at ") + context.commit(origin.bad);
    } else {
        title = origin.time ? "At a night without a commit" : "With no single step to blame";
    }
    if (origin.time) {
        facts.push_back("first seen " + day_of(*origin.time));
    }
    if (origin.searching) {
        facts.emplace_back("the search goes on next night");
    }
    if (!origin.remark.empty()) {
        facts.push_back(short_html(origin.remark, 400));
    }
    std::string notes;
    for (const Annotation& annotation : context.lab.annotations()) {
        if (annotation.commit == (origin.culprit ? origin.culprit->commit : origin.bad)) {
            notes = fmt::format("<p>◆ {}</p>", short_html(annotation.text, 400));
        }
    }
    return fmt::format("<header><h3>{}</h3><p>{}</p>{}</header>\n", title, join(facts, " · "), notes);
}

std::string leading_metric_line(const PageContext& context, const Concern& concern) {
    const MovedMetric& metric = concern.metrics.front();
    std::vector<std::string> asides;
    if (metric.before && metric.after) {
        asides.push_back(format_quantity(*metric.before, metric.unit) + " → " +
                         format_quantity(*metric.after, metric.unit));
    }
    if (metric.low && metric.high) {
        asides.push_back(fmt::format("interval {} to {}", format_change(*metric.low), format_change(*metric.high)));
    }
    if (concern.urgency == Urgency::unsettled) {
        asides.emplace_back(metric.verdict == Verdict::removed ? "no longer measured" : name_of(metric.verdict));
    }
    if (!metric.remark.empty()) {
        asides.push_back(metric.remark);
    }
    return fmt::format("<p>{}{}{}{}</p>", short_html(metric.metric), context.on(metric.machine),
                       asides.empty() ? "" : ": ", short_html(join(asides, " · "), 400));
}

// "also cpu-time +5.0%; on arm: wall-time +4.1%, max-rss +9.0% since 2026-03-01"
std::string other_metrics_line(const PageContext& context, const Concern& concern) {
    constexpr std::size_t most = 12;
    constexpr std::int64_t about_the_same_time = 3 * 86400;
    std::string line;
    for (std::size_t place = 1; place < std::min(concern.metrics.size(), most); ++place) {
        const MovedMetric& metric = concern.metrics[place];
        if (metric.machine != concern.metrics[place - 1].machine) {
            line += fmt::format("{}{}: ", line.empty() ? "" : ";", context.on(metric.machine));
        } else {
            line += line.empty() ? " " : ", ";
        }
        line += short_html(trim(metric.metric + ' ' + metric.change()), 80);
        if (metric.since && std::abs(*metric.since - concern.origin.time.value_or(0)) > about_the_same_time) {
            line += " since " + day_of(*metric.since);
        }
    }
    line += concern.metrics.size() > most ? fmt::format(", and {} more", concern.metrics.size() - most) : "";
    return line.empty() ? "" : fmt::format(R"(<p class="faint">also{}</p>)", line);
}

std::string place_line(const ProfileChange& place) {
    constexpr std::size_t outermost = 2;
    constexpr std::size_t innermost = 8;
    std::vector<std::string> frames;
    // What calls `main` is the same in every program.
    const auto entry = std::ranges::find(place.frames, "main");
    const auto first = static_cast<std::size_t>(entry == place.frames.end() ? 0 : entry - place.frames.begin());
    for (std::size_t frame = first; frame < place.frames.size(); ++frame) {
        if (frame < first + outermost || frame + innermost >= place.frames.size()) {
            frames.push_back(fmt::format("<code>{}</code>", short_html(place.frames[frame], 60)));
        } else if (frame == first + outermost) {
            frames.emplace_back("…");
        }
    }
    return fmt::format(R"(<p class="frames">{} <span class="faint">{} of {}</span></p>)", join(frames, " › "),
                       short_html(format_difference(place.candidate - place.baseline, place.unit)),
                       short_html(place.metric));
}

std::string concern_link(const Concern& concern, std::string_view root) {
    return fmt::format(R"(<a href="{}{}{}">)", root, concern.page, escape_markup(concern.view));
}

std::string concern_title(const Concern& concern, std::string_view root) {
    const std::string change = concern.metrics.front().change();
    return fmt::format(R"({}{}</a> <span class="badge {}">{}</span>)", concern_link(concern, root),
                       short_html(concern.key.title()), css_class(tone_of(concern.urgency)),
                       short_html(change.empty() ? name_of(concern.urgency) : change));
}

std::string concern_in_detail(const PageContext& context, const Concern& concern, std::string_view root) {
    constexpr std::size_t most_output = 2000;
    std::string text = fmt::format(R"(<p class="title">{}</p>)", concern_title(concern, root));
    text += leading_metric_line(context, concern) + other_metrics_line(context, concern);
    for (const ProfileChange& place : concern.places) {
        text += place_line(place);
    }
    if (concern.failure) {
        const std::string_view output = trim(concern.failure->output);
        text += fmt::format("<p>{}</p>", short_html(concern.failure->cause, 400));
        text +=
            output.empty()
                ? ""
                : fmt::format(R"(<pre tabindex="0">{}</pre>)",
                              escape_markup_lines(output.substr(output.size() - std::min(output.size(), most_output))));
    }
    const std::string chart = concern.sketch.svg(tone_of(concern.urgency));
    return fmt::format("<div class=\"finding{}\"><div>{}</div>{}</div>\n", chart.empty() ? " wordy" : "", text, chart);
}

// " --include '^(a|b)$'" for the benchmarks of these concerns.
std::string include_option_for(std::span<const Concern> concerns) {
    constexpr std::size_t longest = 2000;
    std::vector<std::string> titles;
    for (const Concern& concern : concerns) {
        titles.push_back(backslash_before(R"(\.+*?()|[]{}^$)", program_key(concern.key).title()));
    }
    const std::string choice = join(titles, "|");
    return " --include " + (choice.size() > longest
                                ? "REGEX"
                                : quote_word(titles.size() > 1 ? "^(" + choice + ")$" : '^' + choice + '$'));
}

std::string advice_on(const PageContext& context, std::span<const Concern> concerns) {
    const Origin& origin = concerns.front().origin;
    std::string steps;
    const auto step = [&](std::string_view purpose, const std::string& command) {
        steps += fmt::format("<p>{}</p><pre>{}</pre>", purpose, short_html(command, 4000));
    };
    const std::string include = include_option_for(concerns);
    if (origin.culprit) {
        step("Measure it again:",
             fmt::format("pmubench ab --against {} --revision {} --suite SUITE{}",
                         quote_word(origin.culprit->last_good), quote_word(origin.culprit->commit), include));
    } else if (is_commit_range(origin)) {
        step("Find the commit:", fmt::format("pmubench bisect {} {} --suite SUITE{}", quote_word(origin.good),
                                             quote_word(origin.bad), include));
    }
    step("If it is meant to be, accept it:",
         fmt::format("pmubench history pin --db {}{} --reason 'WHY'", quote_word(context.lab.file_name()), include));
    return fmt::format("<details><summary>What to do</summary>{}</details>\n", steps);
}

} // namespace

std::string concerns_card(const PageContext& context, std::span<const Concern> concerns, std::size_t detailed,
                          std::string_view root) {
    const Concern& first = concerns.front();
    std::string card = first.urgency == Urgency::unsettled ? "" : origin_header(context, first.origin);
    std::string others;
    for (std::size_t place = 0; place < concerns.size(); ++place) {
        if (place < detailed) {
            card += concern_in_detail(context, concerns[place], root);
        } else {
            others += fmt::format("<p class=\"brief\">{}</p>\n", concern_title(concerns[place], root));
        }
    }
    card += detailed == 0 || others.empty()
                ? others
                : fmt::format("<details><summary>{}</summary>\n{}</details>\n",
                              count_of(concerns.size() - detailed, "more benchmark"), others);
    card += detailed > 0 && first.urgency <= Urgency::failed ? advice_on(context, concerns) : "";
    return fmt::format("<article class=\"card cause\">\n{}</article>\n", card);
}

} // namespace pmubench
