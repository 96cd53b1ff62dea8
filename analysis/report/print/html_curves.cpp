#include "analysis/base/text.h"
#include "analysis/report/document/markup.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/document/width.h"
#include "analysis/report/print/axis.h"
#include "analysis/report/print/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

namespace pmubench {
namespace {

// One drawing of a chart: as lines or bars, on linear or logarithmic axes.
class SvgCurves {
  public:
    SvgCurves(const CurveChart& chart, bool bars, bool logarithmic)
        : chart_(chart), bars_(bars), x_(x_values(chart), logarithmic && chart.positions.front().x > 0),
          y_(y_axis(chart, bars, logarithmic)) {}

    void print(std::ostream& out, std::string_view style) const {
        out << "<svg class=\"plot " << style << "\" aria-hidden=\"true\">" << y_scale() << x_scale();
        for (std::size_t i = 0; i < chart_.marks.size(); ++i) {
            out << fmt::format(
                R"(<g class="mark {0}"><line x1="{1}" x2="{1}" y2="100%"/><text x="{1}" y="-5">{2}</text></g>)",
                css_class(chart_.marks[i].tone), svg_percent(x_of(chart_.marks[i].position)), i + 1);
        }
        for (std::size_t curve = 0; curve < chart_.curves.size(); ++curve) {
            out << fmt::format("\n<g class=\"c{}\">", curve) << (bars_ ? "" : line(curve)) << points(curve) << "</g>";
        }
        out << "</svg>\n";
    }

  private:
    static Axis y_axis(const CurveChart& chart, bool bars, bool logarithmic) {
        std::vector<double> values = y_values(chart);
        if (chart.over_sizes && !logarithmic) {
            values.push_back(0);
        } else if (bars) {
            values.push_back(Axis(values, true).value_at(0) / 2); // so that the least still has a bar
        }
        return Axis(values, logarithmic).padded(0.05);
    }

    double slot() const { return 1 / static_cast<double>(chart_.positions.size()); }
    double x_of(std::size_t position) const {
        return bars_ ? (static_cast<double>(position) + 0.5) * slot()
                     : 0.02 + 0.96 * x_.place(chart_.positions[position].x);
    }
    double y_of(double value) const { return 1 - y_.place(value); }

    std::string y_scale() const {
        std::string shapes = R"(<line class="zero" x2="100%" y1="100%" y2="100%"/>)";
        for (const double tick : y_.ticks(chart_.unit)) {
            shapes += fmt::format(
                R"(<line class="grid" x2="100%" y1="{0}" y2="{0}"/><text class="y" x="-8" y="{0}">{1}</text>)",
                svg_percent(y_of(tick)), escape_markup(tick_label(tick, chart_.unit)));
        }
        return shapes;
    }

    // From the right, each label that keeps its distance from the one before.
    std::string x_scale() const {
        std::string shapes;
        const double distance = chart_.over_sizes ? 0.18 : 0.31;
        double last = 2;
        for (std::size_t position = chart_.positions.size(); position-- > 0;) {
            if (last - x_of(position) >= distance) {
                last = x_of(position);
                shapes += fmt::format(
                    R"(<line class="grid" x1="{0}" x2="{0}" y2="100%"/><text class="x" x="{0}" y="100%" dy="17">{1}</text>)",
                    svg_percent(last), escape_markup(chart_.positions[position].label));
            }
        }
        return shapes + fmt::format(R"(<text class="x" x="50%" y="100%" dy="35">{}</text>)",
                                    escape_markup(elide(printable(chart_.x_title), 30)));
    }

    std::string line(std::size_t curve) const {
        std::string path;
        char command = 'M';
        const auto& values = chart_.curves[curve].values;
        for (std::size_t position = 0; position < values.size(); ++position) {
            const std::optional<double>& value = values[position];
            const bool drawn = value && y_.holds(*value);
            if (drawn) {
                path += fmt::format("{}{:.1f} {:.1f}", command, 1000 * x_of(position), 1000 * y_of(*value));
            }
            command = drawn ? 'L' : 'M';
        }
        return R"(<svg viewBox="0 0 1000 1000" preserveAspectRatio="none"><path d=")" + path + "\"/></svg>";
    }

