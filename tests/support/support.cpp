#include "tests/support/support.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/io/result_file.h"
#include "analysis/model/functions.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace pmubench::test {

// Property tests draw the same cases every time, unless RC_PARAMS asks for others.
[[maybe_unused]] const int rapidcheck_seeded = setenv("RC_PARAMS", "seed=1", 0);

Finished Sandbox::run(const std::vector<std::string>& command) const {
    const TemporaryFolder captured;
    const std::string out = captured / "out";
    const std::string err = captured / "err";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);
    posix_spawn_file_actions_addchdir_np(&actions, folder_.path().c_str());

    const char* inherited = std::getenv("PATH");
    std::string search = "PATH=" + std::filesystem::path(pmubench_path()).parent_path().string() + ":" +
                         (inherited != nullptr ? inherited : "/usr/bin:/bin");
    std::vector<char*> words{const_cast<char*>("env"), search.data()};
    for (const std::string& word : command) {
        words.push_back(const_cast<char*>(word.c_str()));
    }
    words.push_back(nullptr);

    pid_t child = 0;
    const int failure = posix_spawnp(&child, "env", &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (failure != 0 || waitpid(child, &status, 0) != child) {
        throw Error("cannot run " + command.front());
    }
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(out), read_file(err)};
}

Finished Sandbox::pmubench(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), pmubench_path());
    return run(arguments);
}

Finished Sandbox::shell(const std::string& script) const {
    return run({"sh", "-c", script});
}

std::string Sandbox::path(const std::string& name) const {
    return name.empty() ? folder_.path() : folder_ / name;
}

std::string Sandbox::write(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories(std::filesystem::path(path(name)).parent_path());
    std::ofstream(path(name), std::ios::binary) << content;
    return path(name);
}

std::string Sandbox::save(const std::string& name, const Result& result) const {
    std::ostringstream text;
    write_result(text, result);
    return write(name, text.str());
}

std::string Sandbox::read(const std::string& name) const {
    return read_file(path(name));
}

bool Sandbox::exists(const std::string& name) const {
    return std::filesystem::exists(path(name));
}

bool is_installed(const std::string& program) {
    return Sandbox().shell("command -v " + program).status == 0;
}

Series series_of(std::string benchmark, const std::vector<std::pair<std::string, std::vector<double>>>& columns,
                 Labels labels) {
    Series series{.key = {std::move(benchmark), std::move(labels)}};
    for (const auto& [metric, values] : columns) {
        Column& column = series.column(metric);
        for (const double value : values) {
            column.add(Reading::of(value));
        }
    }
    return series;
}

Result result_of(std::vector<Series> series) {
    Result result{.series = std::move(series)};
    nest_functions(result);
    return result;
}

testing::AssertionResult contains(std::string_view text, std::string_view part) {
    if (text.find(part) != std::string_view::npos) {
        return testing::AssertionSuccess() << "'" << part << "' is in:\n" << text;
    }
    return testing::AssertionFailure() << "'" << part << "' is not in:\n" << text;
}

std::string error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

} // namespace pmubench::test
