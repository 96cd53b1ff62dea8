#include "analysis/io/import/go_endings.h"

#include "analysis/base/pattern.h"
#include "analysis/base/text.h"
#include "analysis/base/text_input.h"

#include <utility>

namespace pmubench {

void GoEndings::give_up_announced(const std::string& cause) {
    ending_.failures.push_back({std::exchange(announced_, ""), cause});
    timed_ = false;
}

void GoEndings::announce(std::string_view name, bool timed) {
    if (timed_ && !timed) {
        return; // the running benchmark printed it
    }
    if (timed_) {
        give_up_announced(cause_.empty() ? "has no result" : std::exchange(cause_, ""));
    }
    announced_ = name;
    timed_ = timed;
    has_verdict_ = false;
}

void GoEndings::see_result(std::string_view name) {
    if (name != announced_) {
        announce(name, true);
    }
    see_skip();
    cause_.clear(); // a benchmark may print what a crash would, and go on
    ending_.has_results = true;
}

void GoEndings::see_failure(std::string_view name) {
    if (!timed_) {
        announced_ = name;
    }
    give_up_announced("failed");
}

void GoEndings::see_skip() {
    announced_.clear();
    timed_ = false;
}

// Go prints the header with the first result, and so after the failures of any benchmarks before that.
std::optional<GoEndings::Ending> GoEndings::see_header() {
    std::optional<Ending> before;
    if (ending_.has_results || has_verdict_ || timed_ || is_crashing()) {
        before = end();
    }
    has_header_ = true;
    return before;
}

std::optional<GoEndings::Ending> GoEndings::see_text(std::string_view text) {
    static const Pattern crash(R"(^(panic|fatal error|signal|SIG[A-Z]+): |^exit status (\d+|0x\w+)$|^\*\*\* Test )"
                               R"(|^--- FAIL: |^runtime: out of memory|^(Killed|Terminated|Segmentation fault)\b)");
    static const Pattern last_line(R"(^(ok|FAIL)\s+(\S+)(?:\s+(\[.*\])|\s+[\d.]+s\b.*|\s+\(cached\).*)?$)");
    text = trim(text.starts_with("^C") ? text.substr(2) : text);
    if (text == "PASS") {
        has_verdict_ = true;
        cause_.clear();
        announced_.resize(timed_ ? announced_.size() : 0);
    } else if (text == "FAIL") {
        // One more follows the last package if any has failed.
        has_verdict_ = true;
        cause_ = cause_.empty() && (!any_failed_ || ending_.has_results) ? "failed" : cause_;
    } else if (const auto parts = last_line.match(text);
               !parts.empty() && (parts[1] == "FAIL" || has_verdict_ || text.ends_with('s'))) {
        ending_.package = parts[2];
        has_verdict_ = true;
        if (parts[1] == "ok") {
            cause_.clear();
        } else if (cause_.empty()) {
            cause_ = parts[3].empty() ? "failed" : "failed: " + std::string(parts[3].substr(1, parts[3].size() - 2));
        }
        return end();
    } else if (cause_.empty() && crash.found_in(text)) {
        cause_ = "ended with " + excerpt(text);
    }
    return std::nullopt;
}

GoEndings::Ending GoEndings::end() {
    if (timed_ || (!announced_.empty() && (is_crashing() || !has_verdict_))) {
        give_up_announced(cause_.empty() ? "has no result" : cause_);
    } else if (is_crashing() && ending_.failures.empty()) {
        ending_.failures.push_back({"", cause_});
    }
    ending_.cut_short = has_header_ && ending_.has_results && !has_verdict_ && ending_.failures.empty();
    Ending ended = std::move(ending_);
    const bool any_failed = any_failed_ || !ended.failures.empty();
    *this = {};
    any_failed_ = any_failed;
    return ended;
}

} // namespace pmubench
