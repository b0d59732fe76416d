// VkCompareOp, for the depth and stencil tests and for samplers.
#pragma once

#include "jit/abi/comparison.h"
#include "jit/ir/typed.h"

namespace lanewise::stages {

template <typename Number>
ir::Bool compare(abi::Comparison comparison, Number incoming, Number stored) {
  using abi::Comparison;
  switch (comparison) {
    case Comparison::Less: return incoming < stored;
    case Comparison::Equal: return incoming == stored;
    case Comparison::LessOrEqual: return incoming <= stored;
    case Comparison::Greater: return incoming > stored;
    case Comparison::NotEqual: return incoming != stored;
    case Comparison::GreaterOrEqual: return incoming >= stored;
    default: return {stored.builder(), stored.builder().boolean(comparison == Comparison::Always)};
  }
}

}  // namespace lanewise::stages
