#include "analysis/base/text.h"
#include "analysis/report/document/markup.h"
#include "analysis/report/document/numbers.h"
#include "analysis/report/document/width.h"
#include "analysis/report/print/html.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <numeric>
#include <ostream>

// A flame graph is written twice: its wide boxes as elements, which need no script, and all boxes in a short code from
// which flame.js draws whatever is zoomed to.
namespace pmubench {
namespace {

constexpr std::size_t flame_code_of_page = 1'800'000; // bytes
constexpr std::size_t flame_elements_of_page = 1200;
constexpr std::size_t flame_rows = 48;
constexpr std::size_t widest_flame_name = 200;
constexpr double narrowest_flame_element = 0.004;

using FlameBox = FlameChart::Box;

double flame_width(const FlameBox& box) {
    return box.value + box.baseline;
}

std::string base_36(std::uint64_t number) {
    std::array<char, 16> digits{};
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, 36).ptr};
}

class FlamePrinter {
  public:
    explicit FlamePrinter(const FlameChart& chart) : chart_(chart), by_width_(chart.boxes.size()) {
        for (const FlameBox& box : chart.boxes) {
            depths_.push_back(depths_.empty() ? 0 : depths_[box.parent] + 1);
        }
        for (const std::string& name : chart.names) {
            names_.push_back(
                escape_markup(name.size() > widest_flame_name ? elide(printable(name), widest_flame_name) : name));
        }
        // No box comes before its caller, so any number of the first make a tree.
        std::iota(by_width_.begin(), by_width_.end(), 0);
        std::ranges::stable_sort(
            by_width_, {}, [&](std::size_t box) { return std::pair(-flame_width(chart.boxes[box]), depths_[box]); });
        double least = HUGE_VAL;
        for (const FlameBox& box : chart.boxes) {
            least = flame_width(box) > 0 ? std::min(least, flame_width(box)) : least;
        }
        // Counts stay whole; other figures keep the four digits that are shown of all but the smallest.
        const bool whole = std::ranges::all_of(chart.boxes, [](const FlameBox& box) {
            return box.value == std::round(box.value) && box.baseline == std::round(box.baseline);
        });
        step_ = std::max({whole ? 1 : least / 1000, flame_width(chart.boxes.front()) / 1e12, 1e-300});
    }

    void print(std::ostream& out) const {
        std::size_t kept = by_width_.size();
        std::string code = code_of(kept);
        const std::size_t room = flame_code_of_page / chart_.graphs_of_page;
        while (code.size() > room && kept > 1) {
            const double fits = static_cast<double>(room) / static_cast<double>(code.size());
            kept = std::max<std::size_t>(static_cast<std::size_t>(static_cast<double>(kept) * 0.95 * fits), 1);
            code = code_of(kept);
        }
        print_elements(out, code);
        out << "<p class=\"legend\">";
        if (chart_.differential) {
            out << R"(<span><i class="bad"></i>▲ worse</span><span><i class="good"></i>▼ better</span>)"
                << R"(<span><i></i>within the noise</span><span>Widths are both sides together.</span>)";
        }
        out << "<span>Callers are above what they call.</span>";
        if (kept < by_width_.size()) {
            out << "<span>The " << format_count(by_width_.size() - kept) << " narrowest boxes are left out.</span>";
        }
        out << "</p>\n";
    }

  private:
    std::vector<bool> widest(std::size_t count) const {
        std::vector<bool> kept(by_width_.size());
        std::for_each_n(by_width_.begin(), std::min(count, by_width_.size()),
                        [&](std::size_t box) { kept[box] = true; });
        return kept;
    }

