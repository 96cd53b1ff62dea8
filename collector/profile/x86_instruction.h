#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace pmubench {

// As much of an x86-64 instruction as tells where it ends and whether it holds an address.
struct X86Instruction {
    enum class Address : std::uint8_t { none, branch, relative_data, maybe_absolute };
    std::size_t length = 0;
    Address address = Address::none;
    std::size_t address_at = 0, address_bytes = 0;
};

// Nothing when the code ends before the instruction does. A byte that starts no instruction stands alone.
std::optional<X86Instruction> decode_x86(std::string_view code);

} // namespace pmubench
