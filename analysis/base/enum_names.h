#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>

namespace pmubench {

// The enumerator whose name stands at its own index in `names`.
template <class Enum, std::size_t Count>
std::optional<Enum> enum_named(const std::array<std::string_view, Count>& names, std::string_view name) {
    for (std::size_t index = 0; index < Count; ++index) {
        if (names[index] == name) {
            return static_cast<Enum>(index);
        }
    }
    return std::nullopt;
}

} // namespace pmubench
