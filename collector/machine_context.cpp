#include "collector/machine_context.h"

#include "analysis/io/file.h"
#include "analysis/text.h"
#include "collector/spawn/run_process.h"
#include "events/cpu.h"

#include <sys/utsname.h>

#include <ctime>
#include <filesystem>
#include <fstream>

namespace pmubench {
namespace {

bool is_commit_hash(std::string_view text) {
    return (text.size() == 40 || text.size() == 64) && text.find_first_not_of("0123456789abcdef") == std::string::npos;
}

// Nothing outside a repository.
std::optional<std::filesystem::path> find_git_entry(const std::string& start) {
    std::error_code error;
    for (auto folder = std::filesystem::canonical(start, error); !folder.empty(); folder = folder.parent_path()) {
        if (std::filesystem::exists(folder / ".git", error)) {
            return folder / ".git";
        }
        if (folder == folder.root_path()) {
            break;
        }
    }
    return std::nullopt;
}

std::string packed_reference(const std::filesystem::path& git_folder, const std::string& reference) {
    std::ifstream file(git_folder / "packed-refs");
    for (std::string line; std::getline(file, line);) {
        if (line.ends_with(' ' + reference)) {
            return line.substr(0, line.find(' '));
        }
    }
    return "";
}

// The usual layout is read here: starting git would add a fifth to the time that one short run takes.
std::string head_from_files(const std::filesystem::path& git_folder) {
    constexpr std::string_view prefix = "ref: ";
    std::string head = read_setting(git_folder / "HEAD").value_or("");
    if (head.starts_with(prefix)) {
        const std::string reference = head.substr(prefix.size());
        const std::optional<std::string> loose = read_setting(git_folder / reference);
        head = loose ? *loose : packed_reference(git_folder, reference);
    }
    return head;
}

} // namespace

std::string git_head(const std::string& folder) {
    const std::optional<std::filesystem::path> entry = find_git_entry(folder);
    if (!entry) {
        return "";
    }
    std::string head = head_from_files(*entry);
    if (!is_commit_hash(head)) { // a linked work tree, a submodule, or references kept in another form
        const Process git{.command = {"git", "rev-parse", "--verify", "HEAD"},
                          .directory = folder,
                          .timeout = 10,
                          .capture_output = true};
        head = std::string(trim(run_process(git).standard_output));
    }
    return is_commit_hash(head) ? head : "";
}

Context machine_context(const std::string& root) {
    utsname system{};
    uname(&system);
    Context context{.cpu = identify_cpu(root).name,
                    .kernel = system.release,
                    .host = system.nodename,
                    .commit = git_head("."),
                    .time = std::time(nullptr)};
    context.machine = context.cpu;
    return context;
}

} // namespace pmubench
