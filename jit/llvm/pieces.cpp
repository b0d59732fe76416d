// Each piece has one way in, and goes on to the next by a tail call. Values that pass from one piece to another live in
// a frame that the caller provides, so even the longest kernel needs little stack. A loop that fits in a piece is never
// cut, so a jump between pieces is always small beside the work around it.
#include "jit/llvm/pieces.h"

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

/// Pieces end only between blocks, so no block may be more than this part of one.
constexpr unsigned kBlocksPerPiece = 4;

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
    for (Piece& piece : pieces_) declare(piece);
    const std::vector<BasicBlock*> blocks(llvm::pointer_iterator(kernel_.begin()),
                                          llvm::pointer_iterator(kernel_.end()));
    for (BasicBlock* block : blocks) {
      llvm::Function& owner = *pieceOf_[block]->function;
      owner.splice(owner.end(), &kernel_, block->getIterator());
    }
    for (Piece& piece : pieces_) connect(piece);
    for (BasicBlock* block : blocks) {
      for (Instruction& instruction : llvm::make_early_inc_range(*block)) shareResult(instruction);
    }
    callFirstPiece();
    return frameBytes_;
  }

 private:
  using Slot = uint64_t;  ///< An offset in the frame.
  struct Piece {
    BasicBlock* head;
    size_t size = 0;
    llvm::Function* function = nullptr;
  };

  /// A block joins the piece that all ways to it come from, if there is one and it has room.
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
      Piece* piece = isHeader && loopSizes[loop] > limit_ ? nullptr : pieceBefore(block);
      if (!piece || (piece->size >= limit_ && (!around || loopSizes[around] > limit_))) {
        piece = &pieces_.emplace_back(Piece{block});
      }
      piece->size += block->size();
      pieceOf_[block] = piece;
    }
  }

  /// The back edge of a loop has no piece yet, and does not count.
  Piece* pieceBefore(BasicBlock* block) const {
    Piece* common = nullptr;
    for (BasicBlock* from : llvm::predecessors(block)) {
      Piece* piece = pieceOf_.lookup(from);
      if (piece && common && piece != common) return nullptr;
      if (piece) common = piece;
    }
    return common;
  }

  void declare(Piece& piece) {
    piece.function = llvm::Function::Create(llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy()}, false),
                                            llvm::GlobalValue::PrivateLinkage, "", kernel_.getParent());
    piece.function->setAttributes(kernel_.getAttributes());
    BasicBlock::Create(b.getContext(), "", piece.function);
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

  /// Turns the jumps to a piece from other pieces into tail calls, which hand over the phis' values in the frame.
  void connect(Piece& piece) {
    llvm::SmallVector<BasicBlock*> sources;
    for (BasicBlock* from : llvm::predecessors(piece.head)) {
      if (from->getParent() != piece.function) sources.push_back(from);
    }
    BasicBlock* entry = &piece.function->getEntryBlock();
    std::vector<Slot> slots;
    b.SetInsertPoint(entry);
    for (llvm::PHINode& phi : piece.head->phis()) {
      slots.push_back(reserve(phi.getType()));
      phi.addIncoming(load(phi.getType(), slots.back()), entry);
    }
    b.CreateBr(piece.head);
    for (BasicBlock* from : sources) {
      b.SetInsertPoint(BasicBlock::Create(b.getContext(), "", from->getParent()));
      from->getTerminator()->replaceSuccessorWith(piece.head, b.GetInsertBlock());
      auto slot = slots.begin();
      for (llvm::PHINode& phi : piece.head->phis()) store(phi.removeIncomingValue(from, false), *slot++);
      b.CreateCall(piece.function, {frame()})->setTailCallKind(llvm::CallInst::TCK_MustTail);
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

  void callFirstPiece() {
    BasicBlock* entry = BasicBlock::Create(b.getContext(), "", &kernel_);
    for (llvm::Argument& argument : llvm::drop_end(kernel_.args())) {
      const Slot slot = reserve(argument.getType());
      replaceUses(argument, nullptr, [&] { return load(argument.getType(), slot); });
      b.SetInsertPoint(entry);
      store(&argument, slot);
    }
    b.CreateCall(pieces_.front().function, {frame()});
    b.CreateRetVoid();
  }

  llvm::Function& kernel_;
  const llvm::DataLayout& layout_;
  unsigned limit_;
  llvm::IRBuilder<> b;
  std::deque<Piece> pieces_;
  llvm::DenseMap<const BasicBlock*, Piece*> pieceOf_;
  uint64_t frameBytes_ = 0;
};

}  // namespace

uint64_t cutIntoPieces(llvm::Function& kernel, unsigned instructions) {
  if (kernel.getInstructionCount() <= 2 * instructions) return 0;
  llvm::EliminateUnreachableBlocks(kernel);
  shortenBlocks(kernel, instructions / kBlocksPerPiece);
  return Cutter(kernel, instructions).run();
}

}  // namespace lanewise::backend
