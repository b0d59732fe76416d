// How the values of a batch are held in LLVM IR, and the small pieces of code that the emitters share.
//
// A value with an exact shape is one scalar for each run. Any other is a list of chunks, each a vector with as many
// lanes as a register has 32-bit ones. Splitting here, rather than in LLVM's legalizer, keeps masks in the form that
// the CPU uses, and lets each chunk of an access take its own form.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/llvm/schedule.h"
#include "jit/passes/spans.h"

namespace lanewise::backend {

inline constexpr uint32_t kLineBytes = 64;  ///< Of the caches.

using Code = llvm::Value*;
/// A value's scalars or its chunks.
using Parts = llvm::SmallVector<Code, 8>;

inline unsigned lanesOf(Code vector) { return llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements(); }

/// The same bits, as a vector of narrower integers.
inline Code asElements(llvm::IRBuilder<>& b, Code value, unsigned bits) {
  return b.CreateBitCast(
      value, llvm::FixedVectorType::get(b.getIntNTy(bits), value->getType()->getPrimitiveSizeInBits() / bits));
}

/// Chooses between two vectors by a mask whose lanes are all ones or all zeros.
Code selectBits(llvm::IRBuilder<>& b, Code mask, Code ifSet, Code otherwise);

class Batch {
 public:
  Batch(const ir::Function& source, const target::Target& level, llvm::Function& kernel);

  const ir::Function& function;
  const passes::Shapes shapes;
  const passes::Accesses accesses;
  const passes::Spans spans;
  const target::Target& target;
  const Schedule schedule;
  unsigned width;  ///< Inside a strip, the batch is only the chunks of one iteration.
  const unsigned chunkLanes;
  unsigned chunkCount;
  llvm::IRBuilder<> b;
  llvm::DenseMap<const passes::Span*, Code> spanPointers;  ///< To memory, or to a copy.

  /// An f16 is held as an i16. A bool is an i1, but in a chunk it is a mask: without mask registers, 32 equal bits a
  /// lane.
  llvm::Type* scalarType(ir::Type type);
  llvm::VectorType* chunkType(ir::Type type);
  llvm::VectorType* chunkOf(llvm::Type* element) const { return llvm::FixedVectorType::get(element, chunkLanes); }

  void define(const ir::Inst* value, Parts parts) { parts_[value] = std::move(parts); }
  /// Writes a value that was just defined to its slot, if it has one.
  void publish(const ir::Inst* value);
  void storeInSlot(const ir::Inst* value, llvm::ArrayRef<Code> chunks);
  /// Emits the loop of a strip, with `body` in it.
  void inStrip(const Step& step, llvm::function_ref<void()> body);
  /// Where the lanes of a value are, if they are in a slot. It is null otherwise.
  Code slotAddress(const ir::Inst* value);
  Code scalar(const ir::Inst* value, unsigned lane = 0);
  Parts chunks(const ir::Inst* value);
  /// The value in the form of another, whose shape is no better.
  Parts partsLike(const ir::Inst* value, const ir::Inst* model);
  /// The chunks of a value that has one scalar for each run, and the shape's offsets.
  Parts spread(llvm::ArrayRef<Code> scalars, const passes::Shape& shape);
  Code splat(Code scalar);
  Parts zeroChunks(llvm::Type* element) const {
    return Parts(chunkCount, llvm::Constant::getNullValue(chunkOf(element)));
  }

  /// Between a mask and a vector of i1.
  Code toPredicate(Code mask);
  Code toMask(Code predicate);
  Code choose(Code mask, Code ifSet, Code otherwise);
  Code any(llvm::ArrayRef<Code> masks);
  Code all(llvm::ArrayRef<Code> masks);
  /// An i64 with a bit for each lane.
  Code ballot(llvm::ArrayRef<Code> masks);
  Code anyOf(const ir::Inst* condition) {
    return shapes.isUniform(condition) ? scalar(condition) : any(chunks(condition));
  }
  Code allOf(const ir::Inst* condition) {
    return shapes.isUniform(condition) ? scalar(condition) : all(chunks(condition));
  }
  /// An `and` that leaves out a constant `true`, so that `either` can see it.
  Code both(Code first, Code second);

