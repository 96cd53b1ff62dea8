#include "events/selection.h"

#include "analysis/base/text.h"
#include "analysis/derive/derive.h"
#include "analysis/derive/formula.h"
#include "analysis/model/event_name.h"
#include "analysis/model/ratios.h"
#include "events/dictionary.h"
#include "events/grouping.h"
#include "events/modifiers.h"
#include "events/topdown_selection.h"
#include "events/topdown_tree.h"

#include <algorithm>
#include <fmt/core.h>
#include <set>

namespace pmubench {
namespace {

constexpr std::size_t selected_event_limit = 1000;

bool is_one_word(std::string_view name) {
    return name.find_first_of(" \t()") == std::string_view::npos;
}

class EventSelector {
  public:
    EventSelector(const EventRequest& request, EventDictionary& dictionary)
        : request_(request), dictionary_(dictionary) {
        others_.insert({metrics::wall_time, metrics::cpu_time, metrics::user_time, metrics::system_time,
                        metrics::max_rss, metrics::compile_time});
        others_.insert(request.other_metrics.begin(), request.other_metrics.end());
        for (const Definition& definition : request.definitions) {
            users_[definition.name] = definition;
        }
    }

    EventSelection select() {
        for (const std::string& list : request_.events) {
            add_event_list(list);
        }
        for (const std::string& name : request_.table_metrics) {
            add_from_tables(name);
        }
        if (request_.events.empty() && request_.metrics.empty() && request_.table_metrics.empty() &&
            !request_.none_by_default) {
            add_preset("default", default_preset());
        }
        for (const std::string& list : request_.metrics) {
            for (const std::string& name : split_list(list)) {
                add_preset_or_metric(name);
            }
        }
        for (const Definition& definition : request_.definitions) {
            add_metric(users_.at(definition.name));
        }
        add_inputs();
        lead_perf_metrics_with_slots();
        define_and_group_metrics();
        return std::move(selection_);
    }

  private:
    void add_event_list(const std::string& list) {
        const std::vector<std::string> items = split_list(list);
        if (items.empty()) {
            throw Error("the list of events is empty");
        }
        for (const std::string& item : items) {
            if (item.find_first_of("{}") == std::string::npos) {
                add_users_events(item);
            } else {
                add_braced_group(item);
            }
        }
    }

    // {a,b}:u
    void add_braced_group(const std::string& item) {
        const ModifiedName parts = split_modifiers(item);
        const std::string_view inside = parts.base.substr(1, parts.base.size() - 2);
        if (!parts.base.starts_with('{') || !parts.base.ends_with('}') ||
            inside.find_first_of("{}") != std::string_view::npos || split_list(inside).empty()) {
            throw Error(fmt::format("'{}' is not a group; write {{EVENT,EVENT,...}}, or {{...}}:MODIFIERS", item));
        }
        std::string modifiers = parts.modifiers;
        EventGroup group{.strict = std::erase(modifiers, 'W') == 0};
        for (std::string member : split_list(inside)) {
            const bool needs_colon = !modifiers.empty() && split_modifiers(member).modifiers.empty();
            member.append(needs_colon && !member.ends_with('/') ? ":" : "").append(modifiers);
            for (const std::size_t index : add_users_events(member)) {
                if (std::count(group.members.begin(), group.members.end(), index) == 0) {
                    group.members.push_back(index);
                }
            }
        }
        add_group(selection_, std::move(group));
    }

    // A pattern gives many tracepoints; a time that is always measured gives no event.
    std::vector<std::size_t> add_users_events(const std::string& name) {
        if (const std::string_view time = tool_event_metric(name); !time.empty()) {
            add_metric({name, {.unit = units::seconds, .formula = std::string(time)}});
            return {};
        }
        if (others_.contains(name)) {
            return {};
        }
        std::vector<std::string> names;
        if (const std::string_view base = split_modifiers(name).base; base.find_first_of("*?") != std::string::npos) {
            for (const std::string& match : dictionary_.sources().tracepoints(base)) {
                names.push_back(match + name.substr(base.size()));
            }
        }
        std::vector<std::size_t> indices;
        for (const std::string& each : names.empty() ? std::vector{name} : names) {
            indices.push_back(add_event(each));
            selection_.events[indices.back()].named_by_user = true;
        }
        return indices;
    }

    std::size_t add_event(const std::string& spelling, bool for_table = false) {
        if (const auto known = spellings_.find(spelling); known != spellings_.end()) {
            return known->second;
        }
        std::optional<Event> event = for_table ? std::nullopt : dictionary_.find_event(spelling);
        event = event ? event : dictionary_.tables().find_input(spelling);
        if (!event) {
            throw dictionary_.unknown_event(spelling);
        }
        const auto same_name = [&](const Event& other) { return other.name == event->name; };
        if (others_.contains(event->name) ||
            std::any_of(selection_.events.begin(), selection_.events.end(), same_name)) {
            throw Error(fmt::format("two metrics have the name '{}'", event->name));
        }
        if (selection_.events.size() == selected_event_limit) {
            throw Error(fmt::format("more than {} events are selected", selected_event_limit));
        }
        selection_.events.push_back(std::move(*event));
        return spellings_[spelling] = selection_.events.size() - 1;
    }

