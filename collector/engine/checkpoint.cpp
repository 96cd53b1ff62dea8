#include "collector/engine/checkpoint.h"

#include "analysis/base/error.h"
#include "analysis/io/read.h"
#include "analysis/stats/merge.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace pmubench {
namespace {

constexpr const char* fingerprint_detail = "fingerprint";

Result join_entries(std::vector<Journal::Entry> entries) {
    const auto number = [](const Journal::Entry& entry) { return std::strtoull(entry.key.c_str(), nullptr, 10); };
    std::stable_sort(entries.begin(), entries.end(),
                     [&](const auto& a, const auto& b) { return number(a) < number(b); });
    std::vector<Result> parts;
    parts.reserve(entries.size());
    for (Journal::Entry& entry : entries) {
        parts.push_back(std::move(entry.result));
    }
    return merge(std::move(parts));
}

// Where nothing could be built, an error about `--gate wall-time` would hide the reason.
void describe_unmeasured_metrics(Result& result) {
    const auto has_run = [](const Series& series) { return series.find(metrics::wall_time) != nullptr; };
    if (!result.metrics.empty() && std::none_of(result.series.begin(), result.series.end(), has_run)) {
        for (const char* metric : always_measured) {
            result.metrics.emplace(metric, describe_metric(metric));
        }
    }
}

} // namespace

Checkpoint::Checkpoint(const SuiteRequest& request, std::string output, bool resume)
    : request_(request), output_(std::move(output)), resume_(resume) {
    // One plain command has no progress worth saving, and a device has no place beside it.
    const bool has_parts = !request.suite.path.empty() || request.plan.jobs.size() > 1 || request.suite.has_harness();
    if (!has_parts || output_.starts_with("/dev/std") || std::filesystem::is_other(output_)) {
        output_.clear();
    }
    if (resume && !is_saved()) {
        throw Error("--resume needs a suite, a sweep or a harness, and --output, beside which progress is saved");
    }
}

const std::string& Checkpoint::fingerprint() {
    if (fingerprint_.empty()) {
        fingerprint_ = request_.fingerprint();
    }
    return fingerprint_;
}

std::optional<Result> Checkpoint::finished_earlier() {
    if (!resume_ || std::filesystem::exists(journal_beside(output_)) || !std::filesystem::exists(output_)) {
        return std::nullopt;
    }
    Result earlier = read_result(output_);
    const std::string& saved = value_of(earlier.context.details, fingerprint_detail);
    if (saved.empty()) {
        return std::nullopt;
    }
    require_same_fingerprint(output_, saved, fingerprint());
    earlier.notes.push_back({"resumed", fmt::format("{} was complete, so nothing was measured again", output_)});
    return earlier;
}

void Checkpoint::open() {
    if (is_saved()) {
        journal_ = Journal(journal_beside(output_), fingerprint(), resume_ ? Journal::all_entries : 0);
    }
}

Result Checkpoint::take_result(const Result& blank, bool complete) {
    Result result = journal_.is_empty() ? blank : join_entries(journal_.take_entries());
    if (result.design.kind == Design::Kind::single) {
        result.design = request_.suite.design;
    }
    result.thresholds = request_.thresholds;
    describe_unmeasured_metrics(result);
    add_notes(result);
    if (is_saved() && complete) {
        result.context.details[fingerprint_detail] = fingerprint();
    }
    if (const Shard& shard = request_.plan.options.shard; shard.count > 1) {
        result.context.details["shard"] = fmt::format("{}/{}", shard.index + 1, shard.count);
    }
    return result;
}

void Checkpoint::add_notes(Result& result) const {
    result.notes.insert(result.notes.end(), request_.plan.notes.begin(), request_.plan.notes.end());
    if (interrupted()) {
        result.notes.push_back({"interrupted", "measuring was interrupted; the runs that had finished are kept"});
    }
    if (journal_.resumed_series() > 0) {
        result.notes.push_back({.code = "resumed",
                                .message = fmt::format("{} of the {} measurements come from an earlier run",
                                                       journal_.resumed_series(), result.series.size()),
                                .advisory = true});
    }
    if (!journal_.write_failure().empty()) {
        result.notes.push_back({"progress-not-saved", journal_.write_failure()});
    }
}

} // namespace pmubench
