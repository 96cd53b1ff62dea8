#include "collector/engine/kept_runs.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "collector/engine/checkout/build_environment.h"
#include "collector/engine/checkout/file_kind.h"
#include "collector/engine/kept/mirror.h"
#include "collector/engine/own_code.h"
#include "collector/engine/relocation.h"
#include "collector/profile/code_hash.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace pmubench {
namespace {

namespace fs = std::filesystem;

constexpr const char* library_path_variable = "LD_LIBRARY_PATH";

Error remeasuring_refused(const SuiteJob& job, const std::string& reason) {
    return Error(fmt::format("--remeasure: {}: {}", printable(job.title()), printable(reason)));
}

// What both sides are given alike, whichever of them needs it.
struct MirrorNeeds {
    std::set<std::string> library_names, absolute_names;
    std::set<fs::path> library_folders;
    bool directory = false; // since a library is opened by a relative path

    void add(const KeptProgram& kept) {
        for (const auto& file : kept.files) {
            if (file.first != kept.program) {
                library_names.insert(file.first.filename());
                library_folders.insert(file.first.parent_path());
            }
        }
        for (const std::string& name : kept.asked_by_path) {
            if (name.starts_with('/')) {
                absolute_names.insert({name, fs::path(name).parent_path().string()});
            } else {
                directory = true;
            }
        }
    }

    // Where an argument or a variable gives the path of a library to open, or its folder.
    std::string redirected(std::string text, const Mirror& mirror) const {
        constexpr std::string_view separators = " :=,;";
        for (std::size_t start = 0; (start = text.find('/', start)) != std::string::npos;) {
            const bool is_whole = start == 0 && absolute_names.contains(text);
            const std::size_t size = is_whole ? text.size() : text.find_first_of(separators, start) - start;
            std::string word = text.substr(start, size);
            if ((start == 0 || separators.find(text[start - 1]) != std::string_view::npos) &&
                absolute_names.contains(word)) {
                word = mirror.place_of(fs::is_directory(word) ? fs::canonical(word) : in_real_folder(word));
                text.replace(start, size, word);
            }
            start += word.size();
        }
        return text;
    }
};

void lead_into_mirror(Workload& workload, const KeptProgram& kept, const Mirror& mirror, const MirrorNeeds& needs) {
    for (std::string& word : workload.command) {
        word = needs.redirected(word, mirror);
    }
    workload.command.front() = mirror.place_of(kept.invoked);
    Labels environment = workload.environment;
    environment.merge(own_environment());
    const Pattern unrelated("^(_|PATH|HOME|TMPDIR|PWD|OLDPWD)$");
    for (const auto& [name, value] : environment) {
        if (std::string moved = needs.redirected(value, mirror); moved != value && !unrelated.found_in(name)) {
            workload.environment[name] = std::move(moved);
        }
    }
    if (needs.library_folders.empty()) {
        return;
    }
    const std::string& usual = value_of(environment, library_path_variable);
    std::vector<std::string> folders;
    for (const fs::path& folder : needs.library_folders) {
        folders.push_back(mirror.place_of(folder));
    }
    workload.environment[library_path_variable] = join(folders, ":") + (usual.empty() ? "" : ':' + usual);
    if (needs.directory) {
        workload.environment["PWD"] = workload.directory = mirror.place_of(kept.directory);
        return;
    }
    // A hook that runs the new program must not give it the old libraries.
    for (std::string* hook : {&workload.setup, &workload.prepare, &workload.cleanup}) {
        if (!hook->empty()) {
            hook->insert(0, usual.empty() ? fmt::format("unset {}; ", library_path_variable)
                                          : fmt::format("{}={}; ", library_path_variable, quote_word(usual)));
        }
    }
}

// The loader ignores slashes at the end of a folder.
void even_out_environments(Labels& one, Labels& other) {
    const auto size_of = [](const Labels& environment) {
        std::size_t size = 0;
        for (const auto& [name, value] : environment) {
            size += name.size() + value.size();
        }
        return size;
    };
    const std::size_t wanted = std::max(size_of(one), size_of(other));
    for (Labels* environment : {&one, &other}) {
        if (const auto path = environment->find(library_path_variable); path != environment->end()) {
            path->second.insert(std::min(path->second.find(':'), path->second.size()), wanted - size_of(*environment),
                                '/');
        }
    }
}

std::string new_code_in_run(const Loads& loads, const Workload& workload, const KeptProgram& old,
                            const Mirror& mirror) {
    if (const fs::path file = mirror.overwritten_file(); !file.empty()) {
        return fmt::format("a hook or the run replaces the old {}", file.string());
    }
    if (const std::string other = other_program_among(loads, workload); !other.empty()) {
        return fmt::format("the old program starts {}, which was not kept", other);
    }
    for (const fs::path& library : loads.libraries) {
        const fs::path real = fs::weakly_canonical(library);
        const auto is_the_same = [&](const auto& file) {
            return file.first.filename() == library.filename() && fs::exists(real) &&
                   file.second == code_hash(read_file(real));
        };
        if (!is_system_library(real) && !lies_within(real, mirror.root()) &&
            std::ranges::none_of(old.files, is_the_same)) {
            return fmt::format("the old program loads the new library {}, by a path that cannot be redirected",
                               real.string());
        }
    }
    return "";
}

std::vector<std::string> differences_from_record(const KeptProgram& old, const KeptProgram& fresh, bool own_command) {
    std::vector<std::string> found;
    if (old.command != fresh.command) {
        found.push_back(own_command ? "the baseline runs its own command: " + quote_words(old.command)
                                    : "both sides get the suite's arguments, but the baseline was measured as " +
                                          quote_words(old.command));
    }
    if (old.environment != fresh.environment) {
        found.emplace_back("both sides get the present variables, but the baseline was measured with others");
    }
    for (const auto& [library, stamp] : old.system_libraries) {
        if (fresh.system_libraries.contains(library) && fresh.system_libraries.at(library) != stamp) {
            found.push_back(
                fmt::format("both sides load the system's {}, which has changed since the baseline", library.string()));
        }
    }
    return found;
}

bool holds_the_same_files(const KeptProgram& old, const KeptProgram& fresh) {
    std::multiset<std::string> before, after;
    for (const auto& file : old.files) {
        before.insert(file.second);
    }
    for (const auto& file : fresh.files) {
        after.insert(code_hash(read_file(file.first)));
    }
    return before == after;
}

} // namespace

