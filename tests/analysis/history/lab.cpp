#include "tests/analysis/history/lab.h"

#include <algorithm>
#include <array>

namespace pmubench::test {

Result Lab::dated(Result result, int night) {
    result.context.machine = result.context.machine.empty() ? "lab" : result.context.machine;
    result.context.commit = "c" + std::to_string(night);
    result.context.time = first_day + std::int64_t{86400} * night;
    return result;
}

Result Lab::result(double value, const std::string& metric) {
    return result_of({series_of("sort", {{metric, {value}}})});
}

void Lab::store(const std::vector<Result>& results) const {
    HistoryStore history(path(), HistoryStore::Access::create);
    for (const Result& result : results) {
        history.add(result, first_day);
    }
    history.commit();
}

void Lab::add(const Result& result, int times) {
    std::vector<Result> results(static_cast<std::size_t>(times), result);
    for (Result& night : results) {
        night = dated(night, nights_++);
    }
    store(results);
}

void Lab::add(const std::vector<double>& values, const std::string& metric) {
    std::vector<Result> results;
    results.reserve(values.size());
    for (const double value : values) {
        results.push_back(dated(result(value, metric), nights_++));
    }
    store(results);
}

void Lab::add_around(double level, int count, double stray) {
    constexpr std::array<double, 5> pattern{0, 1, -0.5, 0.5, -1};
    std::vector<double> values(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = level * (1 + stray * pattern.at((static_cast<std::size_t>(nights_) + i) % pattern.size()));
    }
    add(values);
}

void Lab::pin(std::optional<std::size_t> night) const {
    HistoryStore history(path(), HistoryStore::Access::write);
    const std::int64_t id = history.timeline("lab").night_id(night.value_or(0));
    const std::vector<StoredResult> stored = history.list();
    const std::int64_t result = std::ranges::find(stored, id, &StoredResult::night_id)->id;
    history.apply({.kind = night ? Upkeep::Kind::pin : Upkeep::Kind::unpin, .targets = {{result}}}, first_day);
    history.commit();
}

Comparison Lab::check(const GateOptions& gate, const HistoryView& view) const {
    HistoryStore history(path(), HistoryStore::Access::read);
    HistoryCheck check(gate, view, false);
    check.judge_newest(history.timeline("lab"));
    return std::move(check).finish();
}

Comparison Lab::check(const Result& candidate) const {
    HistoryStore history(path(), HistoryStore::Access::read);
    const GateOptions gate;
    const HistoryView view;
    HistoryCheck check(gate, view, false);
    check.judge_candidate(history.timeline("lab"), candidate);
    return std::move(check).finish();
}

std::size_t notes_coded(const Comparison& comparison, const std::string& code) {
    return static_cast<std::size_t>(std::count_if(comparison.notes.begin(), comparison.notes.end(),
                                                  [&](const Note& note) { return note.code.text() == code; }));
}

} // namespace pmubench::test
