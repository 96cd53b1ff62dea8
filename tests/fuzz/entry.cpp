#include "analysis/base/descriptor.h"
#include "analysis/base/file.h"
#include "tests/fuzz/fuzz.h"

#include <cstdint>
#include <sys/mman.h>
#include <unistd.h>

namespace pmubench {

void require(bool holds, std::string_view property) {
    if (!holds) {
        throw std::logic_error("this does not hold: " + std::string(property));
    }
}

void require_no_error(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        throw std::logic_error(error.what());
    }
}

std::size_t choice_of(std::string_view input, std::size_t choices) {
    return std::hash<std::string_view>()(input) % choices;
}

std::string file_holding(std::string_view content) {
    static Descriptor file;
    file = Descriptor(memfd_create("input", MFD_CLOEXEC));
    require_no_error([&] { write_all(file.get(), content, "a file in memory"); });
    return "/proc/self/fd/" + std::to_string(file.get());
}

} // namespace pmubench

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
    try {
        pmubench::fuzz({reinterpret_cast<const char*>(bytes), size});
    } catch (const pmubench::Error&) {
        // Refusing bad input is right.
    }
    return 0;
}