    std::string point(std::size_t curve, std::size_t position, double value) const {
        const auto& where = chart_.positions[position];
        const std::string name = elide(printable(chart_.curves[curve].label), 80);
        const std::string tip = "<title>" +
                                escape_markup(trim(fmt::format("{} {}: {} {}", name, where.label,
                                                               format_quantity(value, chart_.unit), where.commit))) +
                                "</title>";
        const std::string y = svg_percent(y_of(value));
        if (bars_) {
            const double width = 0.8 * slot() / static_cast<double>(chart_.curves.size());
            const double left = x_of(position) - 0.4 * slot() + static_cast<double>(curve) * width;
            return fmt::format(
                R"(<rect x="{}" width="{}" y="{}" height="{}">{}</rect><use href="#shape{}" x="{}" y="{}"/>)",
                svg_percent(left), svg_percent(width * 0.9), y, svg_percent(1 - y_of(value)), tip, curve,
                svg_percent(left + width * 0.45), y);
        }
        return fmt::format(R"(<use href="#{}" x="{}" y="{}">{}</use>)",
                           chart_.over_sizes ? fmt::format("shape{}", curve) : "dot", svg_percent(x_of(position)), y,
                           tip);
    }

    std::string points(std::size_t curve) const {
        std::string shapes;
        const auto& values = chart_.curves[curve].values;
        const bool crowded = values.size() > 200 && !bars_;
        for (std::size_t position = 0; position < values.size() && !crowded; ++position) {
            if (const std::optional<double>& value = values[position]; value && y_.holds(*value)) {
                shapes += point(curve, position, *value);
            }
        }
        return shapes;
    }

    const CurveChart& chart_;
    bool bars_;
    Axis x_, y_;
};

// All four drawings are in the page, and radio buttons choose among them through the style sheet.
void print_switchable_curves(std::ostream& out, const CurveChart& chart, std::size_t number) {
    const auto print_choice = [&](std::string_view group, std::string_view choice, bool chosen) {
        out << fmt::format(
            R"(<input type="radio" class="{1}" name="{0}{2}" id="{1}{2}"{3}><label for="{1}{2}">{1}</label>)", group,
            choice, number, chosen ? " checked" : "");
    };
    const bool logarithmic = suits_logarithms(x_values(chart));
    print_choice("style", "lines", true);
    print_choice("style", "bars", false);
    print_choice("axes", "linear", !logarithmic);
    print_choice("axes", "log", logarithmic);
    SvgCurves(chart, false, false).print(out, "choice lines linear");
    SvgCurves(chart, false, true).print(out, "choice lines log");
    SvgCurves(chart, true, false).print(out, "choice bars linear");
    SvgCurves(chart, true, true).print(out, "choice bars log");
}

} // namespace

void print_html_curves(std::ostream& out, const CurveChart& chart, std::size_t number) {
    if (chart.over_sizes) {
        print_switchable_curves(out, chart, number);
    } else {
        SvgCurves(chart, false, false).print(out, "history");
    }
    out << "<p class=\"legend\">";
    for (std::size_t curve = 0; chart.curves.size() > 1 && curve < chart.curves.size(); ++curve) {
        out << fmt::format(R"(<span><svg class="c{0}"><use href="#shape{0}" x="50%" y="50%"/></svg>{1}</span>)", curve,
                           html_name(chart.curves[curve].label, ShortNames::of_labels(chart.curves, widest_html_name)));
    }
    for (std::size_t i = 0; i < chart.marks.size(); ++i) {
        out << fmt::format(R"(<span><b class="{}">{}</b>{}</span>)", css_class(chart.marks[i].tone), i + 1,
                           html_name(chart.marks[i].label));
    }
    out << "</p>\n";
}

} // namespace pmubench
