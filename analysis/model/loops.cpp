#include "analysis/model/loops.h"

#include "analysis/base/text.h"
#include "analysis/model/functions.h"

#include <cmath>

namespace pmubench {

std::optional<int> loop_depth_of(const Series& flat) {
    const std::optional<double> depth = parse_number(value_of(flat.details, loop_depth_detail));
    return depth && std::abs(*depth) < INT32_MAX ? std::optional(static_cast<int>(*depth)) : std::nullopt;
}

} // namespace pmubench
