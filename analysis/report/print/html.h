#pragma once

#include "analysis/base/embedded.h"
#include "analysis/report/document/chart.h"

#include <iosfwd>

namespace pmubench {

// The files of analysis/report/assets.
std::vector<EmbeddedFile> html_assets();

std::string_view css_class(Tone tone);
// Escaped text. What is too long loses its middle, and shows in full under the pointer.
std::string html_name(std::string_view text, std::size_t longest = 140);
// A place between 0 and 1 as a percentage. Charts are laid out in these, so they fit any screen without scaling text.
std::string svg_percent(double place);

// The page needs no script to show its charts. `number` tells a page's charts apart.
void print_html_chart(std::ostream& out, const Chart& chart, std::size_t number);
void print_html_curves(std::ostream& out, const CurveChart& chart, std::size_t number);

} // namespace pmubench
