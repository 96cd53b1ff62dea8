#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace pmubench {

// The general registers of the machine that pmubench is built for, by their DWARF numbers.
namespace cpu_registers {
#if defined(__aarch64__)
inline constexpr bool is_arm64 = true;
inline constexpr std::size_t frame_pointer = 29, return_address = 30, stack_pointer = 31, program_counter = 32;
inline constexpr std::uint64_t sampled = (std::uint64_t{1} << 33) - 1;
inline constexpr std::array<std::uint8_t, 33> in_sampled_order{0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                                               11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                                               22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
#else
inline constexpr bool is_arm64 = false;
inline constexpr std::size_t frame_pointer = 6, return_address = 16, stack_pointer = 7, program_counter = 16;
inline constexpr std::uint64_t sampled = 0xff01ff; // of asm/perf_regs.h: all but the flags and the segments
inline constexpr std::array<std::uint8_t, 17> in_sampled_order{0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                               8, 9, 10, 11, 12, 13, 14, 15};
#endif
#if defined(__aarch64__) || defined(__x86_64__)
inline constexpr bool are_known = true;
#else
inline constexpr bool are_known = false;
#endif
inline constexpr std::size_t count = in_sampled_order.size();
} // namespace cpu_registers

using Registers = std::array<std::uint64_t, cpu_registers::count>;

} // namespace pmubench
