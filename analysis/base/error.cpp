#include "analysis/base/error.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>

namespace pmubench {

Error Error::at(std::string_view file, std::size_t line, std::string_view cause) {
    return Error(fmt::format("{}:{}: {}", file, line, cause));
}

Error Error::from_errno(std::string_view action, ExitCode code) {
    return Error(fmt::format("{}: {}", action, std::strerror(errno)), code);
}

} // namespace pmubench
