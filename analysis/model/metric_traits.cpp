#include "analysis/model/metric_traits.h"

#include "analysis/base/text.h"
#include "analysis/base/text_input.h"
#include "analysis/model/ratios.h"
#include "analysis/model/units.h"

#include <algorithm>
#include <array>

namespace pmubench {
namespace {

const MetricInfo* find_known_metric(std::string_view metric) {
    static const MetricTable known = [] {
        MetricTable table;
        const auto add = [&](std::string_view names, const MetricInfo& info) {
            for (const std::string_view name : split(names, ' ')) {
                table.emplace(name, info);
            }
        };
        add("wall-time cpu-time task-clock fastest-round",
            {.unit = units::seconds, .gated = true, .drifts = true, .never_zero = true});
        add("cpu-clock", {.unit = units::seconds, .drifts = true, .never_zero = true});
        add("user-time system-time compile-time", {.unit = units::seconds, .drifts = true});
        add("exec-status compile-status", {.unit = units::state, .gated = true});
        add("max-rss", {.unit = units::bytes, .never_zero = true, .smallest_change = 512 * 1024});
        add("size", {.unit = units::bytes, .exact = true});
        add("instructions", {.gated = true, .never_zero = true});
        add("sim-instructions branches", {.never_zero = true});
        add("cycles ref-cycles", {.drifts = true, .never_zero = true});
        add("bus-cycles stalled-cycles-frontend stalled-cycles-backend slots", {.drifts = true});
        add("page-faults minor-faults major-faults context-switches", {.smallest_change = 20});
        add("branch-misses cache-references cache-misses cpu-migrations alignment-faults emulation-faults "
            "allocs/op",
            {});
        for (const char* cache : {"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"}) {
            for (const char* access :
                 {"-loads", "-load-misses", "-stores", "-store-misses", "-prefetches", "-prefetch-misses"}) {
                table.emplace(std::string(cache) + access, MetricInfo{});
            }
        }
        return table;
    }();
    const auto found = known.find(usual_name(metric));
    return found == known.end() ? nullptr : &found->second;
}

bool spelling_has(std::string_view text, std::initializer_list<std::string_view> parts) {
    const std::string lower = lower_case(text);
    return std::ranges::any_of(parts, [&](std::string_view part) { return lower.find(part) != std::string::npos; });
}

// In lower case, and with "per" for a slash: "Items/s", "itemsPerSec" and "items_per_second" all have three.
std::vector<std::string> words_of_spelling(std::string_view text) {
    std::string spaced;
    for (std::size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        const bool is_hump = i > 1 && c >= 'A' && c <= 'Z' && text[i - 1] >= 'a' && text[i - 2] >= 'a';
        spaced += is_hump ? " " : "";
        spaced += c == '/' ? " per " : std::string(1, std::string_view("-_.:()[]").find(c) == text.npos ? c : ' ');
    }
    std::vector<std::string> words;
    for (std::string_view rest = spaced, word; !(word = take_word(rest)).empty();) {
        words.push_back(lower_case(word));
    }
    return words;
}

bool has_any_word(std::string_view text, std::initializer_list<std::string_view> wanted) {
    const std::vector<std::string> words = words_of_spelling(text);
    return std::ranges::find_first_of(words, wanted) != words.end();
}

enum class Dimension : std::uint8_t { unknown, time, size, rate };

// Of a unit, or of a name that ends in one: `p99-ns` and `ms/frame` are times, `B/op` is a size.
Dimension dimension_of(std::string_view spelling) {
    const std::vector<std::string> words = words_of_spelling(spelling);
    const auto per = std::ranges::find(words, "per");
    const std::string last = per == words.begin() ? "" : *(per - 1);
    const std::string counted = unit_scale(last).unit;
    // Where a name cannot hold a slash: `ops_sec`, `MB_s`.
    if (per == words.end() && words.size() > 1 && (last == "s" || last == "sec")) {
        const std::string& amount = words[words.size() - 2];
        if (unit_scale(amount).unit == units::bytes ||
            has_any_word(amount, {"ops", "req", "reqs", "requests", "items", "rows", "msgs"})) {
            return Dimension::rate;
        }
    }
    if (counted == units::seconds && last != "min" && last != "h") { // `depth-min` is no time
        return Dimension::time;
    }
    const auto is_per_time = [](const std::string& word, const std::string& next) {
        return word == "per" && (unit_scale(next).unit == units::seconds || has_any_word(next, {"mins", "hr", "day"}));
    };
    if (std::ranges::adjacent_find(words, is_per_time) != words.end() ||
        has_any_word(last, {"hz",   "khz",  "mhz", "ghz",   "fps",    "qps",    "rps",    "tps",        "pps",
                            "iops", "mips", "bps", "kbps",  "mbps",   "gbps",   "kibps",  "mibps",      "gibps",
                            "kpps", "mpps", "rpm", "flops", "mflops", "gflops", "tflops", "throughput", "bandwidth"})) {
        return Dimension::rate;
    }
    return counted == units::bytes ? Dimension::size : Dimension::unknown;
}

// The name counts where the unit says nothing, and as a rate also where the unit is what it counts per second.
Dimension dimension_of(std::string_view name, std::string_view unit) {
    const Dimension stated = dimension_of(unit);
    if (stated == Dimension::time || stated == Dimension::rate || unit == units::state) {
        return stated;
    }
    const Dimension named = name.size() > 1 ? dimension_of(plain_name(name)) : Dimension::unknown;
    return stated == Dimension::unknown || named == Dimension::rate ? named : stated;
}

bool names_difference(std::string_view name) {
    return has_any_word(name, {"delta", "diff", "difference", "change", "growth", "net", "gain", "saved", "offset",
                               "skew", "drift", "slack", "margin", "error", "overhead", "balance"});
}

// Such a time may well be none at all.
bool names_part_of_time(std::string_view name) {
    return names_difference(name) || spelling_has(name, {"user", "sys", "gc", "pause", "wait", "idle", "spin", "stall",
                                                         "lock", "steal", "sleep", "off-cpu", "jitter", "delay"});
}

// The kernel alone may have done nothing, and so may an efficiency core that the task only passed through.
bool counts_only_part(std::string_view event) {
    const std::string modifiers = modifiers_of(event);
    return event.starts_with("cpu_atom") || event.starts_with("cpu_lowpower") ||
           (modifiers.find_first_of("khG") != std::string::npos && modifiers.find('u') == std::string::npos);
}

bool is_vendors_basic_count(std::string_view event) {
    constexpr std::array names{"inst_retired", "inst_retired.any", "inst_retired.any_p",
                               "ex_ret_instr", "cpu_cycles",       "cpu_clk_unhalted.thread"};
    return std::ranges::count(names, lower_case(plain_name(event))) > 0;
}

bool looks_clocked(std::string_view text) {
    return spelling_has(text, {"cycle", "clk", "clock", "time", "second", "slots", "sample", "stall", "hz"});
}

} // namespace

MetricInfo describe_metric(std::string_view name) {
    return describe_metric(name, {});
}

MetricInfo describe_metric(std::string_view name, std::string_view unit) {
    MetricInfo info;
    if (const MetricInfo* known = find_known_metric(name)) {
        info = *known;
        info.never_zero = info.never_zero && !counts_only_part(name);
    } else if (const StandardRatio* ratio = find_standard_ratio(plain_name(name))) {
        info = {.unit = units::ratio, .better = ratio->better, .share = ratio->share};
        info.drifts = looks_clocked(ratio->formula);
    } else {
        info.drifts = looks_clocked(plain_name(name)); // vendors have thousands of events, and no list of these
        info.never_zero = (unit == units::seconds && !names_part_of_time(name)) ||
                          (is_vendors_basic_count(name) && !counts_only_part(name));
    }
    if (!unit.empty() && unit != info.unit) {
        info.unit = unit;
        info.smallest_change = 0;
    }
    const Dimension dimension = dimension_of(name, info.unit);
    info.drifts = info.drifts || dimension == Dimension::time || dimension == Dimension::rate || looks_clocked(unit);
    return info;
}

MetricInfo describe_figure(std::string_view name, std::string_view unit) {
    MetricInfo info = describe_metric(name, unit);
    const Dimension dimension = dimension_of(name, info.unit);
    const bool is_cost = spelling_has(name, {"miss", "fault", "error", "fail", "drop", "alloc", "cycle", "stall"});
    if (dimension == Dimension::rate) {
        info.better = Better::higher;
        info.direction_assumed = is_cost;
    } else if (dimension == Dimension::unknown && info.unit != units::state) {
        info.direction_assumed =
            !is_cost && find_known_metric(name) == nullptr && find_standard_ratio(plain_name(name)) == nullptr;
    }
    return info;
}

bool can_be_negative(std::string_view name, const MetricInfo& info) {
    if (find_known_metric(name) != nullptr || find_standard_ratio(plain_name(name)) != nullptr) {
        return false;
    }
    const bool is_amount = dimension_of(name, info.unit) != Dimension::unknown || info.drifts || info.never_zero ||
                           spelling_has(name, {"miss", "fault", "alloc", "retired", "instructions"});
    return !is_amount || info.better == Better::neither || names_difference(name);
}

} // namespace pmubench
