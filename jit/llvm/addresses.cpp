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
  return group_.checked ? batch_.fits(offset, bytes, size) : b.getTrue();
}

Addresses::Range Addresses::range(unsigned lane, passes::Window window) {
  if (const auto places = batch_.spans.placesOf(group_); !places.empty()) {
    const auto [span, start] = places[lane / group_.run];
    const int64_t position = start - span->start + shape_.distance(lane / group_.run * group_.run, lane) + window.start;
    return {nullptr, batch_.at(batch_.spanPointers.at(span), position), b.getTrue()};
  }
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

bool Addresses::isOneBuffer() const {
  const auto isUniform = [&](const ir::Inst* operand) { return batch_.shapes.isUniform(operand); };
  return std::ranges::all_of(leader_->args.first(ir::kOffset), isUniform);
}

Code Addresses::allFit() {
  if (!group_.checked) return b.getTrue();
  const Parts active = batch_.chunks(predicate());
  const Parts sizes = batch_.chunks(leader_->args[ir::kSize]);
  Parts strays = offsets();
  for (unsigned i = 0; i < batch_.chunkCount; ++i) {
    Code end = b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, sizes[i], batch_.splat(b.getInt32(group_.bytes - 1)));
    strays[i] = b.CreateAnd(batch_.toMask(b.CreateICmpUGE(strays[i], end)), active[i]);
  }
  return b.CreateNot(batch_.any(strays));
}

Parts Addresses::pointers() {
  Parts chunks = batch_.chunks(leader_->args[ir::kBase]);
  const Parts starts = offsets();
  for (unsigned i = 0; i < batch_.chunkCount; ++i) {
    chunks[i] = b.CreateAdd(chunks[i], b.CreateZExt(starts[i], chunks[i]->getType()));
  }
  return chunks;
}

void Addresses::forEachLane(llvm::function_ref<void(Code, ElementAt)> body) {
  if (isOneBuffer() || !group_.checked) return forEachLaneChecking(body);
  // Whole vectors test the bounds and add up the pointers, which leaves little for the loop.
  const auto direct = [&] {
    Code table = batch_.spill(pointers());
    batch_.forEachLane(predicate(), [&](Code lane) {
      Code start = batch_.load(b.getPtrTy(), b.CreateGEP(b.getPtrTy(), table, lane));
      body(lane, [&](uint32_t position, Code) { return batch_.at(start, position); });
    });
    return Parts();
  };
  batch_.either(allFit(), Batch::Odds::Likely, direct, [&] { return forEachLaneChecking(body), Parts(); });
}

void Addresses::forEachLaneChecking(llvm::function_ref<void(Code, ElementAt)> body) {
  const LaneReader base(batch_, leader_->args[ir::kBase]);
  const LaneReader size(batch_, leader_->args[ir::kSize]);
  const LaneReader offsetOf(batch_, offset_);
  batch_.forEachLane(predicate(), [&](Code lane) {
    body(lane, [&](uint32_t position, Code otherwise) {
      Code offset = b.CreateAdd(offsetOf(lane), b.getInt32(position - group_.leaderPosition));
      Code pointer = b.CreatePtrAdd(b.CreateIntToPtr(base(lane), b.getPtrTy()), b.CreateZExt(offset, b.getInt64Ty()));
      return group_.checked ? b.CreateSelect(fits(offset, group_.elementBytes, size(lane)), pointer, otherwise)
                            : pointer;
    });
  });
}

}  // namespace lanewise::backend
