#include "collector/harness/plain.h"

#include "analysis/base/descriptor.h"

#include <cstring>
#include <fcntl.h>
#include <unistd.h>

namespace pmubench {

bool looks_like_google_benchmark(const std::string& path) {
    // The shared library's name, and the static one's usage text. Put together here, or pmubench would look like one.
    const std::string stem = std::string("benchmark");
    const std::string signs[] = {"lib" + stem + ".so", "lib" + stem + "_main.so", "[--" + stem + "_list_tests="};
    constexpr off_t searched_limit = off_t{256} << 20;
    constexpr off_t overlap = 64;
    constexpr off_t block_size = 1 << 16;

    const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    std::string block(block_size, '\0');
    for (off_t offset = 0; file && offset < searched_limit; offset += block_size - overlap) {
        const ssize_t size = ::pread(file.get(), block.data(), block.size(), offset);
        if (size <= 0 || (offset == 0 && !block.starts_with("\177ELF"))) {
            break;
        }
        for (const std::string& sign : signs) {
            if (::memmem(block.data(), static_cast<std::size_t>(size), sign.data(), sign.size()) != nullptr) {
                return true;
            }
        }
    }
    return false;
}

bool PlainRuns::adapt(Collector& /*collector*/, std::vector<Workload>& sides) {
    benchmark_ = sides.front().key.benchmark;
    if (const std::string path = sides.front().program_file(); path != last_program_.first) {
        last_program_ = {path, looks_like_google_benchmark(path)};
    }
    return true;
}

void PlainRuns::conclude(Result& result) {
    if (last_program_.second) {
        result.notes.push_back({"harness-detected",
                                "this is a Google Benchmark program, which runs fewer iterations of slower code, so "
                                "figures for the whole process mislead; use --harness google-benchmark",
                                benchmark_});
    }
}

} // namespace pmubench
