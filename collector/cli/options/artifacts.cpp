#include "collector/cli/options/artifacts.h"

#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "analysis/report/data/findings.h"
#include "analysis/verdict/outcome.h"
#include "collector/system/shell_words.h"

#include <filesystem>
#include <fmt/core.h>
#include <ostream>
#include <set>

namespace pmubench {
namespace {

std::string bisect_parameters(const Comparison& comparison) {
    std::set<std::string_view> regressed;
    std::vector<std::string> parameters;
    for (const ComparisonRow& row : comparison.rows) {
        if (outcome_of(row) == Outcome::regressed && regressed.insert(row.key->benchmark).second) {
            parameters.push_back("++benchmarks " + quote_word(printable(row.key->benchmark)));
        }
    }
    return "extra_build_params=" + join(parameters, " ") + '\n';
}

} // namespace

void check_artifacts_folder(const std::string& folder) {
    std::error_code error;
    std::filesystem::create_directories(folder, error);
    if (error) {
        throw Error(fmt::format("cannot create the folder '{}': {}", folder, error.message()));
    }
    check_writable(folder + '/' + regressions_file);
}

void write_artifacts(const Comparison& comparison, const GateOptions& gate) {
    std::map<std::string, std::string> files = finding_files(comparison, gate);
    files["extra-bisect-params"] = bisect_parameters(comparison);
    for (const auto& file : files) {
        const std::string path = gate.artifacts + '/' + file.first;
        std::error_code error;
        if (!file.second.empty()) {
            write_atomically(path, [&](std::ostream& out) { out << file.second; });
        } else if (std::filesystem::remove(path, error); error) {
            throw Error(fmt::format("cannot remove the stale '{}': {}", path, error.message()));
        }
    }
}

} // namespace pmubench
