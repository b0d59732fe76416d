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

  /// Whether the bytes are in bounds. That is `true` unless the group is checked.
  Code fits(Code offset, uint64_t bytes, Code size);

  /// Some bytes at a distance from the group's start in one lane.
  struct Range {
    Code offset;  ///< Null in a span.
    Code pointer;
    Code inBounds;
  };
  Range range(unsigned lane, passes::Window window);
  passes::Window window(unsigned firstLane, unsigned lanes) const { return windowOf(group_, shape_, firstLane, lanes); }
  /// How far the group's start in a lane is from the start of its run's window.
  int64_t positionInWindow(unsigned lane) const;
  /// Whether the offsets are as their shape says. That is `true` unless the shape is a guess.
  Code shapeHolds();

  /// Whether all lanes have the same base and size.
  bool isOneBuffer() const;
  /// Whether all of the group's bytes are in bounds in every active lane, where each has a buffer of its own.
  Code allFit();
  /// Each lane's pointer to the group's start, as chunks of i64.
  Parts pointers();

  /// Gives the address of the element at a position in the group. `otherwise` stands in if that is out of bounds.
  using ElementAt = llvm::function_ref<Code(uint32_t position, Code otherwise)>;
  /// Runs `body` for each active lane in ascending order. It may be emitted twice.
  void forEachLane(llvm::function_ref<void(Code lane, ElementAt)> body);
  /// The same, with a test of the bounds for each element. It is emitted once.
  void forEachLaneChecking(llvm::function_ref<void(Code lane, ElementAt)> body);

 private:
  Batch& batch_;
  llvm::IRBuilder<>& b;
  const passes::AccessGroup& group_;
  const ir::Inst* leader_;
  const ir::Inst* offset_;
  const passes::Shape& shape_;
  std::optional<Prediction> prediction_;  ///< Made by `shapeHolds`.
};

}  // namespace lanewise::backend
