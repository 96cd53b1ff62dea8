#include "analysis/base/json_writer.h"
#include "analysis/base/text.h"
#include "analysis/history/history_notes.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/document/width.h"
#include "analysis/report/view/parts.h"
#include "collector/site/pages.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cmath>
#include <fmt/core.h>
#include <sstream>

namespace pmubench {
namespace {

// Shorter to write. Counts stay whole.
double to_digits(double value, int digits) {
    const double decimals = std::max(digits - 1 - std::floor(std::log10(std::abs(value))), 0.0);
    constexpr double exact_powers_of_ten = 22;
    if (!(decimals <= exact_powers_of_ten)) {
        return value;
    }
    const double scale = std::pow(10, decimals);
    return std::round(value * scale) / scale;
}

bool is_same_figure(const Track& a, const Track& b) {
    return a.metric == b.metric && a.info.unit == b.info.unit && a.info.formula == b.info.formula &&
           a.method == b.method && a.caveat == b.caveat;
}

struct PageEvent {
    std::size_t night = 0;
    std::string_view kind;
    std::string text;
    bool repeated = false; // marked on the chart, but not listed again
};

std::string finding_in_words(const SiteMachine& machine, const NightFinding& finding, const Culprit& culprit) {
    std::string text = fmt::format("{} {} ({})", short_commit(culprit.commit), culprit.subject, culprit.author);
    text += culprit.ratio ? fmt::format(": {} {}", culprit.metric, format_change(*culprit.ratio)) : "";
    if (finding.status != NightFinding::Status::open) {
        text += fmt::format("; {} {}", finding.status == NightFinding::Status::fixed ? "fixed" : "accepted",
                            day_of(machine.nights[finding.closed].time));
    }
    return text;
}

std::vector<PageEvent> page_events(const JudgedLab& lab, const BenchmarkPast& benchmark, const SiteMachine& machine) {
    std::vector<PageEvent> events;
    for (const auto& [night, text] : machine.annotated) {
        events.push_back({night, "annotation", text});
    }
    for (const auto& [night, text] : machine.context_changes) {
        events.push_back({night, "context", text});
    }
    for (const Acceptance& acceptance : machine.timeline.acceptances) {
        if (acceptance.covers(benchmark.key)) {
            events.push_back({acceptance.night, "accepted",
                              acceptance.reason.empty() ? "accepted" : "accepted: " + acceptance.reason});
        }
    }
    for (const NightFinding& finding : machine.findings_about(benchmark.key)) {
        for (const Culprit& culprit : finding.culprits) {
            events.push_back({finding.night, "culprit", finding_in_words(machine, finding, culprit)});
            for (const Annotation& annotation : lab.annotations()) {
                if (annotation.commit == culprit.commit && culprit.commit != machine.nights[finding.night].commit) {
                    events.push_back({finding.night, "annotation", annotation.text});
                }
            }
        }
    }
    for (const Trace& trace : benchmark.traces) {
        bool failing = false;
        for (const TracePoint& point :
             trace.machine == &machine && trace.is_state() ? std::span(trace.points) : std::span<const TracePoint>()) {
            const bool failed = Reading::of(point.value).state() == State::fail;
            if (failed) {
                events.push_back({point.night, "failed", trace.about().metric + ": fail", failing});
            }
            failing = failed;
        }
    }
    return events;
}

// Each list of a machine has one item for each night since the benchmark's first there.
class BenchmarkDataWriter {
  public:
    BenchmarkDataWriter(std::ostream& out, const PageContext& context, const BenchmarkPast& benchmark)
        : json_(out, 0), context_(context), benchmark_(benchmark) {}

    void write() {
        json_.begin_object().field("commitUrl", context_.links.pattern());
        write_metrics();
        json_.key("machines").begin_array();
        for (const SiteMachine& machine : context_.lab.machines()) {
            if (benchmark_.leading(machine) != nullptr) {
                write_machine(machine);
            }
        }
        json_.end().end();
    }

  private:
    std::size_t figure_of(const Track& track) const {
        const auto same =
            std::ranges::find_if(figures_, [&](const Track* known) { return is_same_figure(*known, track); });
        return static_cast<std::size_t>(same - figures_.begin());
    }

