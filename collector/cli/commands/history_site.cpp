#include "analysis/base/text.h"
#include "analysis/report/document/numbers.h"
#include "collector/cli/commands/history.h"
#include "collector/cli/options/gate_options.h"
#include "collector/cli/options/input_options.h"
#include "collector/site/site.h"

#include <fmt/core.h>
#include <ostream>

namespace pmubench {
namespace {

struct HistorySiteSettings {
    HistoryPlace place;
    ViewSettings view;
    SiteRequest site;
};

ExitCode write_history_site(HistorySiteSettings& settings, const Invocation& invocation) {
    const std::vector<std::string> folders = invocation.files();
    if (folders.size() != 1 || folders.front().empty()) {
        throw Error("one folder is needed for the site, as in 'pmubench history site --db lab.db site'");
    }
    settings.site.folder = folders.front();
    settings.site.machine = settings.place.machine;
    settings.site.view = {settings.view.definitions, settings.view.includes};
    HistoryStore store = settings.place.open(HistoryStore::Access::read);
    const WrittenSite site = write_site(store, settings.site);
    invocation.console.out << fmt::format("Wrote {}, with {}\n{}\n", printable(site.front_page),
                                          count_of(site.benchmarks, "benchmark"), site.headline);
    return ExitCode::passed;
}

} // namespace

Command history_site_command() {
    const auto settings = std::make_shared<HistorySiteSettings>();
    Command command{
        .name = "site",
        .summary = "Write static web pages: what needs attention, and every benchmark over time",
        .usage = {"--db FILE [OPTIONS] DIR"},
        .examples = {"pmubench history site --db lab.db site",
                     "pmubench history site --db lab.db site --commit-url 'https://example.org/repo/commit/{commit}'"},
        .options = {settings->place.database_option(), settings->place.machine_option(),
                    text_option("--commit-url", "URL", "Link each commit to this address, with its name for {commit}",
                                settings->site.commit_url),
                    config_option(settings->site.gate, settings->view.definitions)},
        .run = [settings](const Invocation& invocation) { return write_history_site(*settings, invocation); }};
    append(command.options,
           options_named(gate_options(settings->site.gate), {"--gate", "--threshold", "--min-change"}));
    append(command.options, options_named(settings->view.options(), {"--define", "--include"}));
    return command;
}

} // namespace pmubench
