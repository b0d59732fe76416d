#include "jit/llvm/row_windows.h"

#include "target/llvm.h"

namespace lanewise::backend {

namespace Intrinsic = llvm::Intrinsic;

bool RowWindows::suit(const Batch& batch, const passes::AccessGroup& group) {
  return batch.target.permutedRegisters >= 2 && batch.chunkLanes == kLanes &&
         batch.function.laneOrder != ir::LaneOrder::Unrelated &&
         group.leader->access().locality == ir::Locality::Rows && group.leader->type == ir::Type::I32 &&
         batch.shapes.isUniform(group.leader->args[ir::kBase]);
}

RowWindows::RowWindows(Batch& batch, const passes::AccessGroup& group, Addresses& addresses)
    : batch_(batch),
      b(batch.b),
      group_(group),
      base_(addresses.base()),
      secondRow_(batch.function.laneOrder == ir::LaneOrder::Quads ? 2 : kLanes / 2),
      vectors_(group.bytes > 8 ? 2 : 1),
      offsets_(addresses.offsets()) {
  for (Code offsets : offsets_) {
    Code starts = batch.shuffle(offsets, nullptr, kLanes, [&](unsigned lane) { return rowOf(lane) * secondRow_; });
    Code bytes = b.CreateSub(offsets, starts);
    // A rotation divides by 4, and moves any remainder to the top.
    words_.push_back(b.CreateIntrinsic(bytes->getType(), Intrinsic::fshr, {bytes, bytes, batch.splat(b.getInt32(2))}));
  }
}

Code RowWindows::hold() const {
  Code farthest = batch_.largest(words_);
  return batch_.all(b.CreateICmpULE(farthest, batch_.splat(b.getInt32(vectors_ * kLanes - group_.bytes / 4))));
}

Parts RowWindows::load() const {
  const auto byRow = [&](Code first, Code second) {
    return batch_.shuffle(first, second, kLanes, [&](unsigned lane) { return rowOf(lane) * kLanes + lane; });
  };
  const auto splat = [&](unsigned value) { return batch_.splat(b.getInt32(value)); };
  Parts results;
  for (unsigned chunk = 0; chunk < batch_.chunkCount; ++chunk) {
    Parts windows;
    for (const unsigned lane : {0U, secondRow_}) {
      Code start = b.CreatePtrAdd(base_, b.CreateZExt(b.CreateExtractElement(offsets_[chunk], lane), b.getInt64Ty()));
      for (unsigned i = 0; i < vectors_; ++i)
        windows.push_back(batch_.load(words_[chunk]->getType(), batch_.at(start, int64_t{i} * 4 * kLanes)));
    }
    const auto pick = [&](unsigned first, Code indices) {
      return target::permute(b, {windows[first], windows[first + 1]}, indices);
    };
    for (const auto& member : group_.members) {
      const unsigned word = member.position / 4;
      Code indices = b.CreateAdd(words_[chunk], byRow(splat(word), splat(word + (vectors_ == 1 ? kLanes : 0))));
      results.push_back(vectors_ == 1 ? pick(0, indices) : byRow(pick(0, indices), pick(2, indices)));
    }
  }
  return results;
}

}  // namespace lanewise::backend
