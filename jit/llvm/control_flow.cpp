// Walks a masked function. Every branch left in it is a real one, so constructs map straight onto blocks and phis.
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>

#include "jit/abi/host_calls.h"
#include "jit/ir/error.h"
#include "jit/llvm/emitters.h"
#include "jit/passes/instructions.h"

namespace lanewise::backend {
namespace {

using ir::Inst;
using ir::Op;

/// Reports, prints and tests of the timeout are rare or slow, so the code around them should not pay for their spills.
bool callsHost(const ir::Region& region) {
  return std::ranges::any_of(region, [](const Inst* inst) {
    return inst->op == Op::If ? callsHost(inst->nest->body) : inst->op == Op::Call && inst->args[0]->isConst();
  });
}

class Walker {
 public:
  explicit Walker(Batch& batch)
      : batch_(batch),
        b(batch.b),
        accesses_(batch.function, batch.shapes),
        labels_(batch.function),
        used_(batch.function),
        windows_(batch.function) {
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
                     callsHost(nest.body) ? llvm::MDBuilder(b.getContext()).createUnlikelyBranchWeights() : nullptr);
      b.SetInsertPoint(taken);
      region(nest.body);
      b.SetInsertPoint(otherwise);
      region(nest.otherwise);
    } else {
      if (inst->op == Op::Loop) {
        labels.start = receiver(nest.parameters);
        jump(labels.start, inst);
        b.SetInsertPoint(labels.start);
      }
      region(nest.body);
    }
    labels.end->moveAfter(b.GetInsertBlock());
    b.SetInsertPoint(labels.end);
    if (batch_.shapes.tree().exits(inst).empty()) b.CreateUnreachable();
  }

 private:
  struct Labels {
    llvm::BasicBlock* start = nullptr;
    llvm::BasicBlock* end = nullptr;
  };

  /// A block that starts with the phis of these values.
  llvm::BasicBlock* receiver(std::span<const ir::Value> values) {
    llvm::BasicBlock* block = batch_.newBlock();
    for (const Inst* value : values) {
      const passes::Shape& shape = batch_.shapes[value];
      Parts phis(shape.isExact() ? batch_.width / shape.run : batch_.chunkCount);
      llvm::Type* type = shape.isExact() ? batch_.scalarType(value->type) : batch_.chunkType(value->type);
      for (Code& phi : phis) phi = llvm::PHINode::Create(type, 2, "", block);
      batch_.define(value, phis);
    }
    return block;
  }

  /// Hands the operands of a jump or a loop to the block's phis.
  void jump(llvm::BasicBlock* block, const Inst* inst) {
    const std::span<const ir::Value> receivers = passes::receiversOf(inst);
    auto phi = block->begin();
    for (size_t i = 0; i < receivers.size(); ++i) {
      for (Code part : batch_.partsLike(inst->args[i], receivers[i])) {
        llvm::cast<llvm::PHINode>(*phi++).addIncoming(part, b.GetInsertBlock());
      }
    }
    b.CreateBr(block);
  }

  void region(const ir::Region& code) {
    for (const Inst* inst : code) {
      instruction(inst);
      batch_.releaseTemporaries();
    }
  }

  void access(const Inst* inst) {
    const passes::AccessGroup& group = accesses_.groupOf(inst);
    if (group.sharesOnlyItsTest()) return uniformLoad(inst, group);
    if (inst != group.leader) return;
    if (inst->op == Op::Atomic) return emitAtomic(batch_, group, used_[inst]);
    inst->op == Op::Load ? emitLoads(batch_, group) : emitStores(batch_, group);
  }

  void uniformLoad(const Inst* inst, const passes::AccessGroup& group) {
    if (inst == group.leader) windows_[inst] = emitUniformWindow(batch_, group);
    const uint32_t position = std::ranges::find(group.members, inst, &passes::AccessGroup::Member::inst)->position;
    batch_.define(inst, {batch_.load(batch_.scalarType(inst->type), batch_.at(windows_[group.leader], position))});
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
      // x86 orders loads and stores as acquire and release need, so only the compiler has to be held back.
      case Op::Fence: return void(b.CreateFence(llvm::AtomicOrdering::AcquireRelease, llvm::SyncScope::SingleThread));
      default: throw ir::InternalError(std::string(infoOf(inst->op).name) + " was not lowered");
    }
  }

  Batch& batch_;
  llvm::IRBuilder<>& b;
  passes::Accesses accesses_;
  passes::InstMap<Labels> labels_;
  passes::InstMap<bool> used_;
  passes::InstMap<Code> windows_;  ///< By the leader of a group of uniform loads.
};

}  // namespace

void emitFunction(const ir::Function& function, abi::Isa isa, llvm::Function& target) {
  ir::ensure(function.masked, "the function has no masks");
  Batch batch(function, isa, target);
  Walker(batch).construct(function.root());
  if (batch.b.GetInsertBlock()->empty()) batch.b.CreateRetVoid();
}

}  // namespace lanewise::backend
