// Walks a masked function. Every branch left in it is a real one, so constructs map straight onto blocks and phis.
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <utility>

#include "jit/abi/host_calls.h"
#include "jit/ir/error.h"
#include "jit/llvm/emitters.h"
#include "jit/llvm/orders.h"
#include "jit/llvm/prefetches.h"
#include "jit/passes/instructions.h"

namespace lanewise::backend {
namespace {

using ir::Inst;
using ir::Op;

/// Reports, prints and tests of the timeout are rare or slow, so the code around them should not pay for their spills.
bool callsHost(const ir::Region& region) {
  return std::ranges::any_of(region, [](const Inst* inst) {
    if (inst->op == Op::If) return callsHost(inst->nest->body);
    return inst->op == Op::Call && (inst->args[0]->isConst() || inst->imm == abi::kRareCall);
  });
}

/// So is a call of an image routine, which stands in a loop over the lanes' descriptors.
bool alwaysCalls(const ir::Region& region) {
  return std::ranges::any_of(region, [](const Inst* inst) {
    return inst->op == Op::Loop || inst->op == Op::Scope ? alwaysCalls(inst->nest->body) : inst->op == Op::Call;
  });
}

class Walker {
 public:
  explicit Walker(Batch& batch)
      : batch_(batch),
        b(batch.b),
        accesses_(batch.accesses),
        schedule_(batch.schedule),
        prefetches_(batch),
        labels_(batch.function),
        used_(batch.function),
        progress_(batch.function) {
    passes::forEachOperand(batch.function.root(), [&](const Inst* arg) { used_[arg] = true; });
  }

  void construct(const Inst* inst) {
    const ir::Nest& nest = *inst->nest;
    Labels& labels = labels_[inst];
    labels.end = receiver(nest.results);
    if (inst->op == Op::If) {
      llvm::BasicBlock* taken = batch_.newBlock();
      llvm::BasicBlock* otherwise = batch_.newBlock();
      b.CreateCondBr(batch_.scalar(inst->args[0]), taken, otherwise,
                     callsHost(nest.body) || alwaysCalls(nest.body)
                         ? llvm::MDBuilder(b.getContext()).createUnlikelyBranchWeights()
                         : nullptr);
      b.SetInsertPoint(taken);
      region(nest.body);
      b.SetInsertPoint(otherwise);
      region(nest.otherwise);
    } else {
      if (inst->op == Op::Loop) {
        labels.start = receiver(nest.parameters);
        jump(labels.start, inst);
        enter(labels.start, nest.parameters);
      }
      region(nest.body);
    }
    labels.end->moveAfter(b.GetInsertBlock());
    enter(labels.end, nest.results);
    if (batch_.shapes.tree().exits(inst).empty()) b.CreateUnreachable();
  }

 private:
  struct Labels {
    llvm::BasicBlock* start = nullptr;
    llvm::BasicBlock* end = nullptr;
  };

  enum class Progress : uint8_t { Waiting, CannotGoAhead, Emitted };

  /// A block that starts with the phis of these values.
  llvm::BasicBlock* receiver(std::span<const ir::Value> values) {
    llvm::BasicBlock* block = batch_.newBlock();
    for (const Inst* value : values) {
      if (schedule_.isOnlyInSlot(value)) continue;
      const passes::Shape& shape = batch_.shapes[value];
      Parts phis(shape.isExact() ? batch_.width / shape.run : batch_.chunkCount);
      llvm::Type* type = shape.isExact() ? batch_.scalarType(value->type) : batch_.chunkType(value->type);
      for (Code& phi : phis) phi = llvm::PHINode::Create(type, 2, "", block);
      batch_.define(value, phis);
    }
    return block;
  }

  void enter(llvm::BasicBlock* block, std::span<const ir::Value> receivers) {
    b.SetInsertPoint(block);
    for (const Inst* value : receivers) {
      if (!schedule_.isOnlyInSlot(value)) batch_.publish(value);
    }
  }

