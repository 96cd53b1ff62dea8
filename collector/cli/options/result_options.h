#pragma once

#include "analysis/model/result.h"
#include "collector/cli/options/command.h"

// The options that say whose result it is, and where it is saved.
namespace pmubench {

Option label_option(Labels& target);
// Gives every series these labels, in place of any that have the same names.
void add_labels(Result& result, const Labels& labels);

// -o
Option output_option(std::string help, std::string& path);

} // namespace pmubench
