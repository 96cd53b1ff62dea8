#include "collector/profile/perf_map.h"

#include "analysis/base/error.h"
#include "analysis/base/file.h"
#include "analysis/base/text.h"
#include "collector/profile/tally.h"

#include <charconv>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

namespace pmubench {
namespace {

constexpr std::size_t largest_perf_map = std::size_t{256} << 20;
constexpr std::size_t longest_generated_name = 1000;

bool take_hex_field(std::string_view& line, std::uint64_t& value) {
    line.remove_prefix(line.starts_with("0x") ? 2 : 0);
    const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), value, 16);
    line.remove_prefix(static_cast<std::size_t>(end - line.data()));
    const bool is_field = error == std::errc() && line.starts_with(' ');
    line = trim(line);
    return is_field;
}

std::string script_function_name(std::string_view function, std::string_view path) {
    return fmt::format("{} ({})", function, path.substr(path.rfind('/') + 1));
}

// "*parse /src/app.js:12:3", where the first sign is the tier. Only the line tells nameless functions apart.
std::string v8_function_name(std::string_view text) {
    text.remove_prefix(text.find_first_of("~^+*") == 0 ? 1 : 0);
    const std::size_t space = std::min(text.find(" /"), text.rfind(' '));
    if (space == std::string_view::npos) {
        return std::string(text);
    }
    const std::string_view function = text.substr(0, space);
    std::string_view path = text.substr(space + 1);
    for (int numbers = function.empty() ? 1 : 2; numbers > 0; --numbers) {
        const std::size_t colon = path.find_last_not_of("0123456789");
        path = colon != std::string_view::npos && path[colon] == ':' ? path.substr(0, colon) : path;
    }
    return script_function_name(function.empty() ? "<anonymous>" : function, path);
}

// A file of another user is not believed, nor one left by an earlier process with the same number.
std::string fresh_perf_map(std::uint32_t process, std::chrono::system_clock::time_point started) {
    const std::string path = fmt::format("/tmp/perf-{}.map", process);
    struct stat status {};
    if (lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
        (status.st_uid != geteuid() && status.st_uid != 0 && geteuid() != 0) ||
        status.st_mtime + 1 < std::chrono::system_clock::to_time_t(started)) {
        return {};
    }
    try {
        return read_file(path, largest_perf_map);
    } catch (const Error&) {
        return {}; // the code stays anonymous, and a note says so
    }
}

} // namespace

std::string generated_function_name(std::string_view listed) {
    for (const std::string_view kind :
         {"JS:", "LazyCompile:", "Function:", "Script:", "Eval:", "InterpretedFunction:"}) {
        if (listed.starts_with(kind) && !listed.substr(kind.size()).starts_with(':')) {
            return v8_function_name(listed.substr(kind.size()));
        }
    }
    if (const std::size_t colon = listed.find(':', 4); listed.starts_with("py::") && colon != std::string_view::npos) {
        return script_function_name(listed.substr(4, colon - 4), listed.substr(colon + 1));
    }
    return std::string(listed);
}

std::map<std::uint64_t, std::string> names_in_perf_map(std::string_view text, std::set<std::uint64_t> addresses) {
    std::map<std::uint64_t, std::string> names;
    while (!text.empty() && !addresses.empty()) { // from the end, so that each address is named once
        const std::size_t newline = text.rfind('\n');
        std::string_view line = text.substr(newline + 1);
        text = text.substr(0, newline == std::string_view::npos ? 0 : newline);
        std::uint64_t start = 0;
        std::uint64_t size = 0;
        if (!take_hex_field(line, start) || !take_hex_field(line, size) || line.empty()) {
            continue;
        }
        for (auto address = addresses.lower_bound(start); address != addresses.end() && *address - start < size;) {
            names.emplace(*address, valid_utf8(generated_function_name(line.substr(0, longest_generated_name))));
            address = addresses.erase(address);
        }
    }
    return names;
}

void name_generated_code(Tally& tally, std::chrono::system_clock::time_point started) {
    std::map<std::size_t, std::set<std::uint64_t>> sampled; // by file
    const auto want = [&](FilePlace place) {
        if (place != StackTally::cut_short && tally.files[place.file].generated_by != 0) {
            sampled[place.file].insert(place.offset);
        }
    };
    for (const auto& entry : tally.places) {
        want(entry.first);
    }
    for (const StackTally::Node& node : tally.stacks.nodes()) {
        want(node.place);
    }
    for (auto& [number, addresses] : sampled) {
        MappedFile& file = tally.files[number];
        file.generated_names = names_in_perf_map(fresh_perf_map(file.generated_by, started), std::move(addresses));
    }
}

} // namespace pmubench
