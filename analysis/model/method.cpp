#include "analysis/model/method.h"

namespace pmubench {

std::string measuring_method(const Context& context, const Series& series) {
    if (const auto own = series.details.find(method_detail); own != series.details.end()) {
        return own->second;
    }
    return context.details.contains(simulator_detail) ? "simulate"
           : context.details.contains(regions_detail) ? "regions"
                                                      : "";
}

std::optional<MethodDifference> method_difference(const Context& first, const Context& second) {
    if (!first.is_live() || !second.is_live()) {
        return std::nullopt;
    }
    for (const auto& [detail, option] : {std::pair{regions_detail, "--regions"}, {simulator_detail, "--simulate"}}) {
        if (const bool in_first = first.details.contains(detail); in_first != second.details.contains(detail)) {
            return MethodDifference{option, in_first};
        }
    }
    return std::nullopt;
}

} // namespace pmubench
