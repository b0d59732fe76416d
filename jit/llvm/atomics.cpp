// The lanes of a batch take their turns in order. Only memory that other threads share needs a locked instruction.
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "jit/llvm/addresses.h"
#include "jit/llvm/emitters.h"

namespace lanewise::backend {
namespace {

using ir::AtomicOp;
using Rmw = llvm::AtomicRMWInst;

/// By AtomicOp.
constexpr Rmw::BinOp kOperations[] = {Rmw::Add, Rmw::And,  Rmw::Or,        Rmw::Xor,  Rmw::UMin, Rmw::UMax, Rmw::Min,
                                      Rmw::Max, Rmw::Xchg, Rmw::BAD_BINOP, Rmw::FAdd, Rmw::FMin, Rmw::FMax};
static_assert(std::size(kOperations) == static_cast<size_t>(AtomicOp::FMax) + 1);

class Atomic {
 public:
  Atomic(Batch& batch, const passes::AccessGroup& group, bool resultIsUsed)
      : batch_(batch),
        b(batch.b),
        group_(group),
        inst_(group.leader),
        op_(inst_->access().atomic),
        operation_(kOperations[static_cast<size_t>(op_)]),
        type_(batch.scalarType(inst_->type)),
        addresses_(batch, group),
        value_(batch, inst_->args[ir::kStored]),
        nowhere_(batch.temporary(group.bytes)),
        results_(resultIsUsed ? batch.spill(batch.zeroChunks(type_)) : nullptr) {}

  void emit() {
    const bool associative = op_ < AtomicOp::Exchange;
    if (associative && group_.pattern == passes::Pattern::Scalar) return combined();
    laneByLane();
  }

 private:
  Code combine(Code x, Code y) { return llvm::buildAtomicRMWValue(operation_, b, x, y); }

  /// Returns what was there before.
  Code apply(Code pointer, Code value, Code compared) {
    // Elsewhere a half is held as its bits.
    if (inst_->type == ir::Type::F16) value = b.CreateBitCast(value, b.getHalfTy());
    return b.CreateBitCast(update(pointer, value, compared), type_);
  }

  Code update(Code pointer, Code value, Code compared) {
    constexpr auto kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
    const bool compares = op_ == AtomicOp::CompareExchange;
    if (inst_->access().space == ir::Space::Local) {
      Code old = batch_.load(value->getType(), pointer);
      batch_.store(compares ? b.CreateSelect(b.CreateICmpEQ(old, compared), value, old) : combine(old, value), pointer);
      return old;
    }
    if (!compares) return b.CreateAtomicRMW(operation_, pointer, value, {}, kOrder);
    return b.CreateExtractValue(b.CreateAtomicCmpXchg(pointer, compared, value, {}, kOrder, kOrder), 0);
  }

  void laneByLane() {
    const Addresses::OfLane address(addresses_);
    const LaneReader compared(batch_, inst_->args[ir::kCompared]);
    batch_.forEachLane(addresses_.predicate(), [&](Code lane) {
      if (results_ && group_.checked) batch_.store(llvm::Constant::getNullValue(type_), nowhere_);
      Code old = apply(address(lane, 0, nowhere_), value_(lane), compared(lane));
      if (results_) batch_.store(old, b.CreateGEP(type_, results_, lane));
    });
    if (results_) batch_.define(inst_, batch_.reload(type_, results_));
  }

  Code identity() {
    const uint64_t sign = signBitOf(inst_->type);
    const uint64_t bits = op_ == AtomicOp::And || op_ == AtomicOp::UMin ? onesOf(inst_->type)
                          : op_ == AtomicOp::SMin                       ? sign - 1
                          : op_ == AtomicOp::SMax                       ? sign
                                                                        : 0;
    return b.getIntN(bitsOf(inst_->type), bits);
  }

  /// At one address, the lanes' values are combined first, and memory is touched once.
  void combined() {
    const Addresses::Range range = addresses_.range(0, {0, group_.bytes});
    const auto run = [&] {
      Code total = batch_.temporary(group_.bytes);
      batch_.store(identity(), total);
      batch_.forEachLane(addresses_.predicate(), [&](Code lane) {
        Code before = batch_.load(type_, total);
        if (results_) batch_.store(before, b.CreateGEP(type_, results_, lane));
        batch_.store(combine(before, value_(lane)), total);
      });
      Code old = apply(range.pointer, batch_.load(type_, total), nullptr);
      Parts chunks = results_ ? batch_.reload(type_, results_) : Parts();
      for (Code& chunk : chunks) chunk = combine(batch_.splat(old), chunk);
      return chunks;
    };
    const auto skip = [&] { return results_ ? batch_.zeroChunks(type_) : Parts(); };
    Code happens = batch_.both(range.inBounds, batch_.anyOf(addresses_.predicate()));
    batch_.define(inst_, batch_.either(happens, Batch::Odds::Even, run, skip));
  }

  Batch& batch_;
  llvm::IRBuilder<>& b;
  const passes::AccessGroup& group_;
  const ir::Inst* inst_;
  AtomicOp op_;
  Rmw::BinOp operation_;
  llvm::Type* type_;
  Addresses addresses_;
  LaneReader value_;
  Code nowhere_;  ///< Takes the atomics that are out of bounds.
  Code results_;
};

}  // namespace

void emitAtomic(Batch& batch, const passes::AccessGroup& group, bool resultIsUsed) {
  Atomic(batch, group, resultIsUsed).emit();
}

}  // namespace lanewise::backend
