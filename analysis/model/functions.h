#pragma once

#include "analysis/model/result.h"

// What profiles, comparisons and scaling agree on about the series of functions.
namespace pmubench::functions {

// The sum of all that is too small to be kept by name.
inline constexpr const char* other = "other";
inline constexpr const char* other_module = "[various]";

// Keys of Series::details.
inline constexpr const char* hash = "hash";                // of the function's code
inline constexpr const char* in_executable = "executable"; // present when the module is the measured program
inline constexpr const char* line_offset = "line-offset";  // lines from the start of the function
inline constexpr const char* cutoff = "cutoff:";           // on `other`, before a metric: the largest mean summed in it

inline bool is_other(const SeriesKey& key) {
    return value_of(key.labels, labels::function) == other && value_of(key.labels, labels::module) == other_module;
}

// What stands for the code of a module that has no symbol.
inline std::string unnamed_in(const std::string& module) {
    return module.starts_with('[') ? module : '[' + module + ']';
}

// The key of the benchmark that a function belongs to.
inline SeriesKey owner_of(SeriesKey key) {
    if (key.is_function()) {
        for (const char* label : {labels::function, labels::module, labels::line}) {
            key.labels.erase(label);
        }
    }
    return key;
}

} // namespace pmubench::functions
