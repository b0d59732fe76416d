#include "jit/llvm/prefetches.h"

#include <bit>

#include "jit/passes/streams.h"

namespace lanewise::backend {
namespace {

/// More than a core reads while memory answers.
constexpr uint64_t kLeastDistance = 4096;
/// From further ahead than this, lines could be evicted before their use.
constexpr uint64_t kMostDistance = 64 << 10;

/// For rows it leads to the same place in a later workgroup's, since another distance may lead to bytes that are about
/// to be read. If they are too long for that, it leads a fixed way along the row.
Code distanceFor(Batch& batch, const passes::Stream& stream) {
  constexpr unsigned kFractionBits = 8;
  llvm::IRBuilder<>& b = batch.b;
  Code pitch = b.getInt64(static_cast<uint64_t>(stream.pitch.factor * (1 << kFractionBits)));
  if (stream.pitch.times) pitch = b.CreateMul(pitch, b.CreateZExt(batch.scalar(stream.pitch.times), b.getInt64Ty()));
  pitch = b.CreateLShr(pitch, kFractionBits);
  if (stream.kind == passes::Stream::Tiles)
    return b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, pitch, b.getInt64(kLineBytes));
  Code zeros = b.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, pitch, b.getFalse());
  Code doublings =
      b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, zeros, b.getInt64(std::countl_zero(kLeastDistance)));
  return b.CreateSelect(b.CreateICmpULE(pitch, b.getInt64(kMostDistance)), b.CreateShl(pitch, doublings),
                        b.getInt64(kLeastDistance));
}

}  // namespace

void Prefetches::emit(const passes::AccessGroup& group) {
  const std::optional<passes::Stream> stream = streamOf(group, batch_.function, batch_.shapes);
  if (!stream) return;
  llvm::IRBuilder<>& b = batch_.b;
  const ir::Inst* base = group.leader->args[ir::kBase];
  ir::Value offset = group.leader->args[ir::kOffset];
  const passes::OffsetTerms terms = passes::termsOf(batch_.function, offset);
  const ir::Inst* root = terms.root;
  const uint32_t construct = batch_.shapes.tree().parent(group.leader)->id;
  Code ahead = b.CreateIntToPtr(b.CreateAdd(batch_.scalar(base), distanceFor(batch_, *stream)), b.getPtrTy());
  for (unsigned first = 0; first < batch_.width; first += group.run) {
    const int64_t start = terms.fromRoot(batch_.shapes, first) - group.leaderPosition;
    Code atRoot = b.CreatePtrAdd(ahead, b.CreateZExt(batch_.scalar(root, first), b.getInt64Ty()));
    for (unsigned lane = first; lane < first + group.run; ++lane) {
      const int64_t line = (start + batch_.shapes[offset].distance(first, lane)) & -int64_t{kLineBytes};
      if (lines_.emplace(construct, base->id, root->id, first, line).second) batch_.prefetch(batch_.at(atRoot, line));
    }
  }
}

}  // namespace lanewise::backend
