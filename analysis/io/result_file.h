#pragma once

#include "analysis/model/result.h"

#include <iosfwd>

namespace pmubench {

// pmubench's own file, described in docs/result-file.md.
inline constexpr int result_file_version = 1;

// With `one_line`, the document ends at its only newline, so that results can be appended to a journal.
void write_result(std::ostream& out, const Result& result, bool one_line = false);
void save_result(const std::string& path, const Result& result);

// Whether a file that starts with this text is one of ours.
bool looks_like_result(std::string_view start);
Result parse_result(std::string text, const std::string& file);

} // namespace pmubench
