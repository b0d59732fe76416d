// Decides where in scratch memory each cooperative matrix lies, so that few are ever copied.
#pragma once

#include <optional>

#include "jit/passes/tree.h"

namespace lanewise::passes {

/// A range of scratch memory.
struct MatrixPlace {
  uint32_t words = 0;  ///< Of one matrix. A variable's place has room for all its elements.
  uint64_t offset = 0;
  bool isPerBatch = false;  ///< It may be needed after a barrier. Otherwise the batches take turns in it.
};

class MatrixPlaces {
 public:
  /// Throws an ir::InputError if there are too many matrices.
  explicit MatrixPlaces(const ir::Function& function);

  /// Of a variable, or of a value that is no constant.
  const MatrixPlace& operator[](const ir::Inst* value) const { return places_[value]; }
  /// The `get` in whose element of a variable the value lies, if it has no place of its own.
  const ir::Inst* lenderOf(const ir::Inst* value) const { return lenders_[value]; }
  /// Loads whose places nothing else uses, so that they need not be repeated while their memory stays the same.
  std::span<const ir::Value> keptLoads() const { return kept_; }
  /// The offsets of each kind of place count from 0, and end here.
  uint64_t bytes(bool isPerBatch) const { return bytes_[isPerBatch ? 1 : 0]; }

 private:
  InstMap<MatrixPlace> places_;
  InstMap<const ir::Inst*> lenders_;
  ir::Values kept_;
  std::array<uint64_t, 2> bytes_{};
};

}  // namespace lanewise::passes
