#include "analysis/base/text.h"
#include "analysis/derive/derive.h"
#include "analysis/history/history_notes.h"
#include "analysis/report/document/numbers.h"
#include "collector/cli/commands/history.h"
#include "collector/cli/options/gate_options.h"
#include "collector/cli/options/input_options.h"
#include "collector/cli/options/result_options.h"
#include "collector/system/shell_words.h"

#include <algorithm>
#include <csignal>
#include <ctime>
#include <filesystem>
#include <fmt/core.h>
#include <ostream>

namespace pmubench {
namespace {

struct HistoryAddSettings {
    HistoryPlace place;
    ResultIdentity identity;
    Labels labels;
    ReadOptions read;
    ViewSettings view;
    GateOptions configured;
    bool quiet = false;
};

// Stores results in one transaction, which starts with the first of them, so that bad input creates no database.
class HistoryAdder {
  public:
    explicit HistoryAdder(const HistoryAddSettings& settings) : settings_(settings) {}

    void add(Result result, const std::string& file) {
        add_labels(result, settings_.labels);
        if (!settings_.view.definitions.empty() || !settings_.view.includes.empty()) {
            settings_.view.apply(result);
            settings_.view.require_matches(result);
        }
        const std::vector<ThresholdRule>& rules = settings_.configured.file_thresholds;
        result.thresholds.insert(result.thresholds.end(), rules.begin(), rules.end());
        for (Result& part : identify_result(std::move(result), settings_.identity, notes_)) {
            store(std::move(part), file);
        }
    }

    void commit(std::ostream& out) {
        if (!store_) {
            throw Error("there is nothing to store: the files hold no benchmarks");
        }
        store_->commit();
        if (settings_.quiet) {
            return;
        }
        const std::string present = present_ > 0 ? fmt::format("; {} already there", format_count(present_)) : "";
        out << printable(fmt::format("Added {} to {}{}", count_of(added_, "result"), store_->path(), present)) << '\n';
        for (const Note& note : notes_) {
            out << fmt::format("note [{}]: {}\n", note.code.text(), printable(note.message));
        }
    }

  private:
    void store(Result result, const std::string& file) {
        if (const std::optional<std::int64_t> time = result.context.time; time && is_future_time(*time)) {
            throw Error(fmt::format("{}: {} is over a day ahead of this machine's clock; correct the time or the clock",
                                    file, Night::of(result.context).title()));
        }
        if (!store_) {
            store_.emplace(settings_.place.path, HistoryStore::Access::create);
            removed_ = store_->list(true);
            for (const StoredResult& earlier : store_->list()) {
                earlier_.emplace(earlier.night_id, earlier.id);
            }
        }
        const std::string machine = valid_utf8(result.context.machine);
        const bool has_time = result.context.time.has_value();
        const bool is_new = store_->timeline(machine).nights.empty();
        note_if_removed(result);
        const std::optional<std::size_t> night = store_->add(std::move(result), now_);
        ++(night ? added_ : present_);
        if (!has_time) {
            add_once(notes_, {"no-time", "a result that has no time is filed under the present, and only once for "
                                         "each commit; --time says when it was measured"});
        }
        if (!night) {
            return;
        }
        if (is_new) {
            notes_.push_back(new_machine_note(machine));
        }
        note_corrected(store_->timeline(machine), *night);
        const std::span<const Night> nights = store_->timeline(machine).nights;
        for (Note& note : notes_on_context(*night > 0 ? nights.subspan(*night - 1, 2) : nights.first(1))) {
            add_once(notes_, std::move(note));
        }
    }

    std::string command_for(std::string_view verb, std::int64_t id) const {
        return fmt::format("pmubench history {} --db {} --id {}", verb, quote_word(store_->path()), id);
    }

    void note_if_removed(const Result& result) {
        const auto twin = removed_.empty() ? std::nullopt : store_->find_twin(as_stored(result), result.context.time);
        if (twin && std::ranges::count(removed_, *twin, &StoredResult::id) > 0) {
            notes_.push_back({"result-removed",
                              fmt::format("result {} is the same, but was removed and stays so; to bring it back: {}",
                                          *twin, command_for("restore", *twin))});
        }
    }

