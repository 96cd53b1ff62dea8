#include "collector/engine/slurm/slurm_task.h"

#include "analysis/base/error.h"
#include "analysis/base/text.h"
#include "collector/engine/checkpoint.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <sstream>

namespace pmubench {
namespace {

constexpr const char* slurm_task_variable = "PMUBENCH_SLURM_TASK"; // FINGERPRINT MOST_TASKS STEM
constexpr const char* slurm_revisions_variable = "PMUBENCH_SLURM_REVISIONS";

// A task that Slurm has requeued takes up what it had finished.
Journal open_task_journal(const std::string& path, const std::string& fingerprint) {
    std::vector<Journal::Entry> earlier = Journal::read(path, fingerprint);
    drop_last_failure(earlier);
    return {path, fingerprint, earlier.size()};
}

} // namespace

std::string SlurmLayout::revisions_of(const PlannedRequest& request) {
    std::string text;
    for (std::size_t i = 0; i < request.sources.size(); ++i) {
        text += (request.sources[i].revision.empty() ? "" : request.snapshots[i].commit()) + ',';
    }
    return text;
}

Request SlurmLayout::with_its_revisions(Request request) const {
    const std::vector<std::string_view> commits = split(revisions, ',');
    for (std::size_t i = 0; i < std::min(commits.size(), request.sources.size()); ++i) {
        request.sources[i].revision = commits[i];
    }
    return request;
}

std::string SlurmLayout::task_script(const std::vector<std::string>& arguments) const {
    return fmt::format("cd {} || exit\nexport {}={} {}={}\nexec {} {}\n",
                       quote_word(std::filesystem::current_path().string()), slurm_task_variable,
                       quote_word(fmt::format("{} {} {}", fingerprint, most_tasks, stem)), slurm_revisions_variable,
                       quote_word(revisions), quote_word(std::filesystem::read_symlink("/proc/self/exe").string()),
                       quote_words(arguments));
}

std::optional<SlurmTask> SlurmTask::take_from_environment() {
    const char* layout = std::getenv(slurm_task_variable);
    const char* index = std::getenv("SLURM_ARRAY_TASK_ID");
    const char* node = std::getenv("SLURMD_NODENAME");
    if (layout == nullptr || index == nullptr) {
        return std::nullopt;
    }
    SlurmTask task{.node = node != nullptr ? node : ""};
    std::istringstream words(fmt::format("{} {}", index, layout));
    words >> task.index >> task.layout.fingerprint >> task.layout.most_tasks;
    if (!std::getline(words.ignore(), task.layout.stem, '\0') || task.layout.most_tasks == 0) {
        throw Error(fmt::format("{} is for pmubench's own use; unset it", slurm_task_variable));
    }
    const char* revisions = std::getenv(slurm_revisions_variable);
    task.layout.revisions = revisions != nullptr ? revisions : "";
    ::unsetenv(slurm_revisions_variable);
    ::unsetenv(slurm_task_variable);
    return task;
}

void SlurmTask::measure(const PlannedRequest& request, JobRunner& runner) const {
    if (request.fingerprint() != layout.fingerprint) {
        throw Error("the suite or the commit changed while the job waited in the queue");
    }
    Journal journal = open_task_journal(fmt::format("{}/{}.journal", layout.folder(), index), layout.fingerprint);
    for (const Journal::Entry& entry : Journal::read(Checkpoint::journal_beside(layout.stem), layout.fingerprint)) {
        journal.hold(entry.key, {});
    }
    runner.run([&](const SuiteJob& job) { return layout.task_of(job) == index; }, journal, node);
    if (!journal.write_failure().empty()) {
        throw Error(journal.write_failure());
    }
}

void drop_last_failure(std::vector<Journal::Entry>& entries) {
    const auto has_failure = [](const Series& series) { return !series.failures.empty(); };
    if (!entries.empty() && std::ranges::any_of(entries.back().result.series, has_failure)) {
        entries.pop_back();
    }
}

} // namespace pmubench
