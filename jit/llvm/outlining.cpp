// Each region has one way in, and goes on to the next by a tail call. Values that pass from one region to another live
// in a frame that the caller provides, so even the longest kernel needs little stack. A loop that fits in a region is
// never cut, so a jump between regions is always small beside the work around it.
#include "jit/llvm/outlining.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <deque>

#include "jit/abi/kernel.h"

namespace lanewise::backend {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Value;

/// Regions end only between blocks, so no block may be more than this part of one.
constexpr unsigned kBlocksPerRegion = 4;

/// Arrays that take more than this move to the frame, however short the kernel is.
constexpr uint64_t kMaxStackBytes = 256 << 10;

uint64_t stackBytesOf(const llvm::Function& kernel) {
  uint64_t bytes = 0;
  for (const Instruction& instruction : kernel.getEntryBlock()) {
    const auto* memory = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (memory) bytes += memory->getAllocationSize(kernel.getDataLayout()).value_or(llvm::TypeSize::getZero());
  }
  return bytes;
}

void shortenBlocks(llvm::Function& kernel, unsigned limit) {
  std::vector<Instruction*> starts;
  for (BasicBlock& block : kernel) {
    unsigned length = 0;
    for (Instruction& instruction : llvm::make_range(block.getFirstNonPHIOrDbgOrAlloca(), block.end())) {
      if (++length % limit == 0) starts.push_back(&instruction);
    }
  }
  // From the end, so that each instruction moves once.
  for (Instruction* start : llvm::reverse(starts)) start->getParent()->splitBasicBlock(start);
}

class Cutter {
 public:
  Cutter(llvm::Function& kernel, unsigned instructions)
      : kernel_(kernel), layout_(kernel.getDataLayout()), limit_(instructions), b(kernel.getContext()) {}

  uint64_t run() {
    assignBlocks();
    for (OutlinedRegion& region : regions_) declare(region);
    const std::vector<BasicBlock*> blocks(llvm::pointer_iterator(kernel_.begin()),
                                          llvm::pointer_iterator(kernel_.end()));
    for (BasicBlock* block : blocks) {
      llvm::Function& owner = *regionOf_[block]->function;
      owner.splice(owner.end(), &kernel_, block->getIterator());
    }
    for (OutlinedRegion& region : regions_) connect(region);
    for (BasicBlock* block : blocks) {
      for (Instruction& instruction : llvm::make_early_inc_range(*block)) shareResult(instruction);
    }
    callFirstRegion();
    return frameBytes_;
  }

 private:
  using Slot = uint64_t;  ///< An offset in the frame.
  struct OutlinedRegion {
    BasicBlock* head;
    size_t size = 0;
    llvm::Function* function = nullptr;
  };

  /// A block joins the region that all ways to it come from, if there is one and it has room.
  void assignBlocks() {
    const llvm::DominatorTree dominators(kernel_);
    const llvm::LoopInfo loops(dominators);
    llvm::DenseMap<const llvm::Loop*, size_t> loopSizes;
    for (const BasicBlock& block : kernel_) {
      for (const llvm::Loop* loop = loops.getLoopFor(&block); loop; loop = loop->getParentLoop()) {
        loopSizes[loop] += block.size();
      }
    }
    for (BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel_)) {
      const llvm::Loop* loop = loops.getLoopFor(block);
      const bool isHeader = loops.isLoopHeader(block);
      const llvm::Loop* around = isHeader ? loop->getParentLoop() : loop;
      OutlinedRegion* region = isHeader && loopSizes[loop] > limit_ ? nullptr : regionBefore(block);
      if (!region || (region->size >= limit_ && (!around || loopSizes[around] > limit_))) {
        region = &regions_.emplace_back(OutlinedRegion{block});
      }
      region->size += block->size();
      regionOf_[block] = region;
    }
  }

  /// The back edge of a loop has no region yet, and does not count.
  OutlinedRegion* regionBefore(BasicBlock* block) const {
    OutlinedRegion* common = nullptr;
    for (BasicBlock* from : llvm::predecessors(block)) {
      OutlinedRegion* region = regionOf_.lookup(from);
      if (region && common && region != common) return nullptr;
      if (region) common = region;
    }
    return common;
  }

