#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pmubench {

// Follows the output of go test for how the process of each package ends.
class GoEndings {
  public:
    struct Failed {
        std::string name; // with its prefix Benchmark; empty when no benchmark is to blame
        std::string cause;
    };
    struct Ending {
        std::string package; // where the last line names it
        std::vector<Failed> failures;
        bool has_results = false;
        bool cut_short = false; // it has a header, but nothing says how it ended
    };

    // A name without its result. Go has started to time it if `timed`; else it may be a parent, or be skipped.
    void announce(std::string_view name, bool timed);
    bool is_timing() const { return timed_; }
    void see_result(std::string_view name);
    void see_failure(std::string_view name);
    void see_skip();
    // Returns the end of the package before, if this header line is the first of another.
    std::optional<Ending> see_header();
    // Any other line, or the text after a name. Returns the end of the package, if this is its last line.
    std::optional<Ending> see_text(std::string_view text);
    bool is_crashing() const { return !cause_.empty(); }
    Ending end();

  private:
    void give_up_announced(const std::string& cause);

    Ending ending_;
    std::string announced_, cause_;
    bool timed_ = false, has_header_ = false, has_verdict_ = false;
    bool any_failed_ = false; // in any package
};

} // namespace pmubench
