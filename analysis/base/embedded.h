#pragma once

#include <string_view>
#include <vector>

namespace pmubench {

// A data file that the build put inside the program.
struct EmbeddedFile {
    std::string_view name, content;
};

} // namespace pmubench
