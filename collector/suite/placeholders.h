#pragma once

#include "analysis/model/result.h"

namespace pmubench {

// Throws unless the name can stand in a placeholder and be a label.
void check_placeholder_name(const std::string& name);

// A placeholder is {name}. {{name}} stands for the text {name}, and the shell's ${name} is left alone.
std::vector<std::string> placeholder_names(std::string_view text);
// Values are inserted as they are, and never searched for further placeholders.
std::string fill_placeholders(std::string_view text, const Labels& values);
// The same for a shell command, in which each value stays one word and is never run.
std::string fill_shell_placeholders(std::string_view script, const Labels& values);

} // namespace pmubench
