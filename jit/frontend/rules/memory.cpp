// Variables, pointers, loads and stores.
#include "jit/abi/align.h"
#include "jit/frontend/checks/descriptors.h"
#include "jit/frontend/memory/globals.h"
#include "jit/frontend/memory/heaps.h"
#include "jit/frontend/memory/pointers.h"
#include "jit/frontend/rules/rule.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::UInt;

/// The target and the source of a copy. One mask serves both, unless a second follows the first one's own operands.
std::pair<Object, Object> pointersOfCopy(Site& s, size_t firstMask) {
  using enum spv::MemoryAccessMask;
  const auto withOperand = static_cast<uint32_t>(Aligned | MakePointerAvailable | MakePointerVisible);
  const size_t second = firstMask + (s.has(firstMask) ? 1 + std::popcount(s.word(firstMask) & withOperand) : 0);
  return {qualifiedPointer(s, 0, firstMask), qualifiedPointer(s, 1, s.has(second) ? second : firstMask)};
}

void copyMemory(Site& s) {
  const auto [target, source] = pointersOfCopy(s, 2);
  const DataType& type = s.context.pointeeOf(target.type->isUntypedPointer() ? source : target);
  store(s.context, viewAs(target, type), load(s.context, viewAs(source, type)));
}

void copyMemorySized(Site& s) {
  const auto [target, source] = pointersOfCopy(s, 3);
  copyBytes(s.context, target, source, UInt(s.b, s.scalar(2)).resize(ir::Type::I32));
}

/// The first operands of an instruction that looks into what a pointer points to.
struct Base {
  Object pointer;
  const DataType* type;
  size_t next;  ///< The operand after them.
};

Base typedBase(Site& s) { return {s.operand(0), &s.context.pointeeOf(s.operand(0)), 1}; }

Base untypedBase(Site& s) {
  const Object& pointer = s.operand(1);
  require(pointer.type->kind == DataType::Pointer && (pointer.place.isMemory || pointer.place.binding),
          "its base points neither into memory nor to descriptors");
  return {pointer, &s.context.types[s.word(0)], 2};
}

void accessChain(Site& s, Base base) {
  auto& [pointer, type, next] = base;
  for (; s.has(next); ++next) type = &stepInto(s.context, pointer, *type, s.operand(next));
  require(s.type().kind == DataType::Pointer && s.type().storage == pointer.type->storage,
          "its result is not a pointer of its base's storage class");
  require(s.type().isPhysicalPointer() || s.type().isUntypedPointer() ||
              s.context.types[s.type().pointee].form == type->form,
          "its result does not point to the type that its indices lead to");
  pointer.type = &s.type();
  s.result = viewAs(std::move(pointer), *type);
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

void pointerAccessChain(Site& s, Base base) {
  ir::Value element = s.scalar(base.next++);
  if (!element->isConst(0)) advance(s.b, base.pointer, element, strideOf(s, viewAs(base.pointer, *base.type)));
  accessChain(s, std::move(base));
}

void arrayLength(Site& s, const Base& base) {
  const Object& pointer = base.pointer;
  const Member& member = base.type->members.at(s.word(base.next));
  require(pointer.place.isMemory, "its operand does not point to a buffer");
  if (s.context.source.checks) checkBufferDescriptor(s.context, pointer);
  const UInt start = UInt(s.b, pointer.scalars[kPointerOffset]) + member.offset;
  const UInt length = (max(UInt(s.b, pointer.scalars[kPointerSize]), start) - start) / member.type->stride;
  s.give({length.resize(s.type().component)});
}

void bufferPointer(Site& s) {
  using enum spv::StorageClass;
  const Module& module = s.context.module;
  const spv::StorageClass storage = s.type().storage;
  require(s.operand(0).place.isInHeap, "its operand does not point into a descriptor heap");
  require(s.type().kind == DataType::Pointer && (storage == Uniform || storage == StorageBuffer),
          "its result is not a pointer to a buffer");
  s.result.type = &s.type();
  enterBuffer(s.b, s.result, directBinding(abi::HeapResource::AnyBuffer), s.values(0)[kPointerOffset]);
  const bool isOldStorage = module.has(s.type().pointee, spv::Decoration::BufferBlock);
  if (storage == Uniform && !isOldStorage) s.result.place.access.space = ir::Space::Constant;
  const Id id = s.instruction.result;
  if (module.has(id, spv::Decoration::Coherent) || module.has(id, spv::Decoration::Volatile))
    makeVolatile(s.result.place);
}

UInt addressOperand(Site& s, size_t index) {
  require(s.operand(index).place.isMemory, "an operand does not point into a buffer or shared memory");
  return {s.b, addressOf(s.b, s.values(index))};
}

void pointerDifference(Site& s) {
  const ir::Int bytes(addressOperand(s, 0) - addressOperand(s, 1));
  const uint32_t stride = s.operand(0).type->isUntypedPointer() ? 1 : strideOf(s, s.operand(0));
  s.give({(bytes / stride).resize(s.type().component)});
}

}  // namespace

