#pragma once

#include <string>
#include <string_view>
#include <vector>

// How perf spells events, and lists of them.
namespace pmubench {

// The letters that perf takes after an event, as in `cycles:uk`.
inline constexpr std::string_view modifier_letters = "ukhIGHpPSDWeb";

struct ModifiedName {
    std::string_view base;
    std::string modifiers;
};
// "cycles:u:p" gives "cycles" and "up"; "cpu/event=1/k" gives "cpu/event=1/" and "k".
ModifiedName split_modifiers(std::string_view name);

// The event without its PMU and modifiers: "cpu_core/cycles:u/" and "cycles:u" give "cycles".
std::string_view plain_name(std::string_view metric);

// Those modifiers, sorted: "u" for both "cycles:u" and "cpu_core/cycles/u".
std::string modifiers_of(std::string_view metric);

// The other name that perf has for an event, such as `cpu-cycles` for `cycles`; empty when there is none.
std::string_view event_synonym(std::string_view name);
// The plain name, and of two synonyms the usual one: "cycles" for "cpu-cycles:u".
std::string_view usual_name(std::string_view metric);

// Whether a name that the user gave in a gate, threshold, formula or selection means this metric.
bool names_metric(std::string_view wanted, std::string_view metric);

// Splits at commas outside brackets and `pmu/term,term/`, trims the items and drops empty ones.
std::vector<std::string> split_list(std::string_view text);

} // namespace pmubench