    // Only the last is named: a night that is run three times has had the advice for the first already.
    void note_corrected(const StoredTimeline& timeline, std::size_t night) {
        std::optional<std::pair<std::int64_t, std::size_t>> last;
        for (const std::size_t other :
             earlier_.empty() ? std::vector<std::size_t>{} : nights_corrected_by(timeline, night)) {
            const auto [first, end] = earlier_.equal_range(timeline.night_id(other));
            if (first != end) {
                last = {std::prev(end)->second, other};
            }
        }
        if (!last) {
            return;
        }
        const Night& corrected = timeline.nights[last->second];
        const std::string command =
            earlier_.count(timeline.night_id(last->second)) == 1
                ? command_for("remove", last->first)
                : command_for("remove", last->first) + ", or the id of another of that night's parts";
        notes_.push_back(
            {"night-repeated",
             fmt::format("{} was measured already, and both results now count; if this one corrects it: {}",
                         corrected.title(), command)});
    }

    const HistoryAddSettings& settings_;
    std::vector<StoredResult> removed_;
    std::multimap<std::int64_t, std::int64_t> earlier_; // the results that were there before, by their night
    const std::int64_t now_ = std::time(nullptr);
    std::optional<HistoryStore> store_;
    std::size_t added_ = 0, present_ = 0;
    std::vector<Note> notes_;
};

// Closing the history after reading it as a file would drop the locks that SQLite holds on it.
void refuse_history_as_input(const std::string& history, const std::string& input) {
    std::error_code absent;
    const std::filesystem::path folder = std::filesystem::absolute(history, absent).parent_path();
    const bool is_listed = !std::filesystem::path(history).filename().string().starts_with('.');
    if (std::filesystem::equivalent(input, history, absent) ||
        (is_listed && std::filesystem::equivalent(input, folder, absent))) {
        throw Error(fmt::format("{}: is or holds the history itself; name the results to be stored", input));
    }
}

ExitCode add_to_history(const HistoryAddSettings& settings, const Invocation& invocation) {
    settings.place.require_path();
    if (invocation.files().empty()) {
        throw Error("history add needs a file to store; see 'pmubench history add --help'");
    }
    // A limit on the file size is then an error with a message, like a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
    HistoryAdder adder(settings);
    for (const std::string& file : invocation.files()) {
        refuse_history_as_input(settings.place.path, file);
        for_each_result(file, settings.read, [&](Result result) { adder.add(std::move(result), file); });
    }
    adder.commit(invocation.console.out);
    return ExitCode::passed;
}

} // namespace

Command history_add_command() {
    const auto settings = std::make_shared<HistoryAddSettings>();
    ResultIdentity& identity = settings->identity;
    Command command{
        .name = "add",
        .summary = "Store results of any format; the history is created on first use",
        .usage = {"--db FILE [OPTIONS] FILE..."},
        .examples = {"pmubench history add --db lab.db tonight.json",
                     "pmubench history add --db lab.db gbench.json --commit 4f2a91c --time 2026-03-01 --machine m7i",
                     "pmubench history add --db lab.db years.csv"},
        .options = {settings->place.database_option(),
                    text_option("--commit", "COMMIT", "The commit that was measured", identity.commit),
                    time_option("--time", "When it was measured, such as 2026-03-01T02:00Z", identity.time),
                    text_option("--machine", "NAME", "The class of machine that measured it", identity.machine),
                    label_option(settings->labels), config_option(settings->configured, settings->view.definitions),
                    flag("-q,--quiet", "Print nothing but errors", settings->quiet)},
        .run = [settings](const Invocation& invocation) { return add_to_history(*settings, invocation); }};
    append(command.options, options_named(settings->view.options(), {"--define", "--include"}));
    append(command.options, read_options(settings->read));
    return command;
}

} // namespace pmubench