  Code concatenate(llvm::ArrayRef<Code> vectors);
  /// The same vector, at no cost. LLVM spends much of its time looking through shuffles, and stops here.
  Code opaque(Code vector);
  Code slice(Code vector, unsigned first, unsigned count);
  /// A vector whose element i is element `index(i)` of the two sources, taken as one.
  Code shuffle(Code first, Code second, unsigned count, llvm::function_ref<unsigned(unsigned)> index);
  /// Within each 128 bits, turns four vectors of four 32-bit elements about their diagonal.
  std::array<Code, 4> transpose(const std::array<Code, 4>& rows);
  /// One chunk, with the unsigned maximum of these in each element.
  Code largest(llvm::ArrayRef<Code> chunks);

  Code at(Code pointer, int64_t bytes) { return bytes == 0 ? pointer : b.CreatePtrAdd(pointer, b.getInt64(bytes)); }
  llvm::LoadInst* load(llvm::Type* type, Code pointer) { return b.CreateAlignedLoad(type, pointer, llvm::Align(1)); }
  llvm::StoreInst* store(Code value, Code pointer) { return b.CreateAlignedStore(value, pointer, llvm::Align(1)); }
  void prefetch(Code pointer);
  /// Whether that many bytes from an offset on are below a size.
  Code fits(Code offset, uint64_t bytes, Code size);
  /// Calls a function of support.h that gives a pointer.
  Code callSupport(const char* name, const Parts& args);
  Code constantBytes(llvm::ArrayRef<uint8_t> bytes);
  /// What loads that are out of bounds read.
  Code zeros() { return constantBytes(std::array<uint8_t, 16>{}); }
  /// Stack memory, which stays reserved until `releaseTemporaries`. That is called after each instruction.
  Code temporary(uint64_t bytes);
  void releaseTemporaries() { temporaryBytes_ = 0; }
  Code copyOf(const passes::Span& span) { return at(copies_, static_cast<int64_t>(span.copyPosition)); }
  /// Writes chunks to a temporary, so that lanes can be picked by a run-time index; and reads them back.
  Code spill(llvm::ArrayRef<Code> chunks);
  Parts reload(llvm::Type* element, Code pointer);

  llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(b.getContext(), "", &kernel_); }
  enum class Odds : uint8_t { Even, Likely };
  /// Branches, and merges what the two sides return.
  Parts either(Code condition, Odds odds, llvm::function_ref<Parts()> ifTrue, llvm::function_ref<Parts()> ifFalse);
  /// Runs `body` with the i64 index of each lane in which the condition holds, in ascending order.
  void forEachLane(const ir::Inst* condition, llvm::function_ref<void(Code)> body);

 private:
  Parts partsOf(const ir::Inst* value);
  Code ballotBySums(llvm::ArrayRef<Code> masks);
  Code currentLanes(Code array, ir::Type type);
  Code tableOf(const ir::Inst* lanes);
  Parts leaf(const ir::Inst* value);
  llvm::Constant* constant(ir::Type type, uint64_t bits);

  llvm::Function& kernel_;
  passes::InstMap<Parts> parts_;
  llvm::DenseMap<Code, Code> splats_;
  llvm::DenseMap<llvm::Constant*, llvm::GlobalVariable*> globals_;
  llvm::AllocaInst* temporaries_;
  uint64_t temporaryBytes_ = 0;
  llvm::AllocaInst* slots_;
  llvm::AllocaInst* copies_;
  uint32_t strip_ = 0;        ///< The number of the one that is being emitted.
  Code firstLane_ = nullptr;  ///< Of its iteration.
};

/// Reads single lanes of a value inside `forEachLane`. It must be made before the loop.
class LaneReader {
 public:
  LaneReader(Batch& batch, const ir::Inst* value);
  Code operator()(Code lane) const;

 private:
  Batch& batch_;
  llvm::Type* type_;
  // A lane's value is the sum of the first lane's and its entry in the table. Either may be absent.
  Code first_ = nullptr;
  Code table_ = nullptr;
};

}  // namespace lanewise::backend
