#pragma once

#include "analysis/history/check.h"

namespace pmubench {

class HistoryStore;

struct SiteRequest {
    std::string folder;
    std::string commit_url; // with {commit}; empty for no links
    std::string machine;    // empty for all
    GateOptions gate;
    HistoryView view;
};

struct WrittenSite {
    std::string front_page; // its path
    std::size_t benchmarks = 0;
    std::string headline; // "2 regressions, 1 failure"
};

// Throws what `write_site` would for the address and the folder, before any time is spent on measuring.
void check_site_request(const SiteRequest& request);

// Writes the history as static web pages. Whatever was added to the store must have been committed.
WrittenSite write_site(HistoryStore& store, const SiteRequest& request);

} // namespace pmubench
