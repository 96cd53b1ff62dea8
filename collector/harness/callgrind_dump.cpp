#include "collector/harness/callgrind_dump.h"

#include "analysis/base/text.h"

#include <algorithm>
#include <charconv>
#include <unordered_map>
#include <utility>

namespace pmubench {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
    const bool has_it = text.starts_with(prefix);
    text.remove_prefix(has_it ? prefix.size() : 0);
    return has_it;
}

class CallgrindReader {
  public:
    explicit CallgrindReader(const CallgrindDump::PlaceFinder& place_of) : place_of_(place_of) {}

    std::optional<CallgrindDump> read(TextInput& input) && {
        read_header(input);
        for (std::string_view line; is_sound_ && input.next_line(line);) {
            if (take_prefix(line, "totals:")) {
                const bool adds_up = cost_in(line) == dump_.total;
                return adds_up && is_sound_ && !input.line_lacks_end() ? std::optional(finish()) : std::nullopt;
            }
            read_line(line);
        }
        return std::nullopt;
    }

  private:
    struct Named {
        std::vector<std::uint64_t> functions; // itself, then its callers
        std::optional<CallgrindDump::Place> start;
        std::map<CallgrindDump::Place, SimulatedCost> costs;
    };

    // The command comes first, and may hold any lines.
    void read_header(TextInput& input) {
        bool past_command = false;
        for (std::string_view line; input.next_line(line);) {
            if (line.starts_with("part: ")) {
                dump_.header.clear();
            }
            dump_.header.append(line) += '\n';
            past_command = past_command || line.starts_with("desc: Timerange:");
            if (past_command && take_prefix(line, "events:")) {
                read_events(line);
            } else if (past_command && line.starts_with("summary:")) {
                break;
            }
        }
        is_sound_ = !metric_of_event_.empty();
    }

    void read_events(std::string_view names) {
        for (std::string_view name; !(name = take_word(names)).empty();) {
            const auto has_it = [&](const SimulatedMetric& metric) {
                return std::ranges::count(split(metric.terms, ' '), name) > 0;
            };
            metric_of_event_.push_back(std::ranges::find_if(simulated_metrics, has_it) - simulated_metrics.begin());
        }
    }

    void read_line(std::string_view line) {
        if (line.empty()) {
            return;
        }
        if (line[0] == '+' || line[0] == '-' || line[0] == '*' || (line[0] >= '0' && line[0] <= '9')) {
            read_cost(line);
        } else if (take_prefix(line, "fn=")) {
            context_ = &function_named(line);
        } else if (take_prefix(line, "cfn=")) {
            callee_ = &function_named(line);
        } else if (take_prefix(line, "ob=")) {
            module_ = &module_named(line);
        } else if (take_prefix(line, "cob=")) {
            callee_module_ = &module_named(line);
        } else if (take_prefix(line, "calls=")) {
            read_call(line);
        }
    }

    // The next line holds the cost of the call. Neither moves the position that later ones count from.
    void read_call(std::string_view line) {
        take_word(line);
        const std::string* module = callee_module_ != nullptr ? std::exchange(callee_module_, nullptr) : module_;
        is_sound_ = callee_ != nullptr && module != nullptr;
        if (is_sound_) {
            named_[callee_->functions.front()].start = place_of_(*module, position_in(take_word(line)));
        }
        after_call_ = true;
    }

    void read_cost(std::string_view line) {
        if (context_ == nullptr || module_ == nullptr) {
            is_sound_ = false;
            return;
        }
        const std::uint64_t address = position_in(take_word(line));
        const CallgrindDump::Place place = place_of_(*module_, address);
        if (context_->costs.empty()) { // a function that nothing calls starts about here
            std::optional<CallgrindDump::Place>& start = named_[context_->functions.front()].start;
            start = start.value_or(place);
        }
        if (!std::exchange(after_call_, false)) {
            const SimulatedCost cost = cost_in(line);
            context_->costs[place] += cost;
            dump_.total += cost;
            address_ = address;
        }
    }

    std::uint64_t whole_number_in(std::string_view word) {
        const int base = take_prefix(word, "0x") ? 16 : 10;
        std::uint64_t number = 0;
        const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number, base);
        is_sound_ = is_sound_ && error == std::errc() && end == word.data() + word.size();
        return number;
    }

    std::uint64_t position_in(std::string_view word) {
        return word == "*"              ? address_
               : take_prefix(word, "+") ? address_ + whole_number_in(word)
               : take_prefix(word, "-") ? address_ - whole_number_in(word)
                                        : whole_number_in(word);
    }

    // Zeros at the end are left out.
    SimulatedCost cost_in(std::string_view line) {
        SimulatedCost cost;
        for (const std::size_t metric : metric_of_event_) {
            const std::string_view word = take_word(line);
            if (word.empty()) {
                break;
            }
            if (metric < cost.size()) {
                cost[metric] += static_cast<double>(whole_number_in(word));
            }
        }
        return cost;
    }

    std::uint64_t take_id(std::string_view& text) {
        const std::size_t end = std::min(text.find(')'), text.size());
        std::string_view digits = text.substr(0, end);
        is_sound_ = is_sound_ && take_prefix(digits, "(") && end < text.size();
        text.remove_prefix(std::min(end + 1, text.size()));
        return whole_number_in(digits);
    }

    const std::string& module_named(std::string_view text) {
        std::string& path = modules_[take_id(text)];
        if (take_prefix(text, " ")) {
            path = text;
        }
        return path;
    }

    // "(7) name" defines a function, "(9) (7)'(3)" that function as called by another, and "(9)" names either again.
    Named& function_named(std::string_view text) {
        const std::uint64_t id = take_id(text);
        Named& named = named_[id];
        if (named.functions.empty() && take_prefix(text, " ") && text.find(")'(") != std::string_view::npos &&
            text.size() > 1 && text[0] == '(' && is_digits(text.substr(1, 1))) {
            for (const std::string_view part : split(text, '\'')) {
                std::string_view rest = part;
                named.functions.push_back(take_id(rest));
            }
        } else if (named.functions.empty()) {
            named.functions.push_back(id);
        }
        return named;
    }

    CallgrindDump finish() {
        for (auto& [id, named] : named_) {
            if (named.costs.empty()) {
                continue;
            }
            CallgrindDump::Context& context = dump_.contexts.emplace_back();
            context.costs = std::move(named.costs);
            for (auto function = named.functions.rbegin(); function != named.functions.rend(); ++function) {
                const auto found = named_.find(*function);
                const bool is_known = found != named_.end() && found->second.start;
                context.functions.push_back(is_known ? *found->second.start : place_of_("???", 0));
            }
        }
        return std::move(dump_);
    }

    const CallgrindDump::PlaceFinder& place_of_;
    CallgrindDump dump_;
    std::vector<std::size_t> metric_of_event_;
    std::unordered_map<std::uint64_t, Named> named_;
    std::unordered_map<std::uint64_t, std::string> modules_;
    Named* context_ = nullptr;
    Named* callee_ = nullptr;
    const std::string* module_ = nullptr;
    const std::string* callee_module_ = nullptr;
    std::uint64_t address_ = 0;
    bool after_call_ = false, is_sound_ = true;
};

} // namespace

std::optional<CallgrindDump> read_callgrind_dump(TextInput& input, const CallgrindDump::PlaceFinder& place_of) {
    return CallgrindReader(place_of).read(input);
}

} // namespace pmubench
