#include "frontend/globals.h"

#include <algorithm>

#include "frontend/checks/shadow_memory.h"
#include "frontend/pointers.h"
#include "frontend/size_limits.h"
#include "jit/abi/bindings.h"

namespace lanewise::frontend {
namespace {

using spv::Decoration;
using spv::StorageClass;

/// Each shared variable starts on a cache line, so that a whole vector of its elements does not straddle two.
constexpr uint64_t kSharedAlignment = 64;

Object nullPointer(Context& context, const Instruction& declaration) {
  const DataType& type = context.types[declaration.type];
  require(type.kind == DataType::Pointer, "its type is not a pointer");
  return {&type, context.zero(type).scalars};
}

Object memoryPointer(Context& context, const Instruction& declaration, const ir::Memory& memory, uint32_t offset) {
  return {nullPointer(context, declaration).type,
          {memory.base, memory.size, context.b.i32(offset)},
          {.isMemory = true, .access = memory.access}};
}

void noteStrides(Context& context, const DataType& type, std::set<Id>& seen) {
  if (!seen.insert(type.id).second) return;
  if (type.kind == DataType::Array) {
    context.sharedStrides[type.element->id] = type.stride;
    noteStrides(context, *type.element, seen);
  }
  for (const Member& member : type.members) noteStrides(context, *member.type, seen);
}

/// The size of the smallest scalar in a type, or 4 if that is less.
uint32_t granuleOf(const DataType& type, std::set<Id>& seen) {
  uint32_t bytes = 4;
  if (!seen.insert(type.id).second) return bytes;
  if (type.kind == DataType::Scalar) bytes = std::min(bytes, bytesOf(storedType(type.component)));
  if (type.element) bytes = granuleOf(*type.element, seen);
  for (const Member& member : type.members) bytes = std::min(bytes, granuleOf(*member.type, seen));
  return bytes;
}

void addShadow(Context& context, const Instructions& declarations, std::span<const uint32_t> offsets) {
  uint32_t granule = 4;
  std::set<Id> seen;
  std::vector<Extent> initialized;
  for (size_t i = 0; i < declarations.size(); ++i) {
    const DataType& type = context.pointeeOf(context.object(declarations[i]->result));
    granule = std::min(granule, granuleOf(type, seen));
    // Blocks alias, and one's initializer covers them all.
    const bool isBlock = context.module.has(type.innermost().id, Decoration::Block);
    const uint32_t bytes = isBlock ? context.shader.sharedBytes : type.bytes;
    if (declarations[i]->operands.size() > 1) initialized.push_back({offsets[i], bytes});
  }
  context.shadow = std::make_unique<ShadowMemory>(context, granule, std::move(initialized));
}

void layOutSharedMemory(Context& context, const Instructions& declarations) {
  // Variables that are blocks, and so have an explicit layout, all alias at the start.
  std::vector<uint32_t> offsets;
  std::set<Id> seen;
  uint64_t end = 0;
  for (const Instruction* declaration : declarations) {
    within(*declaration, [&] {
      const DataType& type = context.pointeeOf(nullPointer(context, *declaration));
      const bool isBlock = context.module.has(type.innermost().id, Decoration::Block);
      if (!isBlock) noteStrides(context, type, seen);
      const uint64_t alignment = type.bytes >= kSharedAlignment ? kSharedAlignment : type.alignment;
      offsets.push_back(isBlock ? 0 : (end + alignment - 1) / alignment * alignment);
      end = std::max(end, offsets.back() + type.bytes);
      checkLimit(end, kMaxSharedBytes, "the number of bytes of shared memory");
    });
  }
  context.shader.sharedBytes = end;
  for (size_t i = 0; i < declarations.size(); ++i) {
    const ir::Memory memory{context.b.emit(ir::Op::SharedBase), context.b.i32(end), {ir::Space::Local}};
    context.defineGlobal(declarations[i]->result, memoryPointer(context, *declarations[i], memory, offsets[i]));
  }
  if (context.source.checks && end != 0) addShadow(context, declarations, offsets);
}

/// Whether nothing can write the buffer while the shader runs.
bool isConstantBuffer(const Module& module, const Instruction& declaration, const DataType& block) {
  const bool isUniform = declaration.as<StorageClass>(0) == StorageClass::Uniform;
  if (isUniform && !module.has(block.id, Decoration::BufferBlock)) return true;
  if (module.has(declaration.result, Decoration::Aliased)) return false;
  for (uint32_t i = 0; i < block.members.size(); ++i) {
    const Decorated member(block.id, i);
    if (!module.has(declaration.result, Decoration::NonWritable) && !module.has(member, Decoration::NonWritable)) {
      return false;
    }
    if (module.has(member, Decoration::Aliased)) return false;
  }
  return true;
}

Object descriptorPointer(Context& context, const Instruction& declaration) {
  const auto decoration = [&](Decoration which) { return context.module.decoration(declaration.result, which); };
  Object pointer = nullPointer(context, declaration);
  Place& place = pointer.place;
  place.binding = {decoration(Decoration::Binding).value_or(0), decoration(Decoration::DescriptorSet).value_or(0)};
  place.attachment = decoration(Decoration::InputAttachmentIndex).value_or(0);
  const DataType& type = context.pointeeOf(pointer);
  if (isConstantBuffer(context.module, declaration, type.innermost())) place.access.space = ir::Space::Constant;
  if (decoration(Decoration::Coherent) || decoration(Decoration::Volatile)) makeVolatile(place);
  openBuffer(context.b, pointer, type);
  return pointer;
}

}  // namespace

void declareGlobals(Context& context) {
  Instructions shared;
  Instructions privates;
  for (const Id id : context.usage.variables) {
    const Instruction& declaration = context.module.definition(id);
    within(declaration, [&] {
      const auto storage = declaration.as<StorageClass>(0);
      if (storage == StorageClass::Private) privates.push_back(&declaration);
      if (storage == StorageClass::Workgroup && context.shader.stage == ir::Stage::Compute)
        shared.push_back(&declaration);
    });
  }
  layOutSharedMemory(context, shared);
  // These come second, since one may start as a pointer into shared memory.
  for (const Instruction* declaration : privates) {
    within(*declaration, [&] { context.defineGlobal(declaration->result, declareVariable(context, *declaration)); });
  }
}

Object declareVariable(Context& context, const Instruction& declaration) {
  Object pointer = nullPointer(context, declaration);
  const DataType& type = context.pointeeOf(pointer);
  const auto constant = context.usage.constantVariables.find(declaration.result);
  if (constant == context.usage.constantVariables.end()) {
    return initializedPointer(context, declaration, context.makeVariable<PrivateVariable>(context.b, type));
  }
  const Object& value = context.object(constant->second);
  require(value.type == &type, "the constant that it holds has another type");
  context.spend(type.nodes);
  pointer.place.variable = &context.makeVariable<ConstantVariable>(type, value.scalars);
  return pointer;
}

Object initializedPointer(Context& context, const Instruction& declaration, Variable& variable) {
  Object pointer = nullPointer(context, declaration);
  pointer.place.variable = &variable;
  if (declaration.operands.size() < 2) return pointer;
  // Variables start as zeros anyway, but an output counts only if something writes it.
  const bool isZero = context.module.definition(declaration.word(1)).opcode == spv::Op::OpConstantNull;
  if (!isZero || pointer.type->storage == StorageClass::Output) {
    store(context, pointer, context.object(declaration.word(1)));
  }
  return pointer;
}

Object resourcePointer(Context& context, const Instruction& declaration) {
  ir::Builder& b = context.b;
  switch (declaration.as<StorageClass>(0)) {
    case StorageClass::Uniform:
    case StorageClass::UniformConstant:
    case StorageClass::StorageBuffer: return descriptorPointer(context, declaration);
    case StorageClass::PushConstant:
      return memoryPointer(context, declaration,
                           {b.emit(ir::Op::PushBase), b.i32(abi::kMaxPushConstantBytes), {ir::Space::Constant}}, 0);
    case StorageClass::Input:
    case StorageClass::Output: malformed("it is used, but the entry point's interface does not list it");
    default: unsupported("this storage class, in this stage,");
  }
}

}  // namespace lanewise::frontend
