// Tests a guessed shape with scalars alone. If the ends of a run of indices pass a clamp or a bounds test unchanged, so
// do all its lanes, and the vectors of offsets are needed only where the guess fails.
#pragma once

#include <map>

#include "jit/llvm/batch.h"

namespace lanewise::backend {

class Prediction {
 public:
  /// Whether the value is made of exact shapes, sums, scalings, clamps, and selects that guard an index.
  static bool isPossible(const passes::Shapes& shapes, const ir::Inst* value, int depth = kMaxDepth);

  Prediction(Batch& batch, const ir::Inst* value);

  /// Whether the value has its guessed shape. It may be false even so.
  Code holds() const { return holds_; }
  /// What a lane of the value, or of one that it is made of, is if the guess holds.
  Code scalar(const ir::Inst* value, unsigned lane);

 private:
  static constexpr int kMaxDepth = 8;
  /// Beyond this, one test of the whole condition is cheaper than a test of each of its terms.
  static constexpr unsigned kMaxTerms = 16;

  const Parts& firstsOf(const ir::Inst* value);
  void require(const ir::Inst* condition);
  /// `predicate` is an ordering, and `bound` is the same throughout each `run` lanes.
  void requireOrder(llvm::CmpInst::Predicate predicate, const ir::Inst* index, const ir::Inst* bound, unsigned run);

  Batch& batch_;
  llvm::IRBuilder<>& b;
  std::map<const ir::Inst*, Parts> firsts_;  ///< By run.
  Code holds_;
  unsigned terms_ = 0;
};

}  // namespace lanewise::backend
