// Finds data races and uninitialized reads in shared memory.
//
// The barriers of a workgroup divide its run into epochs. For each granule of shared memory, a shadow holds who last
// stored to it, who loaded it and who used it atomically, each with the epoch. Two invocations race if they meet in one
// epoch. The shadow lies behind the shader's own variables, so it starts as zeros and its accesses have their shapes.
#pragma once

#include "jit/frontend/checks/checks.h"

namespace lanewise::frontend {

class ShadowMemory {
 public:
  /// Enlarges the shader's shared memory. `granule` is 1, 2 or 4 bytes, and no scalar there is smaller. `initialized`
  /// are the variables that have an initializer.
  ShadowMemory(Context& context, uint32_t granule, std::vector<Extent> initialized);

  void access(const Object& pointer, std::span<const Extent> extents, Use use, ir::Bool isInBounds);
  /// After an incomplete barrier the epochs disagree, so those who passed it report no more races.
  void passBarrier(ir::Bool isIncomplete);

  /// An atomic and then a fence may order an invocation after any other. It reports no race until the next barrier.
  void noteAtomic() { hasUsedAtomic_.set(true); }
  void noteFence() { hasAcquired_.set(hasAcquired_.get() | hasUsedAtomic_.get()); }

 private:
  enum Plane : uint8_t { kStores, kLoads, kAtomics };
  struct Findings;

  ir::Memory plane(Plane which) const;
  ir::UInt read(Plane which, ir::UInt offset) const;
  ir::UInt ownRecord() const;
  ir::UInt recordOfSeveral() const;
  ir::Bool isOfOthers(ir::UInt record) const;
  void visit(ir::UInt offset, Use use, std::optional<Plane> marked, Findings& findings) const;
  void report(const Findings& findings, std::string_view access, ir::Bool isInBounds) const;

  Context& context_;
  ir::Builder& b;
  uint32_t granule_;
  std::vector<Extent> initialized_;
  uint32_t start_;
  uint32_t planeBytes_;
  ir::Var<ir::UInt> epoch_;
  ir::Var<ir::Bool> hasUsedAtomic_;
  ir::Var<ir::Bool> hasAcquired_;
};

}  // namespace lanewise::frontend
