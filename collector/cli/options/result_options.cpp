#include "collector/cli/options/result_options.h"

#include <fmt/core.h>

#include <set>

namespace pmubench {

Option label_option(Labels& target) {
    return {"--label",
            {"KEY=VALUE", ValueType::Kind::assignment},
            "A further part of each benchmark's identity; repeatable",
            [&target](const std::string& text) {
                const auto label = parse_assignment(text);
                check_label_name(label.first);
                target[label.first] = label.second;
            }};
}

void add_labels(Result& result, const Labels& labels) {
    if (labels.empty()) {
        return;
    }
    std::set<SeriesKey> keys;
    for (Series& series : result.series) {
        for (const auto& [name, value] : labels) {
            series.key.labels[name] = value;
        }
        if (!keys.insert(series.key).second) {
            throw Error(fmt::format("--label: several benchmarks would become '{}'", series.key.title()));
        }
    }
    for (Note& note : result.notes) {
        for (auto& [name, value] : note.labels) {
            value = labels.contains(name) ? labels.at(name) : value;
        }
    }
}

Option output_option(std::string help, std::string& path) {
    return {"-o,--output", values::file, std::move(help), [&path](const std::string& value) {
                if (value == "-") {
                    throw Error("needs a file; for standard output, write /dev/stdout");
                }
                path = value;
            }};
}

} // namespace pmubench