  /// Hands the operands of a jump or a loop to the block's phis, or to slots. All are read before any is written.
  void jump(llvm::BasicBlock* block, const Inst* inst) {
    const std::span<const ir::Value> receivers = passes::receiversOf(inst);
    std::vector<size_t> copied;
    auto phi = block->begin();
    for (size_t i = 0; i < receivers.size(); ++i) {
      if (schedule_.isOnlyInSlot(receivers[i])) {
        if (inst->args[i] != receivers[i] && !isWrittenByStrip(inst, i)) copied.push_back(i);
        continue;
      }
      for (Code part : batch_.partsLike(inst->args[i], receivers[i])) {
        llvm::cast<llvm::PHINode>(*phi++).addIncoming(part, b.GetInsertBlock());
      }
    }
    const auto isReplaced = [&](size_t i) { return inst->args[i]->op == Op::Parameter && inst->op == Op::Repeat; };
    std::vector<Parts> saved(receivers.size());
    for (const size_t i : copied) saved[i] = isReplaced(i) ? batch_.chunks(inst->args[i]) : Parts();
    for (const size_t i : copied)
      batch_.storeInSlot(receivers[i], isReplaced(i) ? saved[i] : batch_.chunks(inst->args[i]));
    b.CreateBr(block);
  }

  bool isWrittenByStrip(const Inst* jump, size_t operand) const {
    return lastStrip_ && lastStrip_->jump == jump &&
           schedule_.stripOf(jump->args[operand]) == schedule_.stripOf(lastStrip_->strip[0]);
  }

  void region(const ir::Region& code) {
    const std::span<const Step> steps = schedule_.stepsOf(code);
    for (size_t i = 0; i < steps.size(); ++i) {
      if (i == 0 || endsSpans(steps[i - 1])) openSpansAhead(steps.subspan(i));
      steps[i].inst ? emit(steps[i].inst) : batch_.inStrip(steps[i], [&] { strip(steps[i]); });
    }
  }

  static bool endsSpans(const Step& step) { return step.inst && passes::endsSpans(step.inst, ir::Space::Constant); }

  /// Each bounds test ends a block, and LLVM orders instructions only within one. So the tests of read-only buffers
  /// go first, and leave the vector code up to the next store or construct in one piece.
  void openSpansAhead(std::span<const Step> steps) {
    for (const Step& step : steps) {
      if (endsSpans(step)) return;
      if (!step.inst || step.inst->op != Op::Load || step.inst->access().space != ir::Space::Constant) continue;
      const auto isThere = [&](const Inst* value) { return !value || emitAhead(value); };
      for (const auto [span, start] : batch_.spans.placesOf(accesses_.groupOf(step.inst))) {
        if (span->hasVectors && std::ranges::all_of(step.inst->args.first(ir::kOffset), isThere) && isThere(span->root))
          emitSpanTest(batch_, *span);
      }
    }
  }

  /// Emits a value now, if it is scalar arithmetic on what is already there.
  bool emitAhead(const Inst* value) {
    if (value->kind() == ir::kLeaf || value->kind() == ir::kProjection) return true;
    if (progress_[value] != Progress::Waiting) return progress_[value] == Progress::Emitted;
    progress_[value] = Progress::CannotGoAhead;
    if (!isArithmetic(value->op) || !batch_.shapes[value].isExact() || schedule_.slotOf(value)) return false;
    if (!std::ranges::all_of(value->args, [&](const Inst* arg) { return emitAhead(arg); })) return false;
    emit(value);
    return true;
  }

  void emit(const Inst* inst) {
    if (std::exchange(progress_[inst], Progress::Emitted) == Progress::Emitted) return;
    instruction(inst);
    batch_.releaseTemporaries();
    for (const Inst* value : schedule_.definedBy(inst)) batch_.publish(value);
  }

  void strip(const Step& step) {
    lastStrip_ = &step;
    for (const Inst* inst : step.strip) emit(inst);
    for (size_t i = 0; step.jump && i < step.jump->args.size(); ++i) {
      if (!isWrittenByStrip(step.jump, i)) continue;
      batch_.storeInSlot(passes::receiversOf(step.jump)[i], batch_.chunks(step.jump->args[i]));
    }
  }

