#include "jit/llvm/addresses.h"

namespace lanewise::backend {

Addresses::Addresses(Batch& batch, const passes::AccessGroup& group)
    : batch_(batch),
      b(batch.b),
      group_(group),
      leader_(group.leader),
      offset_(leader_->args[ir::kOffset]),
      shape_(batch.shapes[offset_]) {}

Parts Addresses::offsets() {
  Parts chunks = batch_.chunks(offset_);
  if (group_.leaderPosition == 0) return chunks;
  for (Code& chunk : chunks) chunk = b.CreateSub(chunk, batch_.splat(b.getInt32(group_.leaderPosition)));
  return chunks;
}

Code Addresses::fits(Code offset, uint64_t bytes, Code size) {
  if (!group_.checked) return b.getTrue();
  return b.CreateICmpSLE(b.CreateZExt(offset, b.getInt64Ty()),
                         b.CreateSub(b.CreateZExt(size, b.getInt64Ty()), b.getInt64(bytes)));
}

Addresses::Range Addresses::range(unsigned lane, passes::Window window) {
  // The constants are gathered from the offset, its shape and the window, so that neighbouring accesses share the rest.
  const bool peels = offset_->op == ir::Op::Add && offset_->args[1]->isConst() && shape_.isExact();
  const ir::Inst* root = peels ? offset_->args[0] : offset_;
  const passes::Shape& rootShape = batch_.shapes[root];
  const unsigned anchor = rootShape.isExact() ? lane / rootShape.run * rootShape.run : lane;
  const uint32_t constant = (peels ? offset_->args[1]->imm : 0) + (anchor != lane ? rootShape.offset(lane) : 0) +
                            window.start - group_.leaderPosition;
  Code variable = prediction_ ? prediction_->scalar(root, anchor) : batch_.scalar(root, anchor);
  Code offset = constant == 0 ? variable : b.CreateAdd(variable, b.getInt32(constant));

  // An offset below 2 GiB, less a small constant, has not wrapped as a signed number. The constant then folds into the
  // instruction's address.
  if (!group_.checked && !isRaw() && constant < (1U << 30)) {
    return {offset, batch_.at(b.CreatePtrAdd(base(lane), b.CreateSExt(variable, b.getInt64Ty())), constant),
            b.getTrue()};
  }
  return {offset, b.CreatePtrAdd(base(lane), b.CreateZExt(offset, b.getInt64Ty())),
          fits(offset, window.bytes, size(lane))};
}

int64_t Addresses::positionInWindow(unsigned lane) const {
  const unsigned first = lane / group_.run * group_.run;
  return shape_.distance(first, lane) - window(first, group_.run).start;
}

Code Addresses::shapeHolds() {
  if (!shape_.guessed) return b.getTrue();
  if (Prediction::isPossible(batch_.shapes, offset_)) return prediction_.emplace(batch_, offset_).holds();
  Parts firsts;
  for (unsigned lane = 0; lane < batch_.width; lane += group_.run) firsts.push_back(batch_.scalar(offset_, lane));
  Parts agree = batch_.spread(firsts, shape_);
  const Parts actual = batch_.chunks(offset_);
  for (unsigned i = 0; i < batch_.chunkCount; ++i) agree[i] = batch_.toMask(b.CreateICmpEQ(agree[i], actual[i]));
  // Where the window's bounds are tested, it need not be where the inactive lanes point.
  if (group_.checked && !predicate()->isConst()) {
    const Parts active = batch_.chunks(predicate());
    for (unsigned i = 0; i < batch_.chunkCount; ++i) agree[i] = b.CreateOr(agree[i], b.CreateNot(active[i]));
  }
  return batch_.all(agree);
}

Addresses::OfLane::OfLane(Addresses& addresses)
    : addresses_(addresses),
      base_(addresses.batch_, addresses.leader_->args[ir::kBase]),
      size_(addresses.batch_, addresses.leader_->args[ir::kSize]),
      offset_(addresses.batch_, addresses.offset_) {}

Code Addresses::OfLane::operator()(Code lane, uint32_t position, Code otherwise) const {
  llvm::IRBuilder<>& b = addresses_.b;
  const passes::AccessGroup& group = addresses_.group_;
  Code offset = b.CreateAdd(offset_(lane), b.getInt32(position - group.leaderPosition));
  Code pointer = b.CreatePtrAdd(b.CreateIntToPtr(base_(lane), b.getPtrTy()), b.CreateZExt(offset, b.getInt64Ty()));
  return group.checked ? b.CreateSelect(addresses_.fits(offset, group.elementBytes, size_(lane)), pointer, otherwise)
                       : pointer;
}

}  // namespace lanewise::backend
