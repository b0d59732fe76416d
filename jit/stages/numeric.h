// The conversions between a channel's bits and an f32 that Vulkan defines for each numeric format.
#pragma once

#include "jit/ir/typed.h"

namespace lanewise::stages {

ir::Float fromUnorm(ir::UInt value, unsigned bits);
ir::Float fromSnorm(ir::Int value, unsigned bits);
/// NaN gives zero.
ir::UInt toUnorm(ir::Float value, unsigned bits);
ir::Int toSnorm(ir::Float value, unsigned bits);

/// Floats of 10 and 11 bits, which have no sign, and of 16 and 32. `fromFloatBits` ignores the bits above a half.
ir::Float fromFloatBits(ir::UInt value, unsigned bits);
ir::UInt toFloatBits(ir::Float value, unsigned bits);

std::array<ir::Float, 3> fromSharedExponent(ir::UInt word);
ir::UInt toSharedExponent(std::array<ir::Float, 3> color);

/// For values from 0 to 1, and exact at both. The relative error of the first is below 2^-14, and the absolute error
/// of the second below 2^-16.
ir::Float srgbToLinear(ir::Float value);
ir::Float linearToSrgb(ir::Float value);
/// From a byte, and exact at both ends. The error is below 2^-13, and below a fiftieth of the step to the next byte.
ir::Float roughlyFromSrgb(ir::UInt byte);

}  // namespace lanewise::stages