    // Attributes with the names, a line each, and the boxes in depth-first order. A box is, in base 36:
    //   NAME [=VALUE[/BASELINE]] [+ or - or ~] [^LEVELS]
    // with the costs that end in it, its tone, and how many levels the next box is above its first callee's.
    std::string code_of(std::size_t count) const {
        const std::vector<bool> kept = widest(count);
        std::vector<std::size_t> order;
        std::vector<FlameBox> own = chart_.boxes;
        for (std::size_t box = 0; box < kept.size(); ++box) {
            if (kept[box]) {
                order.push_back(box);
                own[own[box].parent].value -= box > 0 ? chart_.boxes[box].value : 0;
                own[own[box].parent].baseline -= box > 0 ? chart_.boxes[box].baseline : 0;
            }
        }
        const auto steps = [&](double cost) {
            return static_cast<std::uint64_t>(std::max(std::round(cost / step_), 0.0));
        };
        std::string names, boxes;
        std::vector<std::size_t> numbers(names_.size(), SIZE_MAX);
        std::size_t named = 0;
        for (std::size_t at = 0; at < order.size(); ++at) {
            const FlameBox& box = own[order[at]];
            if (numbers[box.name] == SIZE_MAX) {
                numbers[box.name] = named++;
                names += names_[box.name] + '\n';
            }
            boxes += base_36(numbers[box.name]);
            boxes += steps(box.value) + steps(box.baseline) > 0 ? '=' + base_36(steps(box.value)) : "";
            boxes += steps(box.baseline) > 0 ? '/' + base_36(steps(box.baseline)) : "";
            boxes += box.tone == Tone::bad ? "+" : box.tone == Tone::good ? "-" : box.tone == Tone::warning ? "~" : "";
            const std::size_t levels = at + 1 < order.size() ? depths_[order[at]] + 1 - depths_[order[at + 1]] : 0;
            boxes += (levels > 0 ? '^' + base_36(levels) : "") + ' ';
        }
        return fmt::format(R"(data-unit="{}" data-step="{}" data-names="{}" data-boxes="{}")",
                           escape_markup(chart_.unit), step_, names, boxes);
    }

    std::string figures_of(const FlameBox& box) const {
        if (chart_.differential) {
            return fmt::format("{} to {}", format_quantity(box.baseline, chart_.unit),
                               format_quantity(box.value, chart_.unit));
        }
        return fmt::format("{}, {}", format_quantity(box.value, chart_.unit),
                           format_percent(box.value / chart_.boxes.front().value));
    }

    static std::string hue_class(std::string_view name) {
        return fmt::format("h{}", std::accumulate(name.begin(), name.end(), 0U, [](unsigned sum, char letter) {
                                      return sum + (letter > 0 && letter < 127 ? static_cast<unsigned>(letter) : 0);
                                  }) % 5);
    }

    void print_elements(std::ostream& out, const std::string& code) const {
        const std::vector<bool> kept = widest(flame_elements_of_page / chart_.graphs_of_page);
        const double total = flame_width(chart_.boxes.front());
        std::vector<double> next_start(kept.size());
        std::string elements;
        std::size_t rows = 0;
        for (std::size_t index = 0; index < kept.size(); ++index) {
            const FlameBox& box = chart_.boxes[index];
            const double width = flame_width(box) / total;
            const double start = next_start[index] = next_start[box.parent];
            next_start[box.parent] += index > 0 ? width : 0;
            if (!kept[index] || width < narrowest_flame_element || depths_[index] >= flame_rows) {
                continue;
            }
            const std::string plain = elide(printable(chart_.names[box.name]), 100);
            const std::string name = escape_markup(plain);
            elements += fmt::format("<div class=\"{}\" style=\"left:{};width:{};--row:{}\" title=\"{}: {}\">{}</div>\n",
                                    chart_.differential ? std::string(css_class(box.tone)) : hue_class(plain),
                                    svg_percent(start), svg_percent(width), depths_[index], name,
                                    escape_markup(figures_of(box)), width < 0.02 ? "" : name);
            rows = std::max(rows, depths_[index] + 1);
        }
        out << fmt::format("<div class=\"flames{}\" style=\"--rows:{}\" ", chart_.differential ? " differential" : "",
                           rows)
            << code << ">\n"
            << elements << "</div>\n";
    }

    const FlameChart& chart_;
    std::vector<std::size_t> by_width_, depths_;
    std::vector<std::string> names_; // escaped
    double step_ = 1;                // costs are written as multiples of this
};

} // namespace

void print_html_flame(std::ostream& out, const FlameChart& chart) {
    FlamePrinter(chart).print(out);
}

} // namespace pmubench
