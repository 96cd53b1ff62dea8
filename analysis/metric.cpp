#include "analysis/metric.h"

#include "analysis/enum_names.h"
#include "analysis/ratios.h"

#include <algorithm>

namespace pmubench {
namespace {

constexpr std::array<std::string_view, 3> better_names{"lower", "higher", "neither"};

// The usual name comes first.
constexpr std::array<std::pair<std::string_view, std::string_view>, 5> event_synonyms{{
    {"cycles", "cpu-cycles"},
    {"branches", "branch-instructions"},
    {"page-faults", "faults"},
    {"context-switches", "cs"},
    {"cpu-migrations", "migrations"},
}};

// Also takes a named event out of a core PMU's slashes.
ModifiedName split_event_name(std::string_view metric) {
    ModifiedName whole = split_modifiers(metric);
    const auto open = whole.base.find('/');
    if (!whole.base.ends_with('/') || open + 1 == whole.base.size()) {
        return whole;
    }
    const std::string_view pmu = whole.base.substr(0, open);
    const std::string_view event = whole.base.substr(open + 1, whole.base.size() - open - 2);
    const bool core_pmu = pmu == "cpu" || pmu.starts_with("cpu_") || pmu.starts_with("armv");
    if (!core_pmu || event.find('=') != std::string_view::npos) {
        return whole;
    }
    ModifiedName inner = split_modifiers(event);
    inner.modifiers += whole.modifiers;
    return inner;
}

// Narrowed to user space, `cycles:p` is `cycles:pu`.
bool is_narrowed_form(std::string_view typed, std::string_view metric) {
    if (!metric.ends_with('u') || metric.substr(0, metric.size() - 1) != typed) {
        return false;
    }
    const std::string modifiers = modifiers_of(typed);
    return !modifiers.empty() && modifiers.find_first_of("ukh") == std::string::npos;
}

} // namespace

std::string_view name_of(Better better) {
    return better_names.at(static_cast<std::size_t>(better));
}

std::optional<Better> parse_better(std::string_view name) {
    return enum_named<Better>(better_names, name);
}

MetricInfo describe_metric(std::string_view name) {
    const std::string_view plain = plain_name(name);
    if (plain == metrics::wall_time || plain == metrics::cpu_time || plain == "task-clock") {
        return {.unit = units::seconds, .gated = true};
    }
    if (plain == metrics::user_time || plain == metrics::system_time || plain == metrics::compile_time ||
        plain == "cpu-clock") {
        return {.unit = units::seconds};
    }
    if (plain == metrics::exec_status || plain == metrics::compile_status) {
        return {.unit = units::state, .gated = true};
    }
    if (plain == metrics::max_rss || plain == metrics::size) {
        return {.unit = units::bytes, .exact = plain == metrics::size};
    }
    if (const StandardRatio* ratio = find_standard_ratio(plain)) {
        return {.unit = units::ratio, .better = ratio->better, .share = ratio->share};
    }
    return {.gated = plain == "instructions"};
}

ModifiedName split_modifiers(std::string_view name) {
    ModifiedName split{name, ""};
    for (;;) {
        const std::size_t mark = split.base.find_last_not_of(modifier_letters);
        if (mark == std::string_view::npos || mark == 0 || (split.base[mark] != ':' && split.base[mark] != '/')) {
            return split;
        }
        const std::string_view letters = split.base.substr(mark + 1);
        if (letters.empty() || split.base.find('/') == mark) { // a single slash is as in `items/h`
            return split;
        }
        split.modifiers.insert(0, letters);
        split.base = split.base.substr(0, split.base[mark] == ':' ? mark : mark + 1);
    }
}

std::string_view plain_name(std::string_view metric) {
    return split_event_name(metric).base;
}

std::string modifiers_of(std::string_view metric) {
    std::string modifiers = split_event_name(metric).modifiers;
    std::sort(modifiers.begin(), modifiers.end());
    return modifiers;
}

std::string_view event_synonym(std::string_view name) {
    for (const auto& pair : event_synonyms) {
        if (name == pair.first || name == pair.second) {
            return name == pair.first ? pair.second : pair.first;
        }
    }
    return {};
}

std::string_view usual_name(std::string_view metric) {
    const std::string_view plain = plain_name(metric);
    const auto* rare = std::find_if(event_synonyms.begin(), event_synonyms.end(),
                                    [&](const auto& pair) { return pair.second == plain; });
    return rare == event_synonyms.end() ? plain : rare->first;
}

bool names_metric(std::string_view wanted, std::string_view metric) {
    if (wanted == metric || wanted == split_modifiers(metric).base || is_narrowed_form(wanted, metric)) {
        return true;
    }
    const std::string_view plain = plain_name(metric);
    return !wanted.empty() && (wanted == plain || wanted == event_synonym(plain));
}

} // namespace pmubench