void keep_program(const PlannedRequest& request, const BuiltJob& built, Result& result) {
    const SuiteSide& side = built.job.sides.front();
    const auto keep = [&](KeptProgram& kept) {
        if (!kept.refusal.empty()) {
            result.notes.push_back(note_on(side.workload.key, "not-kept", kept.refusal));
        } else if (!kept.has_failed) {
            KeptStore(request.output).add(kept);
        }
        if (!interrupted()) {
            record_kept_program(result.context, built.job.title(), kept);
        }
    };
    if (KeptProgram none{.has_failed = true}; !built.builds.empty() && built.builds.front().failure) {
        return keep(none);
    }
    request.listener.progress({"keeping " + built.job.title(), 0, 1});
    find_own_code(side, request.options, keep);
}

std::vector<Note> OldCode::put_in_place(const SuiteJob& planned, BuiltJob& built) {
    if (!request_.sources.empty()) {
        check_checkout(planned, built);
        return {};
    }
    SuiteJob& job = built.job;
    const std::string benchmark = planned.sides.front().workload.key.benchmark;
    const KeptProgram* old = baseline_.of(planned);
    if (old == nullptr || old->has_failed) {
        job.sides.erase(job.sides.begin());
        built.builds.erase(built.builds.begin(), built.builds.begin() + (built.builds.empty() ? 0 : 1));
        return {
            {NoteCode::stored("not-in-baseline"), "this did not run in the baseline, so it is not judged", benchmark}};
    }
    if (!built.builds.empty()) {
        built.builds.front() = recorded_build(planned);
    }
    if (baseline_.has_own_command() && old->command != job.sides.front().workload.command) {
        job.sides.front().workload.command = old->command;
        if (fs::is_directory(old->directory)) {
            job.sides.front().workload.directory = old->directory;
        }
    }
    std::vector<Note> notes;
    const auto mirror_both = [&](KeptProgram& fresh) {
        if (!fresh.refusal.empty()) {
            throw remeasuring_refused(planned, "the new command cannot run as the old one does: " + fresh.refusal);
        }
        mirror_sides(*old, fresh, job);
        if (fresh.has_failed) {
            return;
        }
        for (const std::string& difference : differences_from_record(*old, fresh, baseline_.has_own_command())) {
            notes.push_back({"baseline-differs", difference, benchmark});
        }
        if (old->command == fresh.command && holds_the_same_files(*old, fresh)) {
            notes.push_back(
                {"same-as-kept", "the program is byte for byte the kept one; was it built again?", benchmark});
        }
    };
    request_.listener.progress({"finding the libraries of " + planned.title(), 0, 1});
    if (KeptProgram none{.has_failed = true}; !built.builds.empty() && built.builds.back().failure) {
        mirror_both(none);
    } else {
        find_own_code(job.sides.back(), request_.options, mirror_both);
    }
    check_old_side_(job.sides.front().workload);
    return notes;
}

