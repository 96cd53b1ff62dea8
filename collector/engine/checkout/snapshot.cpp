#include "collector/engine/checkout/snapshot.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "collector/engine/checkout/file_kind.h"
#include "collector/profile/code_hash.h"
#include "collector/system/shell_words.h"

#include <fmt/core.h>

#include <fstream>
#include <map>
#include <set>

namespace pmubench {
namespace {

namespace fs = std::filesystem;

// From the entries of `ls-tree` or `ls-files --stage`: each submodule's path and commit.
std::map<std::string, std::string> submodules_among(const std::vector<std::string>& entries) {
    std::map<std::string, std::string> found;
    for (const std::string& entry : entries) {
        if (const std::size_t tab = entry.find('\t'); entry.starts_with("160000 ")) {
            const std::vector<std::string_view> fields = split(std::string_view(entry).substr(0, tab), ' ');
            found[entry.substr(tab + 1)] = fields.at(fields.at(1) == "commit" ? 2 : 1);
        }
    }
    return found;
}

std::vector<std::string> submodules_in_use(const Git& git) {
    std::vector<std::string> paths;
    for (const auto& submodule : submodules_among(git.list({"ls-files", "-z", "--stage"}))) {
        if (fs::exists(git.folder / submodule.first / ".git")) {
            paths.push_back(submodule.first);
        }
    }
    return paths;
}

// By its .git alone, since a submodule may have lost its working tree.
std::optional<std::string> ask_layer(const Snapshot::Layer& layer, std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"--git-dir=.", "--work-tree=."});
    return Git{layer.git_folder}.answer(arguments);
}

// The keys and values of `git config` that match.
std::vector<std::pair<std::string, std::string>> settings_of(const Snapshot::Layer& layer, const std::string& file,
                                                             const std::string& pattern) {
    std::vector<std::pair<std::string, std::string>> settings;
    const std::string text = ask_layer(layer, {"config", "-z", file, "--get-regexp", pattern}).value_or("");
    for (const std::string_view entry : split(text, '\0')) {
        if (const std::size_t end = entry.find('\n'); end != std::string_view::npos) {
            settings.emplace_back(entry.substr(0, end), entry.substr(end + 1));
        }
    }
    return settings;
}

// Empty for a submodule that the user has never fetched. It stays an empty folder, as in the working tree.
fs::path git_folder_of_submodule(const fs::path& top, const Snapshot::Layer& parent, const std::string& path) {
    for (const auto& [key, value] : settings_of(parent, "--blob=" + parent.commit + ":.gitmodules", R"(\.path$)")) {
        const std::size_t name = key.find('.') + 1;
        fs::path kept = parent.git_folder / "modules" / key.substr(name, key.rfind('.') - name);
        if (value == path && fs::exists(kept / "objects") && !fs::exists(top / parent.place / path / ".git")) {
            return kept;
        }
    }
    const fs::path folder = top / parent.place / path;
    return fs::exists(folder / ".git") ? Git{folder}.common_folder() : fs::path();
}

void add_commit(Snapshot& snapshot, const Snapshot::Layer& layer) {
    snapshot.layers.push_back(layer);
    const std::vector<std::string> folders = Git{layer.git_folder}.list(
        {"--git-dir=.", "--work-tree=.", "ls-tree", "-r", "-d", "-z", "--full-tree", layer.commit});
    for (const auto& [path, commit] : submodules_among(folders)) {
        const Snapshot::Layer inner{layer.place / path, git_folder_of_submodule(snapshot.origin, layer, path), commit};
        if (inner.git_folder.empty()) {
            continue;
        }
        if (!ask_layer(inner, {"cat-file", "-e", commit})) {
            throw Error(
                fmt::format("commit {} needs {} of the submodule {}; `git --git-dir={} fetch origin {}` fetches it",
                            short_commit(snapshot.commit()), short_commit(commit), inner.place.string(),
                            quote_word(inner.git_folder.string()), commit));
        }
        add_commit(snapshot, inner);
    }
}

void add_working_tree(Snapshot& snapshot, const fs::path& place) {
    const Git git{snapshot.origin / place};
    snapshot.layers.push_back({place, git.common_folder(), commit_named(git, "HEAD")});
    for (const std::string& entry :
         git.list({"status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=all"})) {
        snapshot.changes.push_back(place / entry.substr(3));
    }
    // Files that git was told not to look at may have changed too.
    for (const std::string& entry : git.list({"ls-files", "-z", "-v"})) {
        if (entry[0] != 'H' && fs::exists(git.folder / entry.substr(2))) {
            snapshot.changes.push_back(place / entry.substr(2));
        }
    }
    for (const std::string& path : submodules_in_use(git)) {
        add_working_tree(snapshot, place / path);
    }
}

std::vector<fs::path> files_below(const fs::path& top, const fs::path& place) {
    std::vector<fs::path> files;
    for (auto entry = fs::recursive_directory_iterator(top / place, fs::directory_options::skip_permission_denied);
         entry != fs::recursive_directory_iterator(); ++entry) {
        if (entry->path().filename() == ".git") {
            entry.disable_recursion_pending();
        } else if (entry->is_symlink() || entry->is_regular_file()) {
            files.push_back(entry->path().lexically_relative(top));
        }
    }
    return files;
}

