#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pmubench {

// Splits as a POSIX shell does, honouring quotes and backslashes, but expands nothing. An open quote is an error.
std::vector<std::string> split_words(std::string_view text);

// The words, such as "|" and ">", that `split_words` passes on and a shell would act on.
std::vector<std::string> shell_operators_in(std::string_view text);

// Text that a shell reads back as exactly this word, or these words. Plain words stay as they are.
std::string quote_word(std::string_view word);
std::string quote_words(const std::vector<std::string>& words);

// A path for a file-name pattern of Slurm or Valgrind, in which "%" starts a symbol.
std::string with_percent_doubled(std::string_view path);

// {"/bin/sh", "-c", script}
std::vector<std::string> shell_command(const std::string& script);

} // namespace pmubench
