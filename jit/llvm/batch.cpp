#include "jit/llvm/batch.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <cstring>

#include "jit/ir/error.h"

namespace lanewise::backend {

using ir::Op;
using ir::Type;

Code selectBits(llvm::IRBuilder<>& b, Code mask, Code ifSet, Code otherwise) {
  llvm::Type* bits = llvm::VectorType::getInteger(llvm::cast<llvm::VectorType>(ifSet->getType()));
  mask = b.CreateSExtOrTrunc(mask, bits);
  Code kept = b.CreateAnd(mask, b.CreateBitCast(ifSet, bits));
  Code rest = b.CreateAnd(b.CreateNot(mask), b.CreateBitCast(otherwise, bits));
  return b.CreateBitCast(b.CreateOr(kept, rest), ifSet->getType());
}

Batch::Batch(const ir::Function& source, const target::Target& level, llvm::Function& kernel)
    : function(source),
      shapes(source),
      accesses(source, shapes),
      spans(source, shapes, accesses),
      target(level),
      schedule(source, shapes, accesses, level),
      width(source.width),
      chunkLanes(std::min(width, level.lanes)),
      chunkCount(width / chunkLanes),
      b(llvm::BasicBlock::Create(kernel.getContext(), "", &kernel)),
      kernel_(kernel),
      parts_(source),
      temporaries_(b.CreateAlloca(b.getInt8Ty(), b.getInt64(0))),
      slots_(llvm::IRBuilder<>(temporaries_).CreateAlloca(b.getInt8Ty(), b.getInt64(schedule.slotBytes()))),
      copies_(llvm::IRBuilder<>(temporaries_).CreateAlloca(b.getInt8Ty(), b.getInt64(spans.copyBytes()))) {
  temporaries_->setAlignment(llvm::Align(4 * chunkLanes));
  slots_->setAlignment(llvm::Align(4 * chunkLanes));
}

llvm::Type* Batch::scalarType(Type type) {
  if (type == Type::F32) return b.getFloatTy();
  return type == Type::F64 ? b.getDoubleTy() : b.getIntNTy(bitsOf(type));
}

llvm::VectorType* Batch::chunkType(Type type) {
  return chunkOf(scalarType(type == Type::Bool && !target.hasMaskRegisters ? Type::I32 : type));
}

llvm::Constant* Batch::constant(Type type, uint64_t bits) {
  return llvm::ConstantExpr::getBitCast(b.getIntN(bitsOf(type), bits), scalarType(type));
}

Parts Batch::leaf(const ir::Inst* value) {
  if (value->op == Op::Const) return {constant(value->type, value->imm)};
  if (value->op == Op::Argument) return {kernel_.getArg(value->imm)};
  if (value->op == Op::Data) return {b.CreatePtrToInt(constantBytes(function.data[value->imm]), b.getInt64Ty())};
  ir::ensure(value->op == Op::Lanes, "a value is used before it is defined");
  llvm::SmallVector<llvm::Constant*, ir::kMaxWidth> lanes;
  for (const uint64_t bits : function.lanes[value->imm]) lanes.push_back(constant(value->type, bits));
  if (shapes[value].isExact()) return {lanes[0]};
  Parts parts;
  for (unsigned lane = 0; lane < width; lane += chunkLanes) {
    Code chunk = llvm::ConstantVector::get(llvm::ArrayRef(lanes).slice(lane, chunkLanes));
    parts.push_back(value->type == Type::Bool ? toMask(chunk) : chunk);
  }
  return parts;
}

Parts Batch::partsOf(const ir::Inst* value) {
  if (parts_[value].empty() && value->kind() != ir::kLeaf && slotAddress(value)) {
    return reload(chunkType(value->type)->getElementType(), slotAddress(value));
  }
  if (parts_[value].empty()) parts_[value] = leaf(value);
  return parts_[value];
}

Code Batch::currentLanes(Code array, Type type) {
  return firstLane_ ? b.CreateGEP(chunkType(type)->getElementType(), array, firstLane_) : array;
}

Code Batch::slotAddress(const ir::Inst* value) {
  const std::optional<uint32_t> slot = schedule.slotOf(value);
  return slot ? at(currentLanes(slots_, value->type), *slot) : nullptr;
}

Code Batch::tableOf(const ir::Inst* lanes) {
  const unsigned bytes = chunkType(lanes->type)->getScalarSizeInBits() / 8;
  std::vector<uint8_t> table(size_t{function.width} * bytes);
  for (unsigned lane = 0; lane < function.width; ++lane) {
    const uint64_t bits = function.lanes[lanes->imm][lane];
    const uint64_t element = lanes->type == Type::Bool && bits != 0 ? UINT32_MAX : bits;
    std::memcpy(&table[size_t{lane} * bytes], &element, bytes);
  }
  return constantBytes(table);
}

void Batch::storeInSlot(const ir::Inst* value, llvm::ArrayRef<Code> chunks) {
  const uint64_t bytes = chunks[0]->getType()->getPrimitiveSizeInBits() / 8;
  for (size_t i = 0; i < chunks.size(); ++i) store(chunks[i], at(slotAddress(value), i * bytes));
}

void Batch::publish(const ir::Inst* value) {
  if (!schedule.slotOf(value)) return;
  storeInSlot(value, chunks(value));
  if (!strip_ && schedule.isOnlyInSlot(value)) parts_[value].clear();
}

void Batch::inStrip(const Step& step, llvm::function_ref<void()> body) {
  llvm::BasicBlock* before = b.GetInsertBlock();
  llvm::BasicBlock* loop = newBlock();
  b.CreateBr(loop);
  b.SetInsertPoint(loop);
  llvm::PHINode* first = b.CreatePHI(b.getInt64Ty(), 2);
  strip_ = schedule.stripOf(step.strip[0]);
  firstLane_ = first;
  chunkCount = step.chunks;
  width = chunkCount * chunkLanes;
  body();
  Code next = b.CreateAdd(first, b.getInt64(width));
  strip_ = 0;
  firstLane_ = nullptr;
  width = function.width;
  chunkCount = width / chunkLanes;

  first->addIncoming(b.getInt64(0), before);
  first->addIncoming(next, b.GetInsertBlock());
  llvm::BasicBlock* after = newBlock();
  b.CreateCondBr(b.CreateICmpEQ(next, b.getInt64(width)), after, loop);
  b.SetInsertPoint(after);
  for (const ir::Inst* inst : step.strip) {
    for (const ir::Inst* value : schedule.definedBy(inst)) parts_[value].clear();
  }
}

Code Batch::scalar(const ir::Inst* value, unsigned lane) {
  const passes::Shape& shape = shapes[value];
  if (!shape.isExact()) {
    Code chunk = partsOf(value)[lane / chunkLanes];
    return b.CreateExtractElement(value->type == Type::Bool ? toPredicate(chunk) : chunk, lane % chunkLanes);
  }
  Code first = partsOf(value)[lane / shape.run];
  return shape.offset(lane) == 0 ? first : b.CreateAdd(first, constant(value->type, shape.offset(lane)));
}

Parts Batch::chunks(const ir::Inst* value) {
  if (strip_ && schedule.stripOf(value) != strip_ && !shapes.isUniform(value)) {
    Code lanes = value->op == Op::Lanes ? currentLanes(tableOf(value), value->type) : slotAddress(value);
    return reload(chunkType(value->type)->getElementType(), lanes);
  }
  return shapes[value].isExact() ? spread(partsOf(value), shapes[value]) : partsOf(value);
}

Parts Batch::partsLike(const ir::Inst* value, const ir::Inst* model) {
  if (!shapes[model].isExact()) return chunks(value);
  Parts parts;
  for (unsigned lane = 0; lane < width; lane += shapes[model].run) parts.push_back(scalar(value, lane));
  return parts;
}

Parts Batch::spread(llvm::ArrayRef<Code> scalars, const passes::Shape& shape) {
  const unsigned run = width / scalars.size();
  Parts parts;
  for (unsigned first = 0; first < width; first += chunkLanes) {
    Code chunk = splat(scalars[first / run]);
    for (unsigned lane = run; lane < chunkLanes; lane += run) {
      chunk = shuffle(chunk, splat(scalars[(first + lane) / run]), chunkLanes,
                      [&](unsigned i) { return i < lane ? i : chunkLanes + i; });
    }
    if (shape.offsets) {
      llvm::SmallVector<llvm::Constant*, 16> offsets;
      const Type type = ir::integerType(chunk->getType()->getScalarSizeInBits());
      for (unsigned lane = first; lane < first + chunkLanes; ++lane) {
        offsets.push_back(constant(type, (shape.offset(lane) - shape.offset(lane / run * run)) & onesOf(type)));
      }
      Code vector = llvm::ConstantVector::get(offsets);
      if (!llvm::isa<llvm::ConstantAggregateZero>(vector)) chunk = b.CreateAdd(chunk, vector);
    }
    parts.push_back(chunk);
  }
  return parts;
}

/// The broadcast stands right after the scalar's definition, so that it is shared, and outside any loop that uses it.
Code Batch::splat(Code scalar) {
  Code& vector = splats_[scalar];
  if (vector) return vector;
  const llvm::IRBuilderBase::InsertPointGuard guard(b);
  auto* after = llvm::isa<llvm::Instruction>(scalar) ? llvm::cast<llvm::Instruction>(scalar) : temporaries_;
  b.SetInsertPoint(after->getParent(), llvm::isa<llvm::PHINode>(after) ? after->getParent()->getFirstNonPHIIt()
                                                                       : std::next(after->getIterator()));
  const bool isBool = scalar->getType()->isIntegerTy(1);
  return vector = b.CreateVectorSplat(chunkLanes,
                                      isBool ? b.CreateSExt(scalar, chunkType(Type::Bool)->getElementType()) : scalar);
}

Code Batch::toPredicate(Code mask) {
  if (target.hasMaskRegisters) return mask;
  return b.CreateICmpSLT(mask, llvm::Constant::getNullValue(mask->getType()));
}

Code Batch::toMask(Code predicate) { return b.CreateSExt(predicate, chunkType(Type::Bool)); }

Code Batch::choose(Code mask, Code ifSet, Code otherwise) {
  return target.selectsBits ? selectBits(b, mask, ifSet, otherwise)
                            : b.CreateSelect(toPredicate(mask), ifSet, otherwise);
}

Code Batch::any(llvm::ArrayRef<Code> masks) {
  if (target.selectsBits) return b.CreateIsNotNull(b.CreateIntMaxReduce(b.CreateOr(masks)));
  return b.CreateIsNotNull(b.CreateBitCast(toPredicate(b.CreateOr(masks)), b.getIntNTy(chunkLanes)));
}

Code Batch::all(llvm::ArrayRef<Code> masks) {
  if (target.selectsBits) return b.CreateIsNotNull(b.CreateIntMinReduce(b.CreateAnd(masks)));
  return b.CreateICmpEQ(b.CreateBitCast(toPredicate(b.CreateAnd(masks)), b.getIntNTy(chunkLanes)),
                        llvm::Constant::getAllOnesValue(b.getIntNTy(chunkLanes)));
}

/// Each lane keeps its own bit of a word, and one sum across the lanes gives 32 of them.
Code Batch::ballotBySums(llvm::ArrayRef<Code> masks) {
  Parts words;
  while (!masks.empty()) {
    Parts kept;
    for (; !masks.empty() && kept.size() * chunkLanes < 32; masks = masks.drop_front()) {
      llvm::SmallVector<uint32_t> bits;
      for (unsigned lane = 0; lane < chunkLanes; ++lane) bits.push_back(1U << (kept.size() * chunkLanes + lane));
      kept.push_back(b.CreateAnd(masks.front(), llvm::ConstantDataVector::get(b.getContext(), bits)));
    }
    words.push_back(b.CreateShl(b.CreateZExt(b.CreateAddReduce(b.CreateOr(kept)), b.getInt64Ty()), 32 * words.size()));
  }
  return b.CreateOr(words);
}

Code Batch::ballot(llvm::ArrayRef<Code> masks) {
  if (target.selectsBits) return ballotBySums(masks);
  Parts bits;
  for (Code mask : masks) {
    Code chunk = b.CreateZExt(b.CreateBitCast(toPredicate(mask), b.getIntNTy(chunkLanes)), b.getInt64Ty());
    bits.push_back(b.CreateShl(chunk, bits.size() * chunkLanes));
  }
  return b.CreateOr(bits);
}

Code Batch::both(Code first, Code second) {
  return first == b.getTrue() ? second : second == b.getTrue() ? first : b.CreateAnd(first, second);
}

Code Batch::shuffle(Code first, Code second, unsigned count, llvm::function_ref<unsigned(unsigned)> index) {
  llvm::SmallVector<int, ir::kMaxWidth> indices;
  for (unsigned i = 0; i < count; ++i) indices.push_back(static_cast<int>(index(i)));
  if (!second && llvm::ShuffleVectorInst::isIdentityMask(indices, static_cast<int>(lanesOf(first)))) return first;
  return second ? b.CreateShuffleVector(first, second, indices) : b.CreateShuffleVector(first, indices);
}

Code Batch::opaque(Code vector) {
  if (vector->getType()->getPrimitiveSizeInBits() != 32 * chunkLanes) return vector;
  Code floats = b.CreateBitCast(vector, chunkType(Type::F32));
  return b.CreateBitCast(b.CreateArithmeticFence(floats, floats->getType()), vector->getType());
}

Code Batch::slice(Code vector, unsigned first, unsigned count) {
  return shuffle(vector, nullptr, count, [&](unsigned i) { return first + i; });
}

/// The vectors are of one type, and their number is a power of two.
Code Batch::concatenate(llvm::ArrayRef<Code> vectors) {
  if (vectors.size() == 1) return vectors[0];
  Code low = concatenate(vectors.take_front(vectors.size() / 2));
  Code high = concatenate(vectors.drop_front(vectors.size() / 2));
  return shuffle(low, high, 2 * lanesOf(low), std::identity());
}

std::array<Code, 4> Batch::transpose(const std::array<Code, 4>& rows) {
  // Interleaves the low or the high halves of each 128 bits, in units of one or two elements.
  const auto interleave = [&](Code x, Code y, unsigned unit, unsigned half) {
    return shuffle(x, y, chunkLanes, [&](unsigned i) {
      const unsigned within = unit == 1 ? i % 4 / 2 : i % 2;
      return i / unit % 2 * chunkLanes + i / 4 * 4 + 2 * half + within;
    });
  };
  std::array<Code, 4> columns{};
  for (unsigned half = 0; half < 2; ++half) {
    Code first = interleave(rows[0], rows[1], 1, half);
    Code second = interleave(rows[2], rows[3], 1, half);
    for (unsigned pair = 0; pair < 2; ++pair) columns[2 * half + pair] = interleave(first, second, 2, pair);
  }
  return columns;
}

Code Batch::largest(llvm::ArrayRef<Code> chunks) {
  Code result = chunks[0];
  for (Code chunk : llvm::drop_begin(chunks)) result = b.CreateBinaryIntrinsic(llvm::Intrinsic::umax, result, chunk);
  return result;
}

void Batch::prefetch(Code pointer) {
  b.CreateIntrinsic(llvm::Intrinsic::prefetch, {b.getPtrTy()},
                    {pointer, /*write*/ b.getInt32(0), /*nearest cache*/ b.getInt32(3), /*data*/ b.getInt32(1)});
}

Code Batch::fits(Code offset, uint64_t bytes, Code size) {
  return b.CreateICmpSLE(b.CreateZExt(offset, b.getInt64Ty()),
                         b.CreateSub(b.CreateZExt(size, b.getInt64Ty()), b.getInt64(bytes)));
}

Code Batch::callSupport(const char* name, const Parts& args) {
  llvm::SmallVector<llvm::Type*> types;
  for (Code arg : args) types.push_back(arg->getType());
  return b.CreateCall(
      kernel_.getParent()->getOrInsertFunction(name, llvm::FunctionType::get(b.getPtrTy(), types, false)), args);
}

Code Batch::constantBytes(llvm::ArrayRef<uint8_t> bytes) {
  llvm::Constant* contents = llvm::ConstantDataArray::get(b.getContext(), bytes);
  llvm::GlobalVariable*& global = globals_[contents];
  if (!global) {
    global = new llvm::GlobalVariable(*kernel_.getParent(), contents->getType(), true,
                                      llvm::GlobalValue::PrivateLinkage, contents);
    global->setAlignment(llvm::Align(64));
  }
  return global;
}

Code Batch::temporary(uint64_t bytes) {
  Code pointer = at(temporaries_, static_cast<int64_t>(temporaryBytes_));
  temporaryBytes_ += llvm::alignTo(bytes, 64);
  const uint64_t reserved = llvm::cast<llvm::ConstantInt>(temporaries_->getArraySize())->getZExtValue();
  temporaries_->setOperand(0, b.getInt64(std::max(reserved, temporaryBytes_)));
  return pointer;
}

Code Batch::spill(llvm::ArrayRef<Code> chunks) {
  const uint64_t bytes = chunks[0]->getType()->getPrimitiveSizeInBits() / 8;
  Code pointer = temporary(bytes * chunks.size());
  for (size_t i = 0; i < chunks.size(); ++i) store(chunks[i], at(pointer, i * bytes));
  return pointer;
}

Parts Batch::reload(llvm::Type* element, Code pointer) {
  Parts parts;
  for (unsigned lane = 0; lane < width; lane += chunkLanes) {
    parts.push_back(load(chunkOf(element), at(pointer, lane * element->getScalarSizeInBits() / 8)));
  }
  return parts;
}

Parts Batch::either(Code condition, Odds odds, llvm::function_ref<Parts()> ifTrue,
                    llvm::function_ref<Parts()> ifFalse) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) return known->isOne() ? ifTrue() : ifFalse();
  std::array<llvm::BasicBlock*, 2> sides{newBlock(), newBlock()};
  llvm::BasicBlock* merge = newBlock();
  b.CreateCondBr(condition, sides[0], sides[1],
                 odds == Odds::Likely ? llvm::MDBuilder(b.getContext()).createLikelyBranchWeights() : nullptr);
  std::array<Parts, 2> results;
  for (size_t side = 0; side < sides.size(); ++side) {
    b.SetInsertPoint(sides[side]);
    results[side] = side == 0 ? ifTrue() : ifFalse();
    sides[side] = b.GetInsertBlock();
    b.CreateBr(merge);
  }
  b.SetInsertPoint(merge);
  Parts merged;
  for (size_t i = 0; i < results[0].size(); ++i) {
    llvm::PHINode* phi = b.CreatePHI(results[0][i]->getType(), 2);
    for (size_t side = 0; side < sides.size(); ++side) phi->addIncoming(results[side][i], sides[side]);
    merged.push_back(phi);
  }
  return merged;
}