    std::optional<Definition> find_metric(std::string_view name) {
        const auto users = users_.find(name);
        return users != users_.end() ? users->second : dictionary_.find_metric(name);
    }

    void add_preset_or_metric(const std::string& name) {
        if (const std::optional<Preset> preset = dictionary_.find_preset(name)) {
            add_preset(name, *preset);
        } else if (const std::optional<Definition> definition = find_metric(name)) {
            if (users_.contains(name) || is_available(name)) {
                add_metric(*definition);
            } else if (!add_from_tables(name)) {
                throw Error(fmt::format("{} = {} needs events that no preset file defines for this CPU ({})", name,
                                        definition->info.formula, dictionary_.cpu().id),
                            ExitCode::failed);
            }
        } else if (add_from_tables(name)) {
            return;
        } else if (knows(name)) {
            throw Error(fmt::format("'{0}' is not a preset or a derived metric; use -e {0}", name));
        } else {
            std::vector<std::string> names = names_of(dictionary_.presets());
            const std::string presets = join(names, ", ");
            for (const EventDescription& metric : dictionary_.metrics()) {
                names.push_back(metric.name);
            }
            std::ranges::move(table_metric_names(dictionary_.tables().table()), back_inserter(names));
            const std::string hint = suggestion(name, names);
            throw Error(fmt::format("unknown preset or metric '{}'{}", name,
                                    hint.empty() ? "; the presets are " + presets + dictionary_.tables_hint() : hint));
        }
    }

    // A metric or a group of them. False when the tables have no such name.
    bool add_from_tables(const std::string& name) {
        TableMetrics& metrics = dictionary_.table_metrics();
        const ChosenMetrics chosen = metrics.choose(name);
        if (chosen.found.empty()) {
            return false;
        }
        TopdownTree& tree = tree_ ? *tree_ : tree_.emplace(metrics);
        for (const TableMetric& metric : tree.with_inputs(chosen.required(name, selection_.notes))) {
            if (users_.contains(metric.name) || !defined_.insert(metric.name).second) {
                continue;
            }
            for (const std::string& event : metric.value.events) {
                add_event(event, true);
            }
            if (!metric.grouped) {
                ungrouped_.insert(metric.name);
            }
            formulas_.emplace_back(metric.definition(), Vocabulary{[](std::string_view) { return false; }});
        }
        return true;
    }

    // A harness may have a figure of the same name.
    bool is_table_metric(std::string_view name) {
        return !request_.open_ended && may_be_table_name(name) && !dictionary_.table_metrics().named(name).empty();
    }

    void add_preset(const std::string& name, const Preset& preset) {
        std::vector<std::string> items = preset.always;
        std::copy_if(preset.where_available.begin(), preset.where_available.end(), std::back_inserter(items),
                     [&](const std::string& item) { return is_available(item); });
        if (!preset.fallback.empty() && items.size() == preset.always.size()) {
            items.insert(items.end(), preset.fallback.begin(), preset.fallback.end());
            add_once(selection_.notes, {"preset-fallback",
                                        fmt::format("the preset '{}' has no events of its own for this CPU ({}), so it "
                                                    "uses generic ones; a preset file can add them",
                                                    name, dictionary_.cpu().id)});
        }
        for (const std::string& item : items) {
            if (users_.contains(item) && encode_generic(item)) {
                throw name_taken_error(users_.find(item)->second);
            }
            add_named(item);
        }
    }

    void add_named(const std::string& name) {
        if (others_.contains(name) || selected(name) || defined_.contains(name)) {
            return;
        }
        if (const std::optional<Definition> definition = find_metric(name)) {
            add_metric(*definition);
        } else if (is_table_metric(name) && !dictionary_.find_event(name)) {
            add_from_tables(name);
        } else if (!request_.open_ended || knows(name)) {
            add_event(name);
        }
    }

    bool is_available(const std::string& name) {
        if (const auto known = available_.find(name); known != available_.end()) {
            return known->second;
        }
        available_[name] = true; // a cycle is reported later, with its place
        const std::optional<Definition> definition = find_metric(name);
        if (!definition) {
            return available_[name] = knows(name);
        }
        const Formula formula(*definition, vocabulary_for(name));
        const auto available = [&](const std::string& input) { return is_available(input); };
        return available_[name] = std::all_of(formula.inputs().begin(), formula.inputs().end(), available);
    }

