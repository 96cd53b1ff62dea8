#include "analysis/report/data/bisection_json.h"

#include "analysis/bisect/bisection.h"
#include "analysis/report/data/json_report.h"

namespace pmubench {
namespace {

void write_text_list(JsonWriter& json, std::string_view name, const std::vector<std::string>& texts) {
    json.key(name).begin_array();
    for (const std::string& text : texts) {
        json.value(text);
    }
    json.end();
}

void write_profile_changes(JsonWriter& json, std::string_view name, const std::vector<ProfileChange>& changes) {
    json.key(name).begin_array();
    for (const ProfileChange& change : changes) {
        write_text_list(json.begin_object(), "frames", change.frames);
        json.field("metric", change.metric).field("unit", change.unit).field("baseline", change.baseline);
        json.field("candidate", change.candidate).field("difference", change.candidate - change.baseline);
        json.field("verdict", name_of(change.verdict)).end();
    }
    json.end();
}

} // namespace

void write_culprits(JsonWriter& json, const std::vector<Culprit>& culprits) {
    json.begin_array();
    for (const Culprit& culprit : culprits) {
        json.begin_object().field("commit", culprit.commit).field("subject", culprit.subject);
        json.field("author", culprit.author).field("baseline_commit", culprit.last_good);
        write_text_list(json, "candidates", culprit.candidates);
        json.field("benchmark", culprit.key.benchmark).key("labels").object(culprit.key.labels);
        json.field("metric", culprit.metric).field("ratio", culprit.ratio).field("low", culprit.low);
        json.field("high", culprit.high).field("remark", unless_empty(culprit.remark));
        write_profile_changes(json, "functions", culprit.profile.functions);
        write_profile_changes(json, "paths", culprit.profile.paths);
        json.end();
    }
    json.end();
}

void write_json_of(JsonWriter& json, const Bisection& bisection) {
    begin_json_report(json, "bisect");
    json.field("verdict", name_of(bisection.outcome())).field("finished", bisection.finished);
    json.field("baseline_commit", bisection.state.good).field("candidate_commit", bisection.state.bad);
    write_culprits(json.key("culprits"), bisection.culprits);
    write_culprits(json.key("creeps"), bisection.creeps);
    json.key("rows").begin_array();
    for (const BisectTrial& trial : bisection.state.trials) {
        json.begin_object().field("benchmark", trial.key.benchmark).key("labels").object(trial.key.labels);
        json.field("metric", trial.metric).field("unit", trial.unit).field("commit", trial.commit);
        json.field("subject", value_of(bisection.subjects, trial.commit)).field("baseline_commit", trial.baseline);
        json.field("purpose", trial.purpose_name()).field("difference", trial.difference);
        json.field("ratio", trial.ratio).field("low", trial.low);
        json.field("high", trial.high).field("threshold", trial.threshold).field("verdict", trial.verdict_name());
        json.field("remark", unless_empty(trial.remark)).end();
    }
    json.end();
    end_json_report(json, bisection.notes);
}

} // namespace pmubench