void Batch::forEachLane(const ir::Inst* condition, llvm::function_ref<void(Code)> body) {
  // The loop counts if all lanes take part, and otherwise clears one bit of the ballot an iteration.
  const bool everyLane = condition->isConst(1);
  Code initial = everyLane ? b.getInt64(0) : ballot(chunks(condition));
  llvm::BasicBlock* before = b.GetInsertBlock();
  llvm::BasicBlock* loop = newBlock();
  llvm::BasicBlock* after = newBlock();
  everyLane ? b.CreateBr(loop) : b.CreateCondBr(b.CreateIsNull(initial), after, loop);

  b.SetInsertPoint(loop);
  llvm::PHINode* state = b.CreatePHI(b.getInt64Ty(), 2);
  body(everyLane ? state : b.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, state, b.getTrue()));
  Code next = everyLane ? b.CreateAdd(state, b.getInt64(1)) : b.CreateAnd(state, b.CreateSub(state, b.getInt64(1)));
  state->addIncoming(initial, before);
  state->addIncoming(next, b.GetInsertBlock());
  b.CreateCondBr(b.CreateICmpEQ(next, b.getInt64(everyLane ? width : 0)), after, loop);
  b.SetInsertPoint(after);
}

LaneReader::LaneReader(Batch& batch, const ir::Inst* value) : batch_(batch), type_(batch.scalarType(value->type)) {
  const passes::Shape& shape = batch.shapes[value];
  if (!shape.isExact() || shape.run != batch.width) {
    table_ = batch.spill(batch.chunks(value));
    return;
  }
  first_ = batch.scalar(value);
  if (!shape.offsets) return;
  std::vector<uint8_t> bytes(batch.width * bytesOf(value->type));
  for (unsigned lane = 0; lane < batch.width; ++lane) {
    std::memcpy(&bytes[lane * bytesOf(value->type)], &(*shape.offsets)[lane], bytesOf(value->type));
  }
  table_ = batch.constantBytes(bytes);
}

Code LaneReader::operator()(Code lane) const {
  if (!table_) return first_;
  Code entry = batch_.load(type_, batch_.b.CreateGEP(type_, table_, lane));
  return first_ ? batch_.b.CreateAdd(first_, entry) : entry;
}

}  // namespace lanewise::backend
