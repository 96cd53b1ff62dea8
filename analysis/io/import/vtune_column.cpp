#include "analysis/io/import/vtune_column.h"

#include "analysis/base/text.h"
#include "analysis/io/import/builder.h"
#include "analysis/io/import/csv_table.h"

#include <algorithm>
#include <cctype>
#include <cmath>

namespace pmubench {
namespace {

bool remove_title_ending(std::string& key, std::string_view ending) {
    if (!key.ends_with(ending)) {
        return false;
    }
    key.resize(key.size() - ending.size());
    key.resize(key.find_last_not_of('_') + 1);
    return true;
}

// VTune's own spelling of the usual parts of a title, so that a file whose header changed case has the same metrics.
std::string usual_vtune_title(std::string_view title) {
    static const std::vector<std::string_view> usual =
        split("CPU Time:Effective Time:Spin Time:Overhead Time:Wait Time:Self:Total:Idle:Poor:Ok:Ideal:Over:Clockticks:"
              "Instructions Retired:CPI Rate:CPU Frequency Ratio:Average CPU Frequency:Retiring:Front-End Bound:"
              "Back-End Bound:Bad Speculation:Memory Bound:Core Bound:Hardware Event Count:Hardware Event Sample Count",
              ':');
    std::vector<std::string> parts;
    for (const std::string_view part : split(title, ':')) {
        const auto known = std::find_if(usual.begin(), usual.end(),
                                        [&](std::string_view name) { return title_key(name) == title_key(part); });
        std::string name(known != usual.end() ? *known : part);
        if (known == usual.end() && parts.size() == 1 && parts[0].starts_with("Hardware Event") &&
            name == lower_case(name)) {
            std::transform(name.begin(), name.end(), name.begin(),
                           [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
        }
        parts.push_back(std::move(name));
    }
    return join(parts, ":");
}

} // namespace

VtuneColumn::VtuneColumn(std::string_view title) : title_(usual_vtune_title(title)), subject_(title_key(title_)) {
    percent_ = remove_title_ending(subject_, "(%)");
    inclusive_ = remove_title_ending(subject_, ":total") || remove_title_ending(subject_, ":_total");
    if (!remove_title_ending(subject_, ":self")) {
        remove_title_ending(subject_, ":_self");
    }
    kind_ = kind_of_subject();
}

VtuneColumn::Kind VtuneColumn::kind_of_subject() const {
    static const std::set<std::string, std::less<>> texts = {"",
                                                             "module",
                                                             "module_path",
                                                             "function",
                                                             "function_(full)",
                                                             "source_file",
                                                             "source_file_path",
                                                             "source_line",
                                                             "start_address",
                                                             "address",
                                                             "process",
                                                             "thread",
                                                             "pid",
                                                             "tid"};
    const auto mentions = [&](std::initializer_list<std::string_view> words) {
        return std::any_of(words.begin(), words.end(),
                           [&](std::string_view word) { return subject_.find(word) != std::string::npos; });
    };
    if (texts.contains(subject_)) {
        return Kind::text;
    }
    if (subject_.starts_with("hardware_event") || subject_.starts_with("%_of")) {
        return subject_.starts_with("hardware_event_type") ? Kind::text : Kind::count;
    }
    if (percent_ || mentions({"_rate", "_ratio", "average", "frequency", "bound", "retiring", "speculation"})) {
        return Kind::rate;
    }
    if (mentions({"count", "clockticks", "instructions_retired"})) {
        return Kind::count;
    }
    return mentions({"_time"}) ? Kind::time : Kind::unknown;
}

bool VtuneColumn::is_instructions() const {
    return subject_ == "instructions_retired" || subject_ == "hardware_event_count:inst_retired.any";
}

bool VtuneColumn::is_summed() const {
    return kind_ == Kind::time || kind_ == Kind::count || (kind_ == Kind::unknown && whole_numbers_);
}

void VtuneColumn::notice_first_cell(std::string_view cell) {
    if (!filled_ && !cell.empty()) {
        filled_ = true;
        kind_ = kind_ == Kind::unknown && !parse_written_number(cell) ? Kind::text : kind_;
    }
}

std::optional<double> VtuneColumn::convert(double value, std::string_view suffix, bool is_root) {
    if (value < 0 && kind_ != Kind::unknown) {
        return std::nullopt;
    }
    // The root tells percentages from the absolute values that `-show-as values` gives.
    if (is_root && inclusive_ && suffix.empty() && (value == 100 || value == 0)) {
        percent_ = true;
    }
    whole_numbers_ = whole_numbers_ && (inclusive_ || (suffix.empty() && value == std::floor(value)));
    if (suffix.empty()) {
        return percent_ ? value / 100 : value;
    }
    const UnitScale scale = suffix == "MHz"   ? UnitScale{"GHz", 1, 1e3}
                            : suffix == "KHz" ? UnitScale{"GHz", 1, 1e6}
                                              : unit_scale(suffix);
    const bool fits =
        scale.unit == units::ratio || scale.unit == units::seconds ||
        (kind_ != Kind::time && kind_ != Kind::count && (scale.unit == "GHz" || scale.unit == units::bytes));
    if (!fits || (!unit_.empty() && unit_ != scale.unit)) {
        return std::nullopt;
    }
    unit_ = scale.unit;
    return scale.apply(value);
}

MetricInfo VtuneColumn::info() const {
    MetricInfo info;
    if (!unit_.empty()) {
        info.unit = unit_;
    } else if (subject_ == "average_cpu_frequency" && !percent_) {
        info.unit = "Hz";
    } else if (percent_ || !is_summed()) {
        info.unit = units::ratio;
    } else if (kind_ == Kind::time) {
        info.unit = units::seconds;
    }
    info = describe_figure(title_, info.unit);
    info.direction_assumed = info.direction_assumed && kind_ == Kind::unknown;
    info.never_zero = false; // these are samples
    // One function's share of the whole rises when others get faster.
    const bool is_share = info.unit == units::ratio && (inclusive_ || is_summed());
    if (is_share || subject_.find("frequency") != std::string::npos) {
        info.better = Better::neither;
    } else if (subject_.ends_with("retiring")) {
        info.better = Better::higher;
    }
    info.gated = is_cpu_time() && info.unit == units::seconds;
    return info;
}

} // namespace pmubench
