#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

namespace pmubench {

enum class ExitCode { passed = 0, regressed = 1, usage = 2, failed = 3, inconclusive = 4, interrupted = 130 };

// The one exception type. Its message is for the user, and is printed where the command line catches it.
class Error : public std::runtime_error {
  public:
    explicit Error(const std::string& message, ExitCode code = ExitCode::usage)
        : std::runtime_error(message), code_(code) {}

    // "FILE:LINE: cause"
    static Error at(std::string_view file, std::size_t line, std::string_view cause);
    // "action: the description of errno"
    static Error from_errno(std::string_view action, ExitCode code = ExitCode::usage);

    ExitCode code() const { return code_; }

  private:
    ExitCode code_;
};

} // namespace pmubench