  void declare(OutlinedRegion& region) {
    region.function = llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy()}, false),
                                             llvm::GlobalValue::PrivateLinkage, "", kernel_.getParent());
    region.function->setAttributes(kernel_.getAttributes());
    BasicBlock::Create(b.getContext(), "", region.function);
  }

  Slot reserve(uint64_t bytes, llvm::Align alignment) {
    const uint64_t offset = llvm::alignTo(frameBytes_, alignment);
    frameBytes_ = offset + bytes;
    return offset;
  }
  Slot reserve(llvm::Type* type) { return reserve(layout_.getTypeAllocSize(type), alignmentOf(type)); }
  llvm::Align alignmentOf(llvm::Type* type) const {
    return std::min(layout_.getPrefTypeAlign(type), llvm::Align(abi::kFrameAlignment));
  }

  Value* frame() { return std::prev(b.GetInsertBlock()->getParent()->arg_end()); }
  Value* at(Slot slot) { return b.CreatePtrAdd(frame(), b.getInt64(slot)); }
  Value* load(llvm::Type* type, Slot slot) { return b.CreateAlignedLoad(type, at(slot), alignmentOf(type)); }
  void store(Value* value, Slot slot) { b.CreateAlignedStore(value, at(slot), alignmentOf(value->getType())); }

  /// Turns the jumps to a region from other regions into tail calls, which hand over the phis' values in the frame.
  void connect(OutlinedRegion& region) {
    llvm::SmallVector<BasicBlock*> sources;
    for (BasicBlock* from : llvm::predecessors(region.head)) {
      if (from->getParent() != region.function) sources.push_back(from);
    }
    BasicBlock* entry = &region.function->getEntryBlock();
    std::vector<Slot> slots;
    b.SetInsertPoint(entry);
    for (llvm::PHINode& phi : region.head->phis()) {
      slots.push_back(reserve(phi.getType()));
      phi.addIncoming(load(phi.getType(), slots.back()), entry);
    }
    b.CreateBr(region.head);
    for (BasicBlock* from : sources) {
      b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", from->getParent()));
      from->getTerminator()->replaceSuccessorWith(region.head, b.GetInsertBlock());
      auto slot = slots.begin();
      for (llvm::PHINode& phi : region.head->phis()) store(phi.removeIncomingValue(from, false), *slot++);
      b.CreateCall(region.function, {frame()})->setTailCallKind(llvm::CallInst::TCK_MustTail);
      b.CreateRetVoid();
    }
  }

  /// Replaces the uses of a value outside `home` with what `fetch` makes right before each.
  void replaceUses(Value& value, const llvm::Function* home, llvm::function_ref<Value*()> fetch) {
    for (llvm::Use& use : llvm::make_early_inc_range(value.uses())) {
      auto* user = llvm::cast<Instruction>(use.getUser());
      if (user->getFunction() == home) continue;
      auto* phi = llvm::dyn_cast<llvm::PHINode>(user);
      b.SetInsertPoint(phi ? phi->getIncomingBlock(use)->getTerminator() : user);
      use.set(fetch());
    }
  }

  void shareResult(Instruction& instruction) {
    if (auto* memory = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      const Slot slot =
          reserve(memory->getAllocationSize(layout_).value_or(llvm::TypeSize::getZero()), memory->getAlign());
      replaceUses(*memory, nullptr, [&] { return at(slot); });
      memory->eraseFromParent();
      return;
    }
    std::optional<Slot> slot;
    replaceUses(instruction, instruction.getFunction(), [&] {
      if (!slot) slot = reserve(instruction.getType());
      return load(instruction.getType(), *slot);
    });
    if (!slot) return;
    BasicBlock* block = instruction.getParent();
    b.SetInsertPoint(block, llvm::isa<llvm::PHINode>(instruction) ? block->getFirstNonPHIIt()
                                                                  : std::next(instruction.getIterator()));
    store(&instruction, *slot);
  }

  void callFirstRegion() {
    BasicBlock* entry = BasicBlock::Create(b.getContext(), "", &kernel_);
    for (llvm::Argument& argument : llvm::drop_end(kernel_.args())) {
      const Slot slot = reserve(argument.getType());
      replaceUses(argument, nullptr, [&] { return load(argument.getType(), slot); });
      b.SetInsertPoint(entry);
      store(&argument, slot);
    }
    b.CreateCall(regions_.front().function, {frame()});
    b.CreateRetVoid();
  }

  llvm::Function& kernel_;
  const llvm::DataLayout& layout_;
  unsigned limit_;
  llvm::IRBuilder<> b;
  std::deque<OutlinedRegion> regions_;
  llvm::DenseMap<const BasicBlock*, OutlinedRegion*> regionOf_;
  uint64_t frameBytes_ = 0;
};

}  // namespace

uint64_t outlineRegions(llvm::Function& kernel, unsigned instructions) {
  if (kernel.getInstructionCount() <= 2 * instructions && stackBytesOf(kernel) <= kMaxStackBytes) return 0;
  llvm::EliminateUnreachableBlocks(kernel);
  shortenBlocks(kernel, instructions / kBlocksPerRegion);
  return Cutter(kernel, instructions).run();
}

}  // namespace lanewise::backend
