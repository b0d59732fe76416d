// The instruction sets that code is generated for.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lanewise::abi {

/// x86-64 levels 1, 3 and 4.
enum class Isa : uint8_t { Baseline, Avx2, Avx512 };

inline constexpr std::array<std::string_view, 3> kIsaNames{"baseline", "avx2", "avx512"};

/// The best one that this CPU and its operating system run.
inline Isa hostIsa() {
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("x86-64-v3")) return Isa::Baseline;
  return __builtin_cpu_supports("x86-64-v4") ? Isa::Avx512 : Isa::Avx2;
}

/// The 32-bit lanes of a vector register.
constexpr unsigned nativeLanes(Isa isa) { return 4U << static_cast<unsigned>(isa); }

}  // namespace lanewise::abi
