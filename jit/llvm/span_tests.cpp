#include "jit/llvm/span_tests.h"

#include <bit>

#include "jit/llvm/support.h"
#include "jit/passes/streams.h"

namespace lanewise::backend {
namespace {

/// More than a core reads while memory answers.
constexpr uint64_t kLeastDistance = 4096;
/// From further ahead than this, lines could be evicted before their use.
constexpr uint64_t kMostDistance = 64 << 10;

/// A prefetch goes to the same place in a later workgroup's rows, since another distance may lead to bytes that are
/// about to be read. For rows too long for that, it goes a fixed way along the row.
Code distanceFor(Batch& batch, const passes::Slope& pitch) {
  constexpr unsigned kFractionBits = 8;
  llvm::IRBuilder<>& b = batch.b;
  Code bytes = b.getInt64(static_cast<uint64_t>(pitch.factor * (1 << kFractionBits)));
  if (pitch.times) bytes = b.CreateMul(bytes, b.CreateZExt(batch.scalar(pitch.times), b.getInt64Ty()));
  bytes = b.CreateLShr(bytes, kFractionBits);
  Code zeros = b.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, bytes, b.getFalse());
  Code doublings =
      b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, zeros, b.getInt64(std::countl_zero(kLeastDistance)));
  return b.CreateSelect(b.CreateICmpULE(bytes, b.getInt64(kMostDistance)), b.CreateShl(bytes, doublings),
                        b.getInt64(kLeastDistance));
}

}  // namespace

void SpanTests::prefetch(const passes::Span& span, Code start) {
  const std::optional<passes::Slope> pitch = streamPitchOf(span, batch_.shapes);
  if (!pitch) return;
  Code ahead = b.CreatePtrAdd(start, distanceFor(batch_, *pitch));
  const uint32_t construct = batch_.shapes.tree().parent(span.first)->id;
  for (const auto [first, bytes] : span.windows) {
    for (int64_t line = first & -int64_t{kLineBytes}; line < first + static_cast<int64_t>(bytes); line += kLineBytes) {
      if (prefetched_.emplace(construct, span.first->args[ir::kBase]->id, span.root->id, span.lane, line).second)
        batch_.prefetch(batch_.at(ahead, line - span.start));
    }
  }
}

void SpanTests::open(const passes::Span& span) {
  if (batch_.spanPointers.contains(&span)) return;
  Code base = b.CreateIntToPtr(batch_.scalar(span.first->args[ir::kBase]), b.getPtrTy());
  Code size = batch_.scalar(span.first->args[ir::kSize]);
  Code offset = span.root ? batch_.scalar(span.root, span.lane) : b.getInt32(0);
  if (span.start != 0) offset = b.CreateAdd(offset, b.getInt32(static_cast<uint32_t>(span.start)));
  Code direct = b.CreatePtrAdd(base, b.CreateZExt(offset, b.getInt64Ty()));
  prefetch(span, direct);
  const auto copy = [&] {
    return Parts{batch_.callSupport(kCopyWindow, {batch_.copyOf(span), base, size, offset, b.getInt32(span.bytes()),
                                                  b.getInt32(span.elementBytes)})};
  };
  batch_.spanPointers[&span] = batch_.either(
      batch_.fits(offset, span.bytes(), size), Batch::Odds::Likely, [&] { return Parts{direct}; }, copy)[0];
}

}  // namespace lanewise::backend
