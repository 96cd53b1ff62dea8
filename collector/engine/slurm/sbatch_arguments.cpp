#include "collector/engine/slurm/sbatch_arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace pmubench {
namespace {

struct SbatchOption {
    std::string_view name;
    std::size_t shortest; // abbreviation that sbatch takes
    char letter = 0;

    // What follows the option within the word; nothing when the word is another option.
    std::optional<std::string> rest_of(const std::string& word) const {
        if (word.starts_with("--")) {
            const std::size_t end = std::min(word.find('='), word.size());
            const bool is_this = end >= shortest && name.starts_with(word.substr(0, end));
            return is_this ? std::optional(word.substr(std::min(end + 1, word.size()))) : std::nullopt;
        }
        // Letters that take no value may stand before it, as in -Hs.
        const std::size_t place = word.find_first_not_of(letter == 's' ? "HOQvW" : "HOQsvW", 1);
        const bool is_this = word.starts_with('-') && place != std::string::npos && word[place] == letter;
        return is_this ? std::optional(word.substr(place + 1)) : std::nullopt;
    }
};

} // namespace

SbatchArguments::SbatchArguments(const std::vector<std::string>& given)
    : passed{"--exclusive", "--nodes=1", "--export=ALL"} {
    const auto value_of_last = [&](const SbatchOption& option) {
        std::optional<std::string> value;
        for (std::size_t i = 0; i < given.size(); ++i) {
            if (const std::optional<std::string> rest = option.rest_of(given[i])) {
                value = rest->empty() && i + 1 < given.size() ? given[i + 1] : *rest;
            }
        }
        return value;
    };
    // Of two equal options the later wins, but sbatch refuses this beside ours.
    if (value_of_last({"--oversubscribe", 7, 's'})) {
        std::erase(passed, "--exclusive");
    }
    passed.insert(passed.end(), given.begin(), given.end());
    if (const std::optional<std::string> name = value_of_last({"--job-name", 3, 'J'})) {
        name_prefix = *name + '-';
    }
    const auto drop = [&](std::string_view what, std::string_view value) {
        notes.push_back({"value-dropped",
                         fmt::format("--sbatch-arg: pmubench sets the job's {}, so '{}' is dropped", what, value)});
    };
    if (const std::optional<std::string> array = value_of_last({"--array", 4, 'a'})) {
        const std::size_t percent = std::min(array->find('%'), array->size());
        throttle = array->substr(percent);
        if (percent > 0) {
            drop("indices", array->substr(0, percent));
        }
    }
    if (const std::optional<std::string> command = value_of_last({"--wrap", 4})) {
        drop("command", *command);
    }
}

} // namespace pmubench