    // A metric that was measured in several ways is several figures, and the first keeps its plain name.
    void write_metrics() {
        json_.key("metrics").begin_array();
        for (const Trace& trace : benchmark_.traces) {
            const Track& track = trace.about();
            if (trace.is_state() || figure_of(track) < figures_.size()) {
                continue;
            }
            const auto namesakes = std::ranges::count(figures_, track.metric, &Track::metric);
            figures_.push_back(&track);
            const std::string name = namesakes == 0 ? track.metric
                                                    : fmt::format("{} ({} form {})", track.metric,
                                                                  trace.current ? "other" : "earlier", namesakes);
            json_.begin_object().field("name", name).field("unit", display_unit(track.info));
            json_.field("better", name_of(track.info.better)).end();
        }
        json_.end();
    }

    void write_machine(const SiteMachine& machine) {
        constexpr std::size_t colours = 8;
        constexpr std::size_t widest_subject = 80;
        first_ = end_ = machine.nights.size();
        for (const Trace& trace : benchmark_.traces) {
            first_ = trace.machine == &machine ? std::min(first_, trace.points.front().night) : first_;
        }
        json_.begin_object().field("name", machine.name()).field("colour", machine.number % colours);
        const auto for_each_night = [&](std::string_view name, const auto& item_of) {
            json_.key(name).begin_array();
            for (const Night& night : machine.nights.subspan(first_)) {
                json_.value(item_of(night));
            }
            json_.end();
        };
        for_each_night("times", [](const Night& night) { return night.time; });
        for_each_night("commits", [](const Night& night) { return std::string_view(night.commit); });
        for_each_night("subjects", [&](const Night& night) {
            return elide(printable(context_.lab.subject_of(night.commit)), widest_subject);
        });
        json_.key("events").begin_array();
        for (const PageEvent& event : page_events(context_.lab, benchmark_, machine)) {
            if (event.night >= first_ && event.night < end_) {
                json_.begin_object().field("night", event.night - first_).field("kind", event.kind);
                json_.field("text", printable(event.text)).field("repeated", event.repeated).end();
            }
        }
        json_.end().key("traces").begin_array();
        for (const Trace& trace : benchmark_.traces) {
            if (trace.machine == &machine && !trace.is_state()) {
                write_trace(trace);
            }
        }
        json_.end().end();
    }

    template <class Point, class Write>
    void write_by_night(std::string_view name, const std::vector<Point>& points, Write write_point) {
        json_.key(name).begin_array();
        auto point = points.begin();
        for (std::size_t night = first_; night < end_; ++night) {
            if (point != points.end() && point->night == night) {
                write_point(*point++);
            } else {
                json_.null();
            }
        }
        json_.end();
    }

    void write_rounded(std::optional<double> value, int digits) {
        value ? json_.value(to_digits(*value, digits)) : json_.null();
    }

    void write_trace(const Trace& trace) {
        json_.begin_object().field("metric", figure_of(trace.about())).field("noise", trace.noise);
        json_.field("threshold", trace.limits.threshold).field("minChange", trace.limits.min_change);
        json_.field("verdict", trace.row != nullptr && trace.gated ? name_of(trace.row->verdict) : "");
        write_by_night("values", trace.points, [&](const TracePoint& point) { write_rounded(point.value, 6); });
        write_by_night("spreads", trace.points, [&](const TracePoint& point) { write_rounded(point.stddev, 3); });
        if (!trace.ratios.empty()) {
            write_by_night("paired", trace.ratios, [&](const TraceRatio& pair) {
                json_.begin_array();
                for (const std::optional<double> ratio : {std::optional(pair.ratio), pair.low, pair.high}) {
                    write_rounded(ratio, 5);
                }
                json_.end();
            });
        }
        json_.key("changes").begin_array();
        for (const TraceChange& change : trace.changes) {
            json_.begin_object().field("night", trace.points[change.point].night - first_);
            json_.field("before", change.before).field("after", change.after).field("verdict", name_of(change.verdict));
            json_.field("remark", change.of_the_machine ? "its reference moved with it, so no commit did that" : "")
                .end();
        }
        json_.end().end();
    }

    JsonWriter json_;
    const PageContext& context_;
    const BenchmarkPast& benchmark_;
    std::vector<const Track*> figures_;
    std::size_t first_ = 0, end_ = 0; // the nights of the machine that is being written
};

} // namespace

std::string benchmark_data(const PageContext& context, const BenchmarkPast& benchmark) {
    std::ostringstream out;
    BenchmarkDataWriter(out, context, benchmark).write();
    return boost::replace_all_copy(std::move(out).str(), "<", "\\u003c");
}

} // namespace pmubench
