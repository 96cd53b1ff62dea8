#pragma once

#include <compare>
#include <map>
#include <string>
#include <string_view>

namespace pmubench {

using Labels = std::map<std::string, std::string, std::less<>>;
// The value under a key, or "" when there is none.
const std::string& value_of(const Labels& labels, std::string_view key);

// The labels that mean something to pmubench itself.
namespace labels {
inline constexpr const char* variant = "variant";
inline constexpr const char* function = "function";
inline constexpr const char* module = "module";
inline constexpr const char* line = "line";       // of a function: "sort.c:12"
inline constexpr const char* startup = "startup"; // marks the runs of `ab --startup`
inline constexpr const char* machine = "machine"; // where a result holds several classes of machine
} // namespace labels
bool is_reserved_label(std::string_view name);
void check_label_name(std::string_view name); // throws for a reserved one

// What identifies a series, within a result and between results.
struct SeriesKey {
    std::string benchmark;
    Labels labels;

    bool is_function() const { return labels.contains(labels::function); }
    std::string title() const; // "sort size=1000"
    auto operator<=>(const SeriesKey&) const = default;
};

} // namespace pmubench