    void add_metric(const Definition& definition) {
        if (!defined_.insert(definition.name).second) {
            return;
        }
        const bool is_users = users_.contains(definition.name);
        if (!is_users && find_standard_ratio(definition.name) != nullptr) {
            formulas_.emplace_back(definition, Vocabulary{is_one_word}); // nothing to look up or to check
            return;
        }
        Formula& formula = formulas_.emplace_back(definition, vocabulary_for(definition.name));
        if (is_users && request_.open_ended) {
            formula.compile();
        } else {
            formula.check(vocabulary_for(definition.name));
        }
    }

    // Inputs may be derived themselves, which lengthens the list.
    void add_inputs() {
        std::size_t done = 0;
        while (done < formulas_.size()) {
            for (const std::string& input : std::vector(formulas_[done++].inputs())) {
                add_named(input);
            }
        }
        for (const Formula& formula : formulas_) {
            const std::optional<std::size_t> event = selected(formula.name());
            if (others_.contains(formula.name()) || (event && selection_.events[*event].name == formula.name())) {
                throw name_taken_error(formula.definition());
            }
        }
    }

    // A preset's formula may name what this CPU lacks, which must not be cut into names that it has.
    Vocabulary vocabulary_for(const std::string& metric) {
        return {[this](std::string_view name) { return knows(name); }, [this] { return known_names(); },
                !users_.contains(metric)};
    }

    bool knows(std::string_view name) {
        if (others_.contains(name) || users_.contains(name) || defined_.contains(name) || selected(name)) {
            return true;
        }
        try {
            if (!is_one_word(name) || parse_number(name)) {
                return false;
            }
            if (find_metric(name) || dictionary_.find_event(name)) {
                return true;
            }
        } catch (const Error& error) {
            if (error.code() == ExitCode::failed) {
                throw;
            }
            dictionary_.presets(); // a broken preset file must not pass for an unknown name
            if (may_be_table_name(name)) {
                dictionary_.tables(); // nor a broken table
            }
        }
        return is_table_metric(name);
    }

    std::vector<std::string> known_names() {
        std::vector<std::string> names = names_of(dictionary_.events()), metrics = names_of(dictionary_.metrics());
        names.insert(names.end(), metrics.begin(), metrics.end());
        names.insert(names.end(), others_.begin(), others_.end());
        for (const auto& entry : users_) {
            names.push_back(entry.first);
        }
        return names;
    }

    // The kernel opens those events only in a group that SLOTS leads.
    void lead_perf_metrics_with_slots() {
        EventGroup group = leaderless_perf_metrics(selection_);
        if (!group.members.empty() && dictionary_.cpu().id.starts_with("GenuineIntel") && knows("slots")) {
            const std::optional<std::size_t> slots = selected_slots(selection_);
            group.members.insert(group.members.begin(), slots ? *slots : add_event("slots"));
            add_group(selection_, std::move(group));
        }
    }

    void define_and_group_metrics() {
        InputGrouper grouper(selection_);
        for (const std::size_t index : evaluation_order(formulas_)) {
            grouper.add(formulas_[index], !ungrouped_.contains(formulas_[index].name()));
            selection_.definitions.push_back(formulas_[index].definition());
        }
        for (const StandardRatio& ratio : standard_ratios()) {
            if (ratio.automatic && !defined_.contains(ratio.name)) {
                grouper.add(Formula(ratio.definition(), Vocabulary{is_one_word}), !ungrouped_.contains(ratio.name));
            }
        }
    }

    std::optional<std::size_t> selected(std::string_view name) const { return selected_event(selection_, name); }

    const EventRequest& request_;
    EventDictionary& dictionary_;
    std::set<std::string, std::less<>> others_, defined_, ungrouped_;
    std::map<std::string, Definition, std::less<>> users_;
    std::map<std::string, std::size_t> spellings_;
    std::map<std::string, bool> available_;
    std::vector<Formula> formulas_;
    std::optional<TopdownTree> tree_;
    EventSelection selection_;
};

} // namespace

const Event* EventSelection::strict_leader_of(std::size_t event) const {
    for (const EventGroup& group : groups) {
        if (group.strict && std::find(group.members.begin() + 1, group.members.end(), event) != group.members.end()) {
            return &events[group.members.front()];
        }
    }
    return nullptr;
}

EventSelection select_events(const EventRequest& request, EventDictionary& dictionary) {
    const bool has_topdown = request.topdown.level > 0 || !request.topdown.beneath.empty();
    return has_topdown ? select_with_topdown(request, dictionary) : EventSelector(request, dictionary).select();
}

EventSelection select_events(const EventRequest& request, const std::string& root) {
    EventDictionary dictionary(root);
    return select_events(request, dictionary);
}

} // namespace pmubench
