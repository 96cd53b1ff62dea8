#include "collector/engine/kept/kept_program.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "collector/profile/code_hash.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include <fstream>

namespace pmubench {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kept_detail = "kept ";

bool is_kept_digest(std::string_view name) {
    return name.size() == code_hash("").size() && name.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// The copies are put under these paths in a folder of ours, which none may lead out of.
bool is_plain_absolute(const fs::path& path) {
    return path.is_absolute() && path.lexically_normal().native() == path.native();
}

bool is_whole_record(const KeptProgram& kept) {
    const auto is_sound = [](const auto& file) {
        return is_plain_absolute(file.first) && file.first.has_filename() && is_kept_digest(file.second);
    };
    return !kept.command.empty() && kept.store.find('/') == std::string::npos && kept.files.contains(kept.program) &&
           is_plain_absolute(kept.directory) && is_plain_absolute(kept.invoked) && kept.invoked.has_filename() &&
           std::ranges::all_of(kept.files, is_sound);
}

} // namespace

// Shell words, each KEY:VALUE.
std::string KeptProgram::to_text() const {
    if (has_failed || !refusal.empty()) {
        return has_failed ? "failed:" : quote_word("refusal:" + refusal);
    }
    std::vector<std::string> words{"store:" + store, "environment:" + environment, "directory:" + directory.string(),
                                   "invoked:" + invoked.string(), "program:" + program.string()};
    for (const std::string& word : command) {
        words.push_back("word:" + word);
    }
    for (const std::string& name : asked_by_path) {
        words.push_back("asked:" + name);
    }
    for (const auto& [key, digests] :
         {std::pair{"file", &files}, {"code", &named_code}, {"system", &system_libraries}}) {
        for (const auto& [path, digest] : *digests) {
            words.push_back(fmt::format("{}:{}:{}", key, digest, path.string()));
        }
    }
    return quote_words(words);
}

KeptProgram KeptProgram::from_text(std::string_view text) {
    KeptProgram kept;
    const std::map<std::string_view, std::string*> texts{
        {"refusal", &kept.refusal}, {"store", &kept.store}, {"environment", &kept.environment}};
    const std::map<std::string_view, fs::path*> paths{
        {"directory", &kept.directory}, {"invoked", &kept.invoked}, {"program", &kept.program}};
    const std::map<std::string_view, Digests*> lists{
        {"file", &kept.files}, {"code", &kept.named_code}, {"system", &kept.system_libraries}};
    const auto halves = [](const std::string& word) {
        return std::pair(word.substr(0, word.find(':')), word.substr(word.find(':') + 1));
    };
    try {
        for (const std::string& word : split_words(text)) {
            const auto [key, value] = halves(word);
            if (texts.contains(key)) {
                *texts.at(key) = value;
            } else if (paths.contains(key)) {
                *paths.at(key) = value;
            } else if (lists.contains(key)) {
                (*lists.at(key))[halves(value).second] = halves(value).first;
            } else if (key == "word") {
                kept.command.push_back(value);
            } else if (key == "asked") {
                kept.asked_by_path.insert(value);
            } else if (key == "failed") {
                return {.has_failed = true};
            }
        }
    } catch (const Error&) { // an open quote
        kept = {};
    }
    if (!kept.refusal.empty() || !is_whole_record(kept)) {
        return {.refusal = kept.refusal.empty() ? "its record in the result is damaged" : kept.refusal};
    }
    return kept;
}

std::map<std::string, KeptProgram> kept_programs(const Context& context) {
    std::map<std::string, KeptProgram> found;
    for (const auto& [key, text] : context.details) {
        if (key.starts_with(kept_detail)) {
            found[key.substr(kept_detail.size())] = KeptProgram::from_text(text);
        }
    }
    return found;
}

void record_kept_program(Context& context, const std::string& title, const KeptProgram& kept) {
    context.details[std::string(kept_detail) + title] = kept.to_text();
}

void KeptStore::add(KeptProgram& kept) const {
    std::error_code error;
    if (fs::create_directory(folder(), error)) {
        std::ofstream(folder() / ".gitignore") << "*\n";
    } else if (error) {
        throw Error(fmt::format("--keep: cannot create {}: {}", folder().string(), error.message()));
    }
    kept.store = folder().filename();
    for (auto& [file, digest] : kept.files) {
        const std::string bytes = read_file(file);
        digest = code_hash(bytes);
        const fs::path copy = folder() / digest;
        if (!fs::is_regular_file(copy) || read_file(copy) != bytes) {
            write_atomically(copy, [&](std::ostream& out) { out << bytes; });
        }
    }
}

std::string KeptStore::read(const KeptProgram& kept, const fs::path& file) const {
    const std::string& digest = kept.files.at(file);
    // The result may have been renamed without its folder, or be one of a folder of results.
    for (const fs::path& place : {folder(), result_.parent_path() / kept.store, result_ / kept.store}) {
        if (std::error_code absent; fs::is_regular_file(place / digest, absent)) {
            std::string bytes = read_file(place / digest);
            if (code_hash(bytes) != digest) {
                throw Error(
                    fmt::format("the copy of {}, {}, has been altered", file.string(), (place / digest).string()));
            }
            return bytes;
        }
    }
    throw Error(fmt::format("the copy of {}, {}, is lost", file.string(), (folder() / digest).string()));
}

std::string KeptStore::fault_of(const KeptProgram& kept) const {
    try {
        for (const auto& file : kept.files) {
            read(kept, file.first);
        }
    } catch (const Error& error) {
        return error.what();
    }
    return kept.refusal;
}

void KeptStore::remove_unused(const Context& saved) const {
    std::set<std::string> used;
    for (const auto& kept : kept_programs(saved)) {
        for (const auto& file : kept.second.files) {
            used.insert(file.second);
        }
    }
    std::error_code ignored; // a copy too many does no harm
    std::vector<fs::path> unused;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder(), ignored)) {
        if (const std::string name = entry.path().filename(); is_kept_digest(name) && !used.contains(name)) {
            unused.push_back(entry);
        }
    }
    // An earlier result that was renamed still counts on this folder.
    for (const fs::directory_entry& entry : fs::directory_iterator(fs::absolute(result_).parent_path(), ignored)) {
        if (!unused.empty() && entry.path().extension() == ".json" && entry.is_regular_file(ignored)) {
            std::ifstream other(entry.path());
            for (std::string line; std::getline(other, line);) {
                std::erase_if(unused, [&](const fs::path& copy) { return line.find(copy.filename()) != line.npos; });
            }
        }
    }
    for (const fs::path& copy : unused) {
        fs::remove(copy, ignored);
    }
}

} // namespace pmubench
