#pragma once

#include "analysis/verdict/paired.h"

// What `ab` needs beyond comparison.h.
namespace pmubench {

// Keys of Design::settings.
namespace design_settings {
inline constexpr const char* seed = "seed";
inline constexpr const char* comparisons = "comparisons"; // gated ones, as assumed while measuring
inline constexpr const char* startup = "startup";         // the command that does no work
} // namespace design_settings

// As `compare_variants`, while more runs may follow. The metrics that the options name need not be there.
Comparison look_at_variants(const Result& result, const GateOptions& options, const Look& look);

} // namespace pmubench