void OldCode::mirror_sides(const KeptProgram& old, const KeptProgram& fresh, SuiteJob& job) {
    copies_ = std::make_unique<TemporaryFolder>();
    MirrorNeeds needs;
    needs.add(old);
    needs.add(fresh);
    const auto root_for = [&](const KeptProgram& kept, char letter) { // from which both programs' paths are as long
        constexpr std::size_t longest_name = 200;
        const std::size_t longest = std::max(old.invoked.native().size(), fresh.invoked.native().size());
        std::string name(longest - kept.invoked.native().size() + 1, letter);
        for (std::size_t at = longest_name; at + 1 < name.size(); at += longest_name) {
            name[at] = '/';
        }
        return fs::canonical(copies_->path()) / name;
    };
    const KeptStore store(request_.baseline_path);
    const Mirror before(
        root_for(old, 'a'), old, [&](const fs::path& file) { return store.read(old, file); }, needs.library_names,
        needs.directory);
    lead_into_mirror(job.sides.front().workload, old, before, needs);
    if (!fresh.has_failed) { // else the runs will say what fails
        const Mirror after(
            root_for(fresh, 'b'), fresh, [](const fs::path& file) { return read_file(file); }, needs.library_names,
            needs.directory);
        lead_into_mirror(job.sides.back().workload, fresh, after, needs);
        even_out_environments(job.sides.front().workload.environment, job.sides.back().workload.environment);
    }
    check_old_side_ = [this, &old, &job, before](const Workload& workload) {
        const TracedRun run(workload, request_.options);
        if (const std::string found = new_code_in_run(run.loads(), workload, old, before); !found.empty()) {
            throw remeasuring_refused(job, found + "; `ab --against` builds each side apart");
        }
    };
}

// A path that is written into a makefile or a program leads a checkout back to the working tree.
void OldCode::check_checkout(const SuiteJob& planned, const BuiltJob& built) const {
    if (built.job.sides.size() != planned.sides.size() || (!built.builds.empty() && built.builds.front().failure)) {
        return;
    }
    fs::path tree = real_folder_of(built.job.sides.front());
    for (fs::path folder = real_folder_of(planned.sides.front()); folder != request_.top && folder.has_relative_path();
         folder = folder.parent_path()) {
        tree = tree.parent_path();
    }
    const TracedRun run(built.job.sides.front().workload, request_.options);
    std::set<fs::path> files = run.loads().libraries;
    for (const std::string& program : run.loads().programs) {
        if (program.starts_with('/')) {
            files.insert(in_real_folder(program));
        }
    }
    for (const fs::path& file : files) {
        if (lies_within(file, request_.top) && !lies_within(file, tree.parent_path())) {
            throw remeasuring_refused(planned, fmt::format("the build of the old commit loads the working tree's {}; "
                                                           "let it find that by a relative path",
                                                           file.string()));
        }
    }
}

// A kept program is not built again, so the figures of its build are those of that time.
BuildOutcome OldCode::recorded_build(const SuiteJob& planned) const {
    const Series* series = baseline_.series_of(planned);
    const auto recorded = [&](std::string_view metric) {
        const Column* column = series != nullptr ? series->find(metric) : nullptr;
        return column != nullptr && column->size() > 0 ? (*column)[0] : Reading::absent(Missing::not_counted);
    };
    const Reading time = recorded(metrics::compile_time);
    BuildOutcome outcome{time.present() ? time.value() : std::numeric_limits<double>::quiet_NaN()};
    for (const Extraction& extraction : planned.benchmark->extractions) {
        if (extraction.source == Extraction::Source::build) {
            outcome.extracted.emplace_back(extraction.metric, recorded(extraction.metric));
        }
    }
    return outcome;
}

} // namespace pmubench
