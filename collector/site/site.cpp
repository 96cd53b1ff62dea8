#include "collector/site/site.h"

#include "collector/site/pages.h"
#include "collector/site/site_assets.h"
#include "collector/site/site_folder.h"

#include <filesystem>

namespace pmubench {

void check_site_request(const SiteRequest& request) {
    const CommitLinks checked(request.commit_url);
    SiteFolder folder(request.folder);
    folder.stage(front_page_name, "");
    folder.stage(grid_page_name, "");
}

WrittenSite write_site(HistoryStore& store, const SiteRequest& request) {
    const SiteAssets assets;
    const JudgedLab lab(store, request);
    const PageContext context{lab, assets, CommitLinks(request.commit_url)};
    SiteFolder folder(request.folder);
    for (const auto& [name, content] : assets.files()) {
        folder.stage(name, content);
    }
    Morning morning(lab);
    read_benchmarks(lab, [&](const BenchmarkPast& benchmark) {
        const std::vector<Concern> concerns = concerns_of(lab, benchmark);
        folder.stage(benchmark.page, benchmark_page(context, benchmark, concerns));
        morning.add(benchmark, concerns);
    });
    morning.finish();
    folder.stage(grid_page_name, grid_page(context, morning));
    folder.stage(front_page_name, front_page(context, morning));
    folder.publish();
    return {std::filesystem::path(request.folder) / front_page_name, morning.tiles.size(), morning.headline()};
}

} // namespace pmubench