Object qualifiedPointer(Site& s, size_t index, size_t firstMask) {
  using enum spv::MemoryAccessMask;
  Object pointer = s.operand(index);
  // One thread runs a workgroup, so what it writes to shared memory is available and visible as it is.
  const bool isOfThread = pointer.type->storage == spv::StorageClass::Workgroup;
  const auto shared =
      static_cast<uint32_t>(isOfThread ? Volatile : Volatile | MakePointerAvailable | MakePointerVisible);
  if (!s.has(firstMask)) return pointer;
  if ((s.word(firstMask) & shared) != 0) makeVolatile(pointer.place);
  // A barrier may bring another invocation's write to a non-private pointer, even if this shader only reads it.
  const bool isNonPrivate = (s.word(firstMask) & static_cast<uint32_t>(NonPrivatePointer)) != 0;
  ir::Space& space = pointer.place.access.space;
  if (isNonPrivate && space == ir::Space::Constant) space = ir::Space::Global;
  return pointer;
}

void addMemoryRules(Rules& rules) {
  rules[OpVariable] = [](Site& s) { s.result = declareVariable(s.context, s.instruction); };
  rules[OpLoad] = [](Site& s) { s.result = load(s.context, viewAs(qualifiedPointer(s, 0, 1), s.type())); };
  rules[OpStore] = [](Site& s) {
    store(s.context, viewAs(qualifiedPointer(s, 0, 2), *s.operand(1).type), s.operand(1));
  };
  rules[OpCopyMemory] = copyMemory;
  rules[OpCopyMemorySized] = copyMemorySized;
  rules[OpAccessChain] = rules[OpInBoundsAccessChain] = [](Site& s) { accessChain(s, typedBase(s)); };
  rules[OpPtrAccessChain] = rules[OpInBoundsPtrAccessChain] = [](Site& s) { pointerAccessChain(s, typedBase(s)); };
  rules[OpArrayLength] = [](Site& s) { arrayLength(s, typedBase(s)); };
  rules[OpUntypedAccessChainKHR] =
      rules[OpUntypedInBoundsAccessChainKHR] = [](Site& s) { accessChain(s, untypedBase(s)); };
  rules[OpUntypedPtrAccessChainKHR] =
      rules[OpUntypedInBoundsPtrAccessChainKHR] = [](Site& s) { pointerAccessChain(s, untypedBase(s)); };
  rules[OpUntypedArrayLengthKHR] = [](Site& s) { arrayLength(s, untypedBase(s)); };
  rules[OpBufferPointerEXT] = bufferPointer;
  rules[OpPtrEqual] = [](Site& s) { s.give({addressOperand(s, 0) == addressOperand(s, 1)}); };
  rules[OpPtrNotEqual] = [](Site& s) { s.give({addressOperand(s, 0) != addressOperand(s, 1)}); };
  rules[OpPtrDiff] = pointerDifference;
}

}  // namespace lanewise::frontend
