// The IR as text, for people and for tests.
//
//   %0:i32 = loop ^1 (%1 = 0) {
//     %2:bool = ule 10, %1
//     if ^2 %2 {
//       exit ^1 %1
//     }
//     store arg1, 64, lane*4, 1.5, true [local]
//     %3:i32 = add %1, 1
//     repeat %3
//   }
//
// A literal is an i32 or an f32 unless a type follows it, as in 4:i64. A constant for each lane is lane, lane*4 or
// <0 0 1 1>, which repeats. ^0 is the root. A jump with no values that ends its own construct's region is left out.
#pragma once

#include <string>
#include <string_view>

#include "jit/ir/function.h"

namespace lanewise::ir {

std::string print(const Function& function);

/// Reads through a Builder, so the result is folded. Text has no tables for `image` and `data`, so it cannot use them.
/// Throws an InputError that names the line.
Function parse(std::string_view text, unsigned width = 0);

inline constexpr std::array<std::string_view, 3> kSpaceNames{"global", "local", "constant"};
inline constexpr std::array<std::string_view, 3> kBoundsNames{"checked", "trusted", "raw"};
inline constexpr std::array<std::string_view, 4> kLocalityNames{"unknown", "rows", "sweep", "same"};
inline constexpr std::array<std::string_view, 5> kOrderNames{"none", "relaxed", "acquire", "release", "acquirerelease"};
inline constexpr std::array<std::string_view, 2> kScopeNames{"device", "thread"};
inline constexpr std::array<std::string_view, 13> kAtomicNames{
    "add", "and", "or", "xor", "umin", "umax", "smin", "smax", "exchange", "compareexchange", "fadd", "fmin", "fmax"};

}  // namespace lanewise::ir
