// The addresses and bounds tests of a group of accesses, in the forms that loads, stores and atomics share.
#pragma once

#include "jit/llvm/prediction.h"

namespace lanewise::backend {

class Addresses {
 public:
  Addresses(Batch& batch, const passes::AccessGroup& group);

  const ir::Inst* predicate() const { return leader_->args.back(); }
  bool isRaw() const { return leader_->access().bounds == ir::Bounds::Raw; }
  bool isVolatile() const { return leader_->access().isVolatile; }
  Code base(unsigned lane = 0) { return b.CreateIntToPtr(batch_.scalar(leader_->args[ir::kBase], lane), b.getPtrTy()); }
  Code size(unsigned lane = 0) { return batch_.scalar(leader_->args[ir::kSize], lane); }
  /// The offset of the group's start in each lane.
  Parts offsets();

  /// Some bytes at a distance from the group's start in one lane.
  struct Range {
    Code offset;
    Code pointer;
    Code inBounds;
  };
  Range range(unsigned lane, passes::Window window);
  passes::Window window(unsigned firstLane, unsigned lanes) const { return windowOf(group_, shape_, firstLane, lanes); }
  /// How far the group's start in a lane is from the start of its run's window.
  int64_t positionInWindow(unsigned lane) const;
  /// Whether the offsets are as their shape says. That is `true` unless the shape is a guess.
  Code shapeHolds();

  /// Gives the address of one element of one lane inside Batch::forEachLane. It must be made before the loop.
  class OfLane {
   public:
    explicit OfLane(Addresses& addresses);
    /// `otherwise` stands in for an element that is out of bounds.
    Code operator()(Code lane, uint32_t position, Code otherwise) const;

   private:
    Addresses& addresses_;
    LaneReader base_, size_, offset_;
  };

 private:
  Code fits(Code offset, uint64_t bytes, Code size);

  Batch& batch_;
  llvm::IRBuilder<>& b;
  const passes::AccessGroup& group_;
  const ir::Inst* leader_;
  const ir::Inst* offset_;
  const passes::Shape& shape_;
  std::optional<Prediction> prediction_;  ///< Made by `shapeHolds`.
};

}  // namespace lanewise::backend
