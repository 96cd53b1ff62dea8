#include "analysis/model/result.h"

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

void add_once(std::vector<Note>& notes, Note note) {
    if (std::find(notes.begin(), notes.end(), note) == notes.end()) {
        notes.push_back(std::move(note));
    }
}

std::string SeriesKey::title() const {
    std::string text = benchmark;
    for (const auto& [name, value] : labels) {
        text.append(" ").append(name).append("=").append(value);
    }
    return text;
}

const Column* Series::find(std::string_view metric) const {
    for (const Column& candidate : columns) {
        if (candidate.metric == metric) {
            return &candidate;
        }
    }
    const Column* match = nullptr;
    for (const Column& candidate : columns) {
        if (names_metric(metric, candidate.metric)) {
            if (match != nullptr) {
                return nullptr;
            }
            match = &candidate;
        }
    }
    return match;
}

Column& Series::column(std::string_view metric) {
    for (Column& candidate : columns) {
        if (candidate.metric == metric) {
            return candidate;
        }
    }
    return columns.emplace_back(std::string(metric));
}

std::string short_commit(const std::string& commit) {
    const bool hash = commit.size() >= 40 && commit.find_first_not_of("0123456789abcdef") >= 40;
    return hash ? commit.substr(0, 10) + commit.substr(std::min(commit.find('-'), commit.size())) : commit;
}

MetricInfo Result::info(std::string_view metric) const {
    const auto found = metrics.find(metric);
    return found == metrics.end() ? describe_metric(metric) : found->second;
}

} // namespace pmubench
