// Chooses the range of each input's seeded integers.
#pragma once

#include "command/bare/values.h"
#include "command/spirv/reflection.h"

namespace lanewise::bare {

// An input that reaches an index, a shift count, a divisor or a condition gets 1 to 15, which is fit for all of those.
// Any other gets 16 bits' worth, which exercises more of the arithmetic.
class IntegerRanges {
 public:
  explicit IntegerRanges(const spirv::Reflection& shader);

  IntegerRange of(spirv::Id variable) const {
    return delicate_.contains(variable) ? small_ : IntegerRange{1, UINT16_MAX};
  }
  IntegerRange small() const { return small_; }

  // Variables may share a location, and the narrowest of their ranges then holds for it.
  void narrow(std::map<uint32_t, IntegerRange>& ranges, uint32_t location, spirv::Id variable) const {
    if (!ranges.contains(location) || delicate_.contains(variable)) ranges[location] = of(variable);
  }

 private:
  IntegerRange small_{1, 15};
  std::set<spirv::Id> delicate_;
};

}  // namespace lanewise::bare
