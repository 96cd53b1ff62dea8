#include "analysis/io/bisect_state.h"

#include "analysis/base/json_reader.h"
#include "analysis/base/json_writer.h"

#include <sstream>

namespace pmubench {
namespace {

constexpr std::uint64_t bisect_state_version = 1;

std::string_view side_name(BisectTrial::Unusable side) {
    using Side = BisectTrial::Unusable;
    return side == Side::neither ? "neither" : side == Side::baseline ? "baseline" : "candidate";
}

// The value of an enumeration, up to `last`, that has this name.
template <class Enum, class Name> Enum state_choice(const JsonValue& value, Enum last, const Name& name) {
    const std::string_view text = value.text();
    for (int i = 0; i <= static_cast<int>(last); ++i) {
        if (name(static_cast<Enum>(i)) == text) {
            return static_cast<Enum>(i);
        }
    }
    throw value.error("unknown value '" + std::string(text) + "'");
}

// Sets the one that the key names, if any.
void read_state_text(std::string_view key, const JsonValue& value,
                     std::initializer_list<std::pair<std::string_view, std::string*>> targets) {
    for (const auto& [name, target] : targets) {
        if (key == name) {
            *target = value.text();
        }
    }
}

void read_state_labels(const JsonValue& value, Labels& labels) {
    value.for_each_field(
        [&](std::string_view name, const JsonValue& text) { labels[std::string(name)] = text.text(); });
}

void write_state_changes(JsonWriter& json, const std::vector<ProfileChange>& changes) {
    json.begin_array();
    for (const ProfileChange& change : changes) {
        json.begin_object().key("frames").begin_array();
        for (const std::string& frame : change.frames) {
            json.value(frame);
        }
        json.end().field("metric", change.metric).field("unit", change.unit).field("baseline", change.baseline);
        json.field("candidate", change.candidate).field("verdict", name_of(change.verdict)).end();
    }
    json.end();
}

void write_state_trial(JsonWriter& json, const BisectTrial& trial) {
    json.begin_object().field("purpose", trial.purpose_name()).field("baseline", trial.baseline);
    json.field("commit", trial.commit).field("benchmark", trial.key.benchmark).key("labels").object(trial.key.labels);
    json.field("metric", trial.metric).field("unit", trial.unit).field("unusable", side_name(trial.unusable));
    json.field("verdict", name_of(trial.verdict)).field("difference", trial.difference);
    json.field("ratio", trial.ratio).field("low", trial.low);
    json.field("high", trial.high).field("threshold", trial.threshold).field("remark", trial.remark);
    write_state_changes(json.key("functions"), trial.profile.functions);
    write_state_changes(json.key("paths"), trial.profile.paths);
    json.end();
}

Verdict read_state_verdict(const JsonValue& value) {
    return state_choice(value, Verdict::suspect, [](Verdict verdict) { return name_of(verdict); });
}

ProfileChange read_state_change(const JsonValue& object) {
    ProfileChange change;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        read_state_text(key, value, {{"metric", &change.metric}, {"unit", &change.unit}});
        if (key == "frames") {
            value.for_each_element([&](const JsonValue& frame) { change.frames.emplace_back(frame.text()); });
        } else if (key == "verdict") {
            change.verdict = read_state_verdict(value);
        } else if (key == "baseline" || key == "candidate") {
            (key == "baseline" ? change.baseline : change.candidate) = value.number();
        }
    });
    return change;
}

BisectTrial read_state_trial(const JsonValue& object) {
    BisectTrial trial;
    const std::map<std::string_view, std::optional<double>*> numbers{{"difference", &trial.difference},
                                                                     {"ratio", &trial.ratio},
                                                                     {"low", &trial.low},
                                                                     {"high", &trial.high},
                                                                     {"threshold", &trial.threshold}};
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        read_state_text(key, value,
                        {{"baseline", &trial.baseline},
                         {"commit", &trial.commit},
                         {"benchmark", &trial.key.benchmark},
                         {"metric", &trial.metric},
                         {"unit", &trial.unit},
                         {"remark", &trial.remark}});
        if (numbers.contains(key) && !value.is_null()) {
            *numbers.at(key) = value.number();
        } else if (key == "labels") {
            read_state_labels(value, trial.key.labels);
        } else if (key == "purpose") {
            trial.purpose = state_choice(value, BisectTrial::Purpose::profile,
                                         [](auto purpose) { return BisectTrial{purpose}.purpose_name(); });
        } else if (key == "unusable") {
            trial.unusable = state_choice(value, BisectTrial::Unusable::candidate, side_name);
        } else if (key == "verdict") {
            trial.verdict = read_state_verdict(value);
        } else if (key == "functions" || key == "paths") {
            std::vector<ProfileChange>& changes = key == "paths" ? trial.profile.paths : trial.profile.functions;
            value.for_each_element([&](const JsonValue& change) { changes.push_back(read_state_change(change)); });
        }
    });
    return trial;
}

Note read_state_note(const JsonValue& object) {
    Note note;
    object.for_each_field([&](std::string_view key, const JsonValue& value) {
        read_state_text(key, value,
                        {{"message", &note.message}, {"benchmark", &note.benchmark}, {"metric", &note.metric}});
        if (key == "code") {
            note.code = NoteCode::stored(value.text());
        } else if (key == "advisory") {
            note.advisory = value.boolean();
        } else if (key == "labels") {
            read_state_labels(value, note.labels);
        }
    });
    return note;
}

} // namespace

std::string bisect_state_text(const BisectState& state) {
    std::ostringstream out;
    JsonWriter json(out);
    json.begin_object().field("version", bisect_state_version).field("good", state.good).field("bad", state.bad);
    json.field("outcome", state.outcome ? std::optional(name_of(*state.outcome)) : std::nullopt);
    json.key("notes").begin_array();
    for (const Note& note : state.notes) {
        json.begin_object().field("code", note.code.text()).field("message", note.message);
        json.field("benchmark", note.benchmark).key("labels").object(note.labels).field("metric", note.metric);
        json.field("advisory", note.advisory).end();
    }
    json.end().key("trials").begin_array();
    for (const BisectTrial& trial : state.trials) {
        write_state_trial(json, trial);
    }
    json.end().end();
    return out.str();
}

BisectState parse_bisect_state(std::string text, const std::string& file) {
    BisectState state;
    read_json(std::move(text), file, [&](const JsonValue& object) {
        object.for_each_field([&](std::string_view key, const JsonValue& value) {
            read_state_text(key, value, {{"good", &state.good}, {"bad", &state.bad}});
            if (key == "version" && value.whole_number() != bisect_state_version) {
                throw value.error("a later release of pmubench began this search");
            }
            if (key == "outcome" && !value.is_null()) {
                state.outcome = state_choice(value, Outcome::inconclusive, [](Outcome each) { return name_of(each); });
            } else if (key == "notes") {
                value.for_each_element([&](const JsonValue& note) { state.notes.push_back(read_state_note(note)); });
            } else if (key == "trials") {
                value.for_each_element([&](const JsonValue& one) { state.trials.push_back(read_state_trial(one)); });
            }
        });
    });
    return state;
}

} // namespace pmubench
