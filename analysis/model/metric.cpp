#include "analysis/model/metric.h"

#include "analysis/base/enum_names.h"

#include <array>

namespace pmubench {
namespace {

constexpr std::array<std::string_view, 3> better_names{"lower", "higher", "neither"};

} // namespace

std::string_view name_of(Better better) {
    return better_names.at(static_cast<std::size_t>(better));
}

std::optional<Better> parse_better(std::string_view name) {
    return enum_named<Better>(better_names, name);
}

} // namespace pmubench
