// Variables, pointers, loads and stores.
#include "frontend/globals.h"
#include "frontend/pointers.h"
#include "frontend/rules/rule.h"
#include "jit/abi/align.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::UInt;

/// The pointer operand at `index`, as the memory operands from `firstMask` on qualify it.
Object qualifiedPointer(Site& s, size_t index, size_t firstMask) {
  using enum spv::MemoryAccessMask;
  const auto shared = static_cast<uint32_t>(Volatile | MakePointerAvailable | MakePointerVisible);
  Object pointer = s.operand(index);
  if (!s.has(firstMask)) return pointer;
  if ((s.word(firstMask) & shared) != 0) makeVolatile(pointer.place);
  // A barrier may bring another invocation's write to a non-private pointer, even if this shader only reads it.
  const bool isNonPrivate = (s.word(firstMask) & static_cast<uint32_t>(NonPrivatePointer)) != 0;
  ir::Space& space = pointer.place.access.space;
  if (isNonPrivate && space == ir::Space::Constant) space = ir::Space::Global;
  return pointer;
}

void copyMemory(Site& s) {
  // One mask serves both pointers, unless a second follows the first one's own operands.
  using enum spv::MemoryAccessMask;
  const auto withOperand = static_cast<uint32_t>(Aligned | MakePointerAvailable | MakePointerVisible);
  const size_t second = s.has(2) ? 3 + std::popcount(s.word(2) & withOperand) : 2;
  store(s.context, qualifiedPointer(s, 0, 2), load(s.context, qualifiedPointer(s, 1, s.has(second) ? second : 2)));
}

void followIndices(Site& s, Object pointer, size_t first) {
  const DataType* type = &s.context.pointeeOf(pointer);
  for (size_t i = first; s.has(i); ++i) type = &stepInto(s.context, pointer, *type, s.operand(i));
  require(s.type().kind == DataType::Pointer && s.type().storage == pointer.type->storage,
          "its result is not a pointer of its base's storage class");
  s.result = std::move(pointer);
}

/// The stride of the array that a pointer is taken to point into.
uint32_t strideOf(Site& s, const Object& pointer) {
  // Where the layout is the driver's, a pointer's own ArrayStride means nothing.
  const auto laidOut = s.context.sharedStrides.find(pointer.type->pointee);
  const bool isShared = pointer.type->storage == spv::StorageClass::Workgroup;
  if (isShared && laidOut != s.context.sharedStrides.end()) return laidOut->second;
  if (pointer.type->stride != 0) return pointer.type->stride;
  const DataType& pointee = s.context.pointeeOf(pointer);
  return abi::roundUp(pointee.bytes, pointee.alignment);
}

void pointerAccessChain(Site& s) {
  Object pointer = s.operand(0);
  if (!s.scalar(1)->isConst(0)) advance(s.b, pointer, s.scalar(1), strideOf(s, pointer));
  followIndices(s, std::move(pointer), 2);
}

void arrayLength(Site& s) {
  const Object& pointer = s.operand(0);
  const Member& member = s.context.pointeeOf(pointer).members.at(s.word(1));
  require(pointer.place.isMemory, "its operand does not point to a buffer");
  const UInt start = UInt(s.b, pointer.scalars[kPointerOffset]) + member.offset;
  const UInt length = (max(UInt(s.b, pointer.scalars[kPointerSize]), start) - start) / member.type->stride;
  s.give({length.resize(s.type().component)});
}

UInt addressOperand(Site& s, size_t index) {
  require(s.operand(index).place.isMemory, "an operand does not point into a buffer or shared memory");
  return {s.b, addressOf(s.b, s.values(index))};
}

void pointerDifference(Site& s) {
  const ir::Int bytes(addressOperand(s, 0) - addressOperand(s, 1));
  s.give({(bytes / strideOf(s, s.operand(0))).resize(s.type().component)});
}

}  // namespace

void addMemoryRules(Rules& rules) {
  rules[OpVariable] = [](Site& s) { s.result = declareVariable(s.context, s.instruction); };
  rules[OpLoad] = [](Site& s) { s.result = load(s.context, qualifiedPointer(s, 0, 1)); };
  rules[OpStore] = [](Site& s) { store(s.context, qualifiedPointer(s, 0, 2), s.operand(1)); };
  rules[OpCopyMemory] = copyMemory;
  rules[OpAccessChain] = rules[OpInBoundsAccessChain] = [](Site& s) { followIndices(s, s.operand(0), 1); };
  rules[OpPtrAccessChain] = rules[OpInBoundsPtrAccessChain] = pointerAccessChain;
  rules[OpArrayLength] = arrayLength;
  rules[OpPtrEqual] = [](Site& s) { s.give({addressOperand(s, 0) == addressOperand(s, 1)}); };
  rules[OpPtrNotEqual] = [](Site& s) { s.give({addressOperand(s, 0) != addressOperand(s, 1)}); };
  rules[OpPtrDiff] = pointerDifference;
}

}  // namespace lanewise::frontend
