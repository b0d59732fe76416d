// What the ways of loading a group share. Each way gives, for each chunk of lanes, one vector for each member.
#pragma once

#include "jit/llvm/addresses.h"

namespace lanewise::backend {

struct LoadSite {
  LoadSite(Batch& target, const passes::AccessGroup& loads);

  /// These are volatile if the group is.
  Code load(llvm::Type* type, Code pointer);
  Code loadVector(unsigned count, Code pointer) { return load(llvm::FixedVectorType::get(element, count), pointer); }
  /// One load for each lane of a chunk, of all the group's bytes; then the members are sorted into vectors.
  Parts transposed(llvm::function_ref<Code(unsigned)> pointerOf);

  Batch& batch;
  llvm::IRBuilder<>& b;
  const passes::AccessGroup& group;
  Addresses addresses;
  const bool inWords;  ///< Narrow members are loaded as the words that hold them.
  llvm::Type* const element;
  const uint32_t elementBytes;
  const unsigned lanes;  ///< In a chunk.
};

/// The window of each run. The offsets must have their shape.
class Windows {
 public:
  explicit Windows(LoadSite& site);

  Parts load();

 private:
  /// One that is out of bounds is replaced by a copy, so that the loads stand only once.
  Parts pointersOrCopies();
  std::optional<int64_t> startInLine() const;
  Parts loadFrom(const Parts& pointers);

  LoadSite& s;
  Parts offsets_;
  Parts pointers_;
  Code inBounds_;
};

/// Takes any offsets.
Parts loadScattered(LoadSite& s);

}  // namespace lanewise::backend
