// Loads of texels where each row of lanes reads a short range of memory, as when a picture is drawn upright. One or
// two vectors then hold all that the row needs, and a permutation takes the place of a load for each lane.
#pragma once

#include "jit/llvm/addresses.h"

namespace lanewise::backend {

class RowWindows {
 public:
  /// Unless two whole registers are permuted in one step, there is nothing to gain.
  static bool suit(const Batch& batch, const passes::AccessGroup& group);

  RowWindows(Batch& batch, const passes::AccessGroup& group, Addresses& addresses);

  /// Whether every lane's bytes lie in the window that starts at the first lane of its row.
  Code hold() const;
  /// If so: for each chunk, a vector for each member.
  Parts load() const;

 private:
  /// A chunk is two rows of eight lanes.
  static constexpr unsigned kLanes = 16;

  unsigned rowOf(unsigned lane) const { return lane / secondRow_ % 2; }

  Batch& batch_;
  llvm::IRBuilder<>& b;
  const passes::AccessGroup& group_;
  Code base_;
  unsigned secondRow_;  ///< Its first lane.
  unsigned vectors_;    ///< In a window.
  Parts offsets_;
  Parts words_;  ///< From the window's start to each lane's bytes. It is huge if they are not whole words on.
};

}  // namespace lanewise::backend
