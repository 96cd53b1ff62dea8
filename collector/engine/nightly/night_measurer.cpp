#include "collector/engine/nightly/night_measurer.h"

#include "analysis/base/text.h"
#include "analysis/derive/derive.h"
#include "analysis/model/selection.h"
#include "analysis/stats/merge.h"
#include "analysis/stats/summary.h"
#include "analysis/verdict/compare.h"
#include "collector/engine/run/run.h"

#include <fmt/core.h>

#include <algorithm>

namespace pmubench {
namespace {

SeriesKey key_in_lab(SeriesKey key) {
    key.labels.erase(labels::variant);
    key.labels.erase(labels::machine);
    return key;
}

bool is_of_reference(const Labels& own, const Design& design) {
    return design.variants.size() > 1 && value_of(own, labels::variant) == design.variants.front();
}

// Why the reference has no figures for a series: its own failure, or that of the harness which holds it.
std::optional<std::string> failure_of_reference(const Result& result, const SeriesKey& key) {
    const Series *own = nullptr, *holder = nullptr;
    for (const Series& series : result.series) {
        if (is_of_reference(series.key.labels, result.design)) {
            own = key_in_lab(series.key) == key ? &series : own;
            holder = key.benchmark.starts_with(series.key.benchmark + '/') && has_failed(series) ? &series : holder;
        }
    }
    const Series* failed = own == nullptr ? holder : has_failed(*own) ? own : nullptr;
    if (failed != nullptr) {
        return failed->failures.empty() ? "it fails" : failed->failures.front().cause;
    }
    return own == nullptr ? std::optional<std::string>("it lacks this benchmark") : std::nullopt;
}

// Whatever differs between two builds of one commit is noise.
void settle_as_itself(std::vector<ComparisonRow>& rows) {
    for (ComparisonRow& row : rows) {
        if (row.difference && !row.doubted) {
            row.verdict = Verdict::unchanged;
            row.threshold.reset();
            row.remark = row.gated ? "the commit is its own reference" : "";
        }
    }
}

// `check` gives these itself, for the night as a whole.
bool is_note_of_check(const Note& note) {
    constexpr std::array<std::string_view, 8> codes{
        "run-failed",       "more-failures",       "nothing-compared",       "not-judged",
        "unused-threshold", "threshold-not-gated", "gate-without-direction", "not-in-baseline"};
    return std::ranges::count(codes, note.code.text()) > 0;
}

} // namespace

// By the commit to interleave with. The largest group also takes what has no reference yet.
std::map<std::string, TitleChoice> NightMeasurer::groups() {
    std::map<std::string, TitleChoice> groups;
    std::map<std::string, bool> exists;
    for (const auto& [key, reference] : references_) {
        const auto [known, is_new] = exists.try_emplace(reference.commit);
        if (is_new) {
            const bool is_hash = reference.commit.find_first_not_of("0123456789abcdef") == std::string::npos;
            known->second = is_hash && Git{request_.top}.answer({"cat-file", "-e", reference.commit + "^{commit}"});
        }
        if (!known->second) {
            lost_commits_.insert(reference.commit);
            continue;
        }
        TitleChoice& group = groups[reference.commit];
        group.excluded = false;
        group.titles.insert(key.title());
    }
    const auto largest =
        std::ranges::max_element(groups, {}, [](const auto& group) { return group.second.titles.size(); });
    TitleChoice& rest = largest == groups.end() ? groups[request_.commit] : largest->second;
    rest = {};
    for (const auto& entry : groups) {
        if (&entry.second != &rest) {
            rest.titles.insert(entry.second.titles.begin(), entry.second.titles.end());
        }
    }
    return groups;
}

const NightMeasurer::Round& NightMeasurer::measure_round(const std::string& reference, const TitleChoice& choice,
                                                         std::size_t attempt) {
    Request request = request_;
    request.part.choice = choice;
    request.seed += attempt;
    if (!request.sources.empty()) {
        request.sources.front().revision = reference;
    }
    if (reference == request_.commit) {
        request.gate.thresholds.push_back({.change = 10}); // there is nothing to settle, so the fewest runs will do
    }
    const std::shared_ptr<Round> round = rounds_.emplace_back(std::make_shared<Round>());
    try {
        request.output =
            folder_.file_for(fmt::format("{} {} {} {}", PlannedRequest(request).fingerprint(), attempt, choice.excluded,
                                         join({choice.titles.begin(), choice.titles.end()}, "\n")));
        request.resume = !request.suite.path.empty();
        round->result = run_request(request, request_.listener).result;
    } catch (const Error& error) { // the group's benchmarks have all left the suite, or are not included
        if (std::string_view(error.what()) != nothing_included_error(request.part.includes).what()) {
            throw;
        }
    }
    Result& result = round->result;
    if (!result.series.empty() && !result.metrics.empty() && !interrupted()) {
        derive(result, request.options.events.definitions);
    }
    if (!result.series.empty() && !request.sources.empty() && !interrupted()) {
        // One group may lack a metric that the gate names, which `check` then looks for in the whole night.
        GateOptions gate = request_.gate;
        gate.selection.clear();
        gate.filtered = true;
        const double assumed = parse_number(value_of(result.design.settings, design_settings::comparisons)).value_or(1);
        round->comparison = look_at_variants(result, gate, {.comparisons = static_cast<std::size_t>(assumed)});
    }
    return *round;
}

PairedSeries NightMeasurer::pair_of(const Round& round, const Series& candidate, const std::string& reference) {
    PairedSeries pair{key_in_lab(candidate.key)};
    const auto known = references_.find(pair.key);
    if (request_.sources.empty() || known == references_.end()) {
        pair.becomes_reference = !request_.sources.empty() && !has_failed(candidate);
        pair.is_new = true;
        return pair;
    }
    const SeriesReference& wanted = known->second;
    const std::optional<std::string> failure = lost_commits_.contains(wanted.commit)
                                                   ? "the repository does not have it"
                                                   : failure_of_reference(round.result, pair.key);
    if (failure) {
        pair.becomes_reference = !wanted.has_worked && !has_failed(candidate);
        if (!has_failed(candidate)) {
            const char* remedy = pair.becomes_reference ? "tonight's commit takes its place"
                                                        : "'pmubench history pin --include' gives it a new one";
            add_once(notes_, note_on(pair.key, "reference-unusable",
                                     fmt::format("the reference {} cannot be measured ({}), so the nights before "
                                                 "judge this one; {}",
                                                 short_commit(wanted.commit), *failure, remedy)));
        }
        return pair;
    }
    pair.reference = wanted.commit;
    for (const ComparisonRow& row : round.comparison.rows) {
        if (row.key->benchmark == pair.key.benchmark && key_in_lab(*row.key) == pair.key) {
            pair.rows.push_back(row);
        }
    }
    if (request_.commit.starts_with(reference) && !has_failed(candidate)) {
        settle_as_itself(pair.rows);
    }
    return pair;
}

void NightMeasurer::measure_group(const std::string& reference, TitleChoice choice) {
    for (std::size_t attempt = 0; (choice.excluded || !choice.titles.empty()) && !interrupted(); ++attempt) {
        const Round& round = measure_round(reference, choice, attempt);
        TitleChoice again{.excluded = false};
        for (const Series& series : round.result.series) {
            const SeriesKey key = key_in_lab(series.key);
            if (is_of_reference(series.key.labels, round.result.design) || !choice.holds(key)) {
                continue;
            }
            Attempts& own = attempts_[key];
            if (own.rounds.empty()) {
                order_.push_back(key);
            }
            own.rounds.push_back(&round);
            own.pairs.push_back(pair_of(round, series, reference));
            own.says.push_back(own.pairs.back().rows.empty() ? AttemptSays::certain
                                                             : attempt_says(own.pairs.back().rows));
            if (needs_another_attempt(own.says, request_.options.runs.has_value())) {
                again.titles.insert(key.title());
            }
        }
        choice = std::move(again);
    }
}

bool NightMeasurer::is_chosen(const Round& round, const SeriesKey& key) const {
    const auto own = attempts_.find(key_in_lab(key));
    return own != attempts_.end() && own->second.rounds[standing_attempt(own->second.says)] == &round;
}

// Tonight's side of the series for which this round stands, as if that alone had been measured.
Result NightMeasurer::chosen_from(const Round& round, Comparison& profiles) const {
    const Result& whole = round.result;
    Result chosen{.context = whole.context, .metrics = whole.metrics, .thresholds = whole.thresholds};
    chosen.context.details.erase("fingerprint");
    std::multimap<std::string_view, const SeriesKey*> keys;
    for (const Series& series : whole.series) {
        if (!is_of_reference(series.key.labels, whole.design) && is_chosen(round, series.key)) {
            chosen.series.emplace_back(series).key.labels.erase(labels::variant);
            keys.emplace(series.key.benchmark, &series.key);
        }
    }
    for (Note note : request_.sources.empty() ? whole.notes : round.comparison.notes) {
        const auto [first, end] = keys.equal_range(note.benchmark);
        const bool applies = note.benchmark.empty()
                                 ? !is_of_reference(note.labels, whole.design)
                                 : std::any_of(first, end, [&](const auto& key) { return note.concerns(*key.second); });
        note.labels.erase(labels::variant);
        const bool is_obvious = note.code == NoteCode("same-program") &&
                                round.comparison.baseline_commit == round.comparison.candidate_commit;
        if ((applies || note.code.undermines() == Undermines::plan) && !is_note_of_check(note) && !is_obvious) {
            add_once(chosen.notes, std::move(note));
        }
    }
    for (ComparisonRow row : round.comparison.rows) {
        if (row.key->is_function() && is_chosen(round, program_key(*row.key)) &&
            !attempts_.at(key_in_lab(program_key(*row.key))).pairs.back().reference.empty()) {
            profiles.rows.push_back(std::move(row));
        }
    }
    return chosen;
}

std::optional<MeasuredNight> NightMeasurer::measure() && {
    for (const auto& [reference, choice] :
         request_.sources.empty() ? std::map<std::string, TitleChoice>{{}} : groups()) {
        measure_group(reference, choice);
    }
    if (interrupted()) {
        return std::nullopt;
    }
    if (order_.empty()) {
        throw request_.part.includes.empty() ? Error("the suite has no benchmark to measure")
                                             : nothing_included_error(request_.part.includes);
    }
    MeasuredNight night;
    std::vector<Result> parts;
    for (const std::shared_ptr<Round>& round : rounds_) {
        if (Result part = chosen_from(*round, night.profiles); !part.series.empty()) {
            parts.push_back(std::move(part));
            night.profiles.owned.emplace_back(round, &round->result);
            night.profiles.owned.insert(night.profiles.owned.end(), round->comparison.owned.begin(),
                                        round->comparison.owned.end());
        }
    }
    night.result = merge(std::move(parts));
    night.result.notes.insert(night.result.notes.end(), notes_.begin(), notes_.end());
    std::map<SeriesKey, std::size_t> places;
    for (const SeriesKey& key : order_) {
        const Attempts& own = attempts_.at(key);
        places.emplace(key, places.size());
        PairedSeries& pair = night.series[key] = own.pairs[standing_attempt(own.says)];
        pair.becomes_reference = pair.becomes_reference || std::ranges::count(own.says, AttemptSays::better) >= 2;
    }
    std::ranges::stable_sort(night.result.series, {},
                             [&](const Series& series) { return places.at(key_in_lab(series.key)); });
    return night;
}

} // namespace pmubench
