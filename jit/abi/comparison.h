// The test that depth, stencil and a comparison sampler make.
#pragma once

#include <cstdint>

namespace lanewise::abi {

/// In the order of VkCompareOp: bits 0, 1 and 2 say whether less, equal and greater pass.
enum class Comparison : uint8_t { Never, Less, Equal, LessOrEqual, Greater, NotEqual, GreaterOrEqual, Always };

}  // namespace lanewise::abi
