#pragma once

#include "analysis/io/import/read_options.h"

namespace pmubench {

// Reads a file of any format, a folder of such files, or "-" for standard input. A plain table gives one result
// per machine, commit and time.
std::vector<Result> read_results(const std::string& path, const ReadOptions& options = {});

// The same, one at a time, so that only one is in memory.
void for_each_result(const std::string& path, const ReadOptions& options, const ResultSink& take);

// The same, merged into one.
Result read_result(const std::string& path, const ReadOptions& options = {});

// Reads text that is already in memory; errors call it `file`.
Result read_result_text(std::string text, const std::string& file, const ReadOptions& options = {});

// What --input-format accepts. All but "pmubench" are also the values of `Context::source`.
std::vector<std::string> input_format_names();

} // namespace pmubench