void add_untracked(const fs::path& top, const fs::path& place, std::vector<UntrackedFile>& files) {
    const Git git{top / place};
    const std::vector<std::string> shown = git.list({"ls-files", "-z", "--others", "--exclude-standard"});
    const std::set<std::string> not_ignored(shown.begin(), shown.end());
    std::map<fs::path, bool> build_folders{{"", false}};
    const std::function<bool(const fs::path&)> is_built = [&](const fs::path& folder) {
        if (!build_folders.contains(folder)) {
            build_folders[folder] = is_built(folder.parent_path()) || is_build_folder(top / folder);
        }
        return build_folders.at(folder);
    };
    for (const std::string& name : git.list({"ls-files", "-z", "--others"})) {
        const fs::path path = place / name;
        const bool is_repository = name.ends_with('/');
        if (is_repository && is_built(path.parent_path())) { // such as a checkout in our own cache
            continue;
        }
        for (const fs::path& file : is_repository ? files_below(top, path) : std::vector{path}) {
            files.push_back({file, is_repository || !not_ignored.contains(name), is_built(file.parent_path())});
        }
    }
    for (const std::string& path : submodules_in_use(git)) {
        add_untracked(top, place / path, files);
    }
}

void check_out(const Snapshot::Layer& layer, const fs::path& folder) {
    fs::create_directories(folder);
    const Git git{folder};
    const bool is_sha256 = layer.commit.size() == 64;
    git.output({"init", "--quiet", "--template=", is_sha256 ? "--object-format=sha256" : "--object-format=sha1"});
    std::ofstream(folder / ".git/objects/info/alternates") << (layer.git_folder / "objects").string() << '\n';
    if (const std::optional<std::string> tags = ask_layer(layer, {"show-ref", "--tags"})) {
        std::ofstream(folder / ".git/packed-refs") << *tags << '\n';
    }
    if (fs::exists(layer.git_folder / "shallow")) {
        fs::copy_file(layer.git_folder / "shallow", folder / ".git/shallow");
    }
    // Filters and line ends shape the files, and a partial clone has to fetch some.
    std::vector<std::string> arguments;
    for (const auto& [key, value] : settings_of(layer, "--local", R"(^(remote\.|filter\.|core\.(autocrlf|eol)$))")) {
        arguments.insert(arguments.end(), {"-c", fmt::format("{}={}", key, value)});
    }
    arguments.insert(arguments.end(), {"read-tree", "--reset", "-u", "--no-recurse-submodules", layer.commit});
    git.output(arguments);
    git.output({"update-ref", "--no-deref", "HEAD", layer.commit});
}

} // namespace

Snapshot::Snapshot(const fs::path& top, const Source& source, const std::string& head) : origin(top) {
    if (!source.folder.empty()) {
        origin = fs::absolute(source.folder);
        changes = files_below(origin, "");
    } else if (!source.revision.empty()) {
        add_commit(*this, {"", Git{top}.common_folder(), commit_named({top}, source.revision, head)});
    } else {
        add_working_tree(*this, "");
        for (const UntrackedFile& file : untracked_files(top)) {
            if (!file.ignored && !file.in_build_folder && kind_of_file(top / file.path) == FileKind::code) {
                changes.push_back(file.path);
            }
        }
    }
    const std::set<fs::path> in_order(changes.begin(), changes.end());
    changes.assign(in_order.begin(), in_order.end());
    for (const Layer& layer : layers) {
        identity += fmt::format("{} {}\n", layer.commit, layer.place.string());
    }
    identity += digest_of_files(origin, changes);
}

void Snapshot::write_to(const fs::path& tree) const {
    fs::create_directories(tree);
    for (const Layer& layer : layers) {
        check_out(layer, tree / layer.place);
    }
    std::multimap<fs::file_time_type, fs::path> edited;
    for (const fs::path& file : changes) {
        const fs::file_status status = fs::symlink_status(origin / file);
        // Below what has become a link, the file is not ours to write.
        if (fs::weakly_canonical((tree / file).parent_path()) != (tree / file).parent_path()) {
            continue;
        }
        if (fs::is_regular_file(status) || fs::is_symlink(status)) {
            copy_into_place(origin / file, tree / file);
            if (!layers.empty() && fs::is_regular_file(status)) {
                edited.emplace(fs::last_write_time(tree / file), tree / file);
            }
        } else if (std::error_code absent; !fs::is_directory(fs::symlink_status(tree / file))) {
            fs::remove(tree / file, absent);
        }
    }
    // An edit must be newer than what was just checked out, or make would keep a tracked file that is made from it.
    for (const auto& entry : edited) {
        fs::last_write_time(entry.second, fs::file_time_type::clock::now());
    }
}

std::vector<UntrackedFile> untracked_files(const fs::path& top) {
    std::vector<UntrackedFile> files;
    add_untracked(top, "", files);
    return files;
}

std::string digest_of_files(const fs::path& top, const std::vector<fs::path>& files) {
    std::string text;
    for (const fs::path& file : files) {
        const fs::file_status status = fs::symlink_status(top / file);
        text += fmt::format("{} {:o} ", file.string(), static_cast<unsigned>(status.permissions()));
        if (fs::is_symlink(status)) {
            text += fs::read_symlink(top / file);
        } else if (fs::is_regular_file(status)) {
            constexpr std::uintmax_t largest_read = std::uintmax_t{64} << 20;
            text += fs::file_size(top / file) > largest_read ? stamp_of(top / file) : code_hash(read_file(top / file));
        }
    }
    return code_hash(text);
}

} // namespace pmubench
