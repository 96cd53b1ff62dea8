#include "analysis/base/text.h"
#include "analysis/model/event_name.h"
#include "events/dictionary.h"
#include "events/selection.h"
#include "tests/events/fake_machine.h"
#include "tests/fuzz/fuzz.h"

#include <algorithm>

namespace pmubench {
namespace {

// One for all inputs, as loading the presets takes a hundred times as long as encoding an event.
EventDictionary& hybrid_dictionary() {
    static const test::FakeMachine machine;
    static EventDictionary dictionary = [] {
        machine.set_x86("GenuineIntel", 6, 0x97);
        machine.make_hybrid();
        machine.set_pmu_file("cpu_core/events/mem-loads", "event=0xcd,umask=0x1,ldlat=3");
        machine.set_pmu_file("software/type", "1");
        machine.set("/sys/kernel/tracing/events/sched/sched_switch/id", "316");
        return EventDictionary(machine.root());
    }();
    return dictionary;
}

bool names_only_known_events(std::string list) {
    std::erase_if(list, [](char letter) { return letter == '{' || letter == '}'; });
    return std::ranges::all_of(
        split_list(list), [](const std::string& name) { return hybrid_dictionary().find_event(name).has_value(); });
}

} // namespace

void fuzz(std::string_view input) {
    const std::string list(input.substr(0, input.find('\0'))); // an argument ends at its first NUL
    // An unknown name is measured against every known one, for a suggestion; only some inputs go that far.
    if (!names_only_known_events(list) && choice_of(input, 256) != 0) {
        return;
    }
    const EventSelection selection = select_events({.events = {list}}, hybrid_dictionary());
    for (const EventGroup& group : selection.groups) {
        require(std::ranges::max(group.members) < selection.events.size(), "a group's members are selected");
    }
}

} // namespace pmubench
