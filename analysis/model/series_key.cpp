#include "analysis/model/series_key.h"

#include "analysis/base/error.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {

const std::string& value_of(const Labels& labels, std::string_view key) {
    static const std::string none;
    const auto found = labels.find(key);
    return found == labels.end() ? none : found->second;
}

bool is_reserved_label(std::string_view name) {
    const auto reserved = {labels::variant, labels::function, labels::module,
                           labels::line,    labels::startup,  labels::machine};
    return std::find(reserved.begin(), reserved.end(), name) != reserved.end();
}

void check_label_name(std::string_view name) {
    if (is_reserved_label(name)) {
        throw Error(fmt::format("'{}' is a label of pmubench's own; choose another name", name));
    }
}

std::string SeriesKey::title() const {
    std::string text = benchmark;
    for (const auto& [name, value] : labels) {
        text.append(" ").append(name).append("=").append(value);
    }
    return text;
}

} // namespace pmubench
