#pragma once

#include "analysis/base/pattern.h"
#include "analysis/model/result.h"
#include "analysis/model/units.h"

namespace pmubench {

// A metric that a program or its build prints.
struct Extraction {
    enum class Source : std::uint8_t { output, standard_output, standard_error, build };
    enum class Take : std::uint8_t { last, first, sum, count };

    std::string metric;
    Pattern pattern; // its first group is the number, unless matches are counted
    MetricInfo info;
    UnitScale scale; // from what is printed to `info.unit`
    Source source = Source::output;
    Take take = Take::last;
};

class TomlValue;
// One [[benchmark.extract]] table.
Extraction parse_extraction(const TomlValue& table);

} // namespace pmubench