  void access(const Inst* inst) {
    const passes::AccessGroup& group = accesses_.groupOf(inst);
    if (inst != group.leader) return;
    for (const auto& place : batch_.spans.placesOf(group)) emitSpanTest(batch_, *place.span);
    prefetches_.emit(group);
    if (inst->op == Op::Atomic) return emitAtomic(batch_, group, used_[inst]);
    // LLVM has no atomic vectors. Each aligned element of one is indivisible all the same, and fences give the order.
    const ir::Access access = inst->access();
    const bool needsFences = group.pattern != passes::Pattern::Scalar;
    if (needsFences && releases(access.order)) b.CreateFence(orderingOf(access), scopeOf(access));
    inst->op == Op::Load ? emitLoads(batch_, group) : emitStores(batch_, group);
    if (needsFences && acquires(access.order)) b.CreateFence(orderingOf(access), scopeOf(access));
  }

  /// One without an order only holds the passes back. LLVM keeps the accesses of one thread in order by itself.
  void fence(ir::Access access) {
    if (access.order > ir::Order::Relaxed) b.CreateFence(orderingOf(access), scopeOf(access));
  }

  Code pointer(const Inst* address) { return b.CreateIntToPtr(batch_.scalar(address), b.getPtrTy()); }

  void call(const Inst* inst) {
    Parts args;
    for (const Inst* arg : inst->args.subspan(1)) args.push_back(b.CreateZExt(batch_.scalar(arg), b.getInt64Ty()));
    const std::vector<llvm::Type*> types(args.size(), b.getInt64Ty());
    llvm::FunctionType* type = llvm::FunctionType::get(b.getInt64Ty(), types, false);
    const Inst* target = inst->args[0];
    llvm::Module& module = *b.GetInsertBlock()->getModule();
    Code function = target->isConst()
                        ? module.getOrInsertFunction(abi::hostRoutines()[target->imm].name, type).getCallee()
                        : pointer(target);
    batch_.define(inst, {b.CreateCall(type, function, args)});
  }

  void instruction(const Inst* inst) {
    if (isArithmetic(inst->op)) return emitArithmetic(batch_, inst);
    if (isAccess(inst->op)) return access(inst);
    switch (inst->op) {
      case Op::Scope:
      case Op::If:
      case Op::Loop: return construct(inst);
      case Op::Exit: return jump(labels_[inst->target].end, inst);
      case Op::Repeat: return jump(labels_[inst->target].start, inst);
      case Op::Shuffle: return emitShuffle(batch_, inst);
      case Op::Any: return batch_.define(inst, {batch_.anyOf(inst->args[0])});
      case Op::Ballot: return batch_.define(inst, {batch_.ballot(batch_.chunks(inst->args[0]))});
      case Op::Call: return call(inst);
      case Op::Clear: return void(b.CreateMemSet(pointer(inst->args[0]), b.getInt8(0), inst->imm, llvm::Align(1)));
      case Op::Fence: return fence(inst->access());
      default: throw ir::InternalError(std::string(infoOf(inst->op).name) + " was not lowered");
    }
  }

  Batch& batch_;
  llvm::IRBuilder<>& b;
  const passes::Accesses& accesses_;
  const Schedule& schedule_;
  Prefetches prefetches_;
  const Step* lastStrip_ = nullptr;
  passes::InstMap<Labels> labels_;
  passes::InstMap<bool> used_;
  passes::InstMap<Progress> progress_;
};

}  // namespace

void emitFunction(const ir::Function& function, const target::Target& target, llvm::Function& kernel) {
  ir::ensure(function.masked, "the function has no masks");
  Batch batch(function, target, kernel);
  Walker(batch).construct(function.root());
  if (batch.b.GetInsertBlock()->empty()) batch.b.CreateRetVoid();
}

}  // namespace lanewise::backend
