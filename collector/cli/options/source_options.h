#pragma once

#include "collector/cli/options/request_options.h"

namespace pmubench {

// --build, --cache and --cache-size: for the commands that check revisions out and build them.
struct SourceOptions {
    std::string build;

    Options options(CacheOptions& cache);
    // That of --suite, or of --build and the command, with a baseline and a candidate. The caller adds their sources.
    Suite suite(const Invocation& invocation, RequestOptions& shared) const;
};

} // namespace pmubench
