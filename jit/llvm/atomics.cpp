// The lanes of a batch go in ascending order. Only memory that other threads share needs an atomic instruction.
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "jit/llvm/addresses.h"
#include "jit/llvm/emitters.h"
#include "jit/llvm/orders.h"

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
    if (group_.pattern != passes::Pattern::Scalar) return laneByLane();
    if (op_ < AtomicOp::Exchange) return combined();
    inst_->access().space == ir::Space::Local || inst_->type == ir::Type::F16 ? laneByLane() : inOneExchange();
  }

 private:
  /// LLVM leaves open what these give for two zeros and for a signalling NaN, so they are spelled out.
  bool isFloatExtreme() const { return op_ == AtomicOp::FMin || op_ == AtomicOp::FMax; }

  Code combine(Code old, Code value) {
    if (!isFloatExtreme()) return llvm::buildAtomicRMWValue(operation_, b, old, value);
    Code isBetter = op_ == AtomicOp::FMin ? b.CreateFCmpOLT(value, old) : b.CreateFCmpOGT(value, old);
    return b.CreateSelect(b.CreateOr(isBetter, b.CreateFCmpUNO(old, old)), value, old);
  }

  /// Returns what was there before.
  Code apply(Code pointer, Code value, Code compared) {
    // Elsewhere a half is held as its bits.
    if (inst_->type == ir::Type::F16) value = b.CreateBitCast(value, b.getHalfTy());
    return b.CreateBitCast(update(pointer, value, compared), type_);
  }

  Code updatePlainly(Code pointer, Code value, Code compared) {
    Code old = batch_.load(value->getType(), pointer);
    const bool compares = op_ == AtomicOp::CompareExchange;
    batch_.store(compares ? b.CreateSelect(b.CreateICmpEQ(old, compared), value, old) : combine(old, value), pointer);
    return old;
  }

  Code update(Code pointer, Code value, Code compared) {
    const ir::Access access = inst_->access();
    if (access.space == ir::Space::Local) return updatePlainly(pointer, value, compared);
    if (isFloatExtreme()) {
      return exchangeFor(pointer, [&](Code old) { return combine(b.CreateBitCast(old, value->getType()), value); });
    }
    const llvm::AtomicOrdering order = orderingOf(access);
    if (op_ != AtomicOp::CompareExchange)
      return b.CreateAtomicRMW(operation_, pointer, value, {}, order, scopeOf(access));
    const llvm::AtomicOrdering ifUnequal = llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(order);
    return b.CreateExtractValue(b.CreateAtomicCmpXchg(pointer, compared, value, {}, order, ifUnequal, scopeOf(access)),
                                0);
  }

  void laneByLane() {
    const LaneReader compared(batch_, inst_->args[ir::kCompared]);
    const auto body = [&](Code lane, Addresses::ElementAt at) {
      if (results_ && group_.checked) batch_.store(llvm::Constant::getNullValue(type_), nowhere_);
      Code old = apply(at(0, nowhere_), value_(lane), compared(lane));
      if (results_) batch_.store(old, b.CreateGEP(type_, results_, lane));
    };
    // A lane's update of shared memory takes no more instructions than the loop around it would.
    const bool isShort = inst_->access().space == ir::Space::Local && !group_.checked && addresses_.isOneBuffer();
    if (isShort && addresses_.predicate()->isConst(1)) {
      const LaneReader offsetOf(batch_, inst_->args[ir::kOffset]);
      for (unsigned lane = 0; lane < batch_.width; ++lane) {
        Code pointer = b.CreatePtrAdd(addresses_.base(), b.CreateZExt(offsetOf(b.getInt64(lane)), b.getInt64Ty()));
        body(b.getInt64(lane), [&](uint32_t, Code) { return pointer; });
      }
    } else {
      addresses_.forEachLane(body);
    }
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
    ifAnyLaneHappens(range, run);
  }

  /// Replaces a word by `next` of it, and starts again if another thread has changed it meanwhile. Returns what was
  /// there.
  Code exchangeFor(Code pointer, llvm::function_ref<Code(Code)> next) {
    const ir::Access access = inst_->access();
    const llvm::AtomicOrdering order = orderingOf(access);
    const llvm::AtomicOrdering ifUnequal = llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(order);
    llvm::Type* word = b.getIntNTy(8 * group_.bytes);
    llvm::BasicBlock* attempt = batch_.newBlock();
    b.CreateBr(attempt);
    b.SetInsertPoint(attempt);
    llvm::LoadInst* original = b.CreateAlignedLoad(word, pointer, llvm::Align(group_.bytes));
    original->setAtomic(llvm::AtomicOrdering::Monotonic, scopeOf(access));
    Code replacement = b.CreateBitCast(next(original), word);
    Code exchange = b.CreateAtomicCmpXchg(pointer, original, replacement, {}, order, ifUnequal, scopeOf(access));
    llvm::BasicBlock* done = batch_.newBlock();
    b.CreateCondBr(b.CreateExtractValue(exchange, 1), done, attempt);
    b.SetInsertPoint(done);
    return original;
  }

  /// At one address, the lanes act on a copy, which then replaces the original.
  void inOneExchange() {
    const Addresses::Range range = addresses_.range(0, {0, group_.bytes});
    const LaneReader compared(batch_, inst_->args[ir::kCompared]);
    const auto run = [&] {
      Code copy = batch_.temporary(group_.bytes);
      exchangeFor(range.pointer, [&](Code original) {
        batch_.store(original, copy);
        batch_.forEachLane(addresses_.predicate(), [&](Code lane) {
          Code old = updatePlainly(copy, value_(lane), compared(lane));
          if (results_) batch_.store(old, b.CreateGEP(type_, results_, lane));
        });
        return batch_.load(original->getType(), copy);
      });
      return results_ ? batch_.reload(type_, results_) : Parts();
    };
    ifAnyLaneHappens(range, run);
  }

  void ifAnyLaneHappens(const Addresses::Range& range, llvm::function_ref<Parts()> run) {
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
