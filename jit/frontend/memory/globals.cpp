#include "jit/frontend/memory/globals.h"

#include <algorithm>

#include "jit/frontend/interface/mesh.h"
#include "jit/frontend/memory/heaps.h"
#include "jit/frontend/memory/pointers.h"
#include "jit/frontend/memory/shared_memory.h"
#include "jit/frontend/rays/frame.h"

namespace lanewise::frontend {
namespace {

using spv::Decoration;
using spv::StorageClass;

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

/// A table of constants cannot hold a cooperative matrix.
bool holdsMatrix(const Object& value) {
  return std::ranges::count(value.scalars, ir::Type::Matrix, &ir::Inst::type) != 0;
}

Object descriptorPointer(Context& context, const Instruction& declaration) {
  const auto decoration = [&](Decoration which) { return context.module.decoration(declaration.result, which); };
  Object pointer = nullPointer(context, declaration);
  Place& place = pointer.place;
  const DataType& type = context.pointeeOf(pointer);
  place.binding = mappedBinding(context, declaration, type.innermost());
  place.attachment = decoration(Decoration::InputAttachmentIndex).value_or(0);
  if (isConstantBuffer(context.module, declaration, type.innermost())) place.access.space = ir::Space::Constant;
  if (decoration(Decoration::Coherent) || decoration(Decoration::Volatile)) makeVolatile(place);
  openBuffer(context.b, pointer, type);
  return pointer;
}

Object heapPointer(Context& context, const Instruction& declaration, uint32_t builtIn) {
  const bool isSamplers = builtIn == static_cast<uint32_t>(spv::BuiltIn::SamplerHeapEXT);
  Object pointer = nullPointer(context, declaration);
  require(pointer.type->isUntypedPointer() &&
              (isSamplers || builtIn == static_cast<uint32_t>(spv::BuiltIn::ResourceHeapEXT)),
          "it is a built-in of this storage class, but no descriptor heap");
  require(context.source.usesHeaps, "it is a descriptor heap, but the shader is not created with the flag for heaps");
  const abi::HeapResource heap = isSamplers ? abi::HeapResource::SamplerHeap : abi::HeapResource::ResourceHeap;
  enterBuffer(context.b, pointer, directBinding(heap), context.b.i32(0));
  pointer.place.isInHeap = true;
  pointer.place.access.space = ir::Space::Constant;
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
      if (storage == StorageClass::Workgroup && hasWorkgroups(context.shader.stage)) {
        shared.push_back(&declaration);
      }
    });
  }
  layOutSharedMemory(context, std::move(shared));
  if (isRayStage(context.shader.stage)) layOutFrame(context);
  // These come second, since one may start as a pointer into shared memory.
  for (const Instruction* declaration : privates) {
    within(*declaration, [&] { context.defineGlobal(declaration->result, declareVariable(context, *declaration)); });
  }
}

Object declareVariable(Context& context, const Instruction& declaration) {
  Object pointer = nullPointer(context, declaration);
  const DataType& type = context.pointeeOf(pointer);
  const auto constant = context.usage.constantVariables.find(declaration.result);
  if (constant == context.usage.constantVariables.end() || holdsMatrix(context.object(constant->second))) {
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
  const bool isOutput = pointer.type->storage == StorageClass::Output;
  const bool isOfMesh = isOutput && context.shader.stage == ir::Stage::Mesh;
  if (isZero && (!isOutput || isOfMesh)) return pointer;
  store(context, pointer, context.object(declaration.word(1)));
  // Or a later batch would undo what an earlier one has written.
  if (isOfMesh) context.b.emit(ir::Op::Barrier);
  return pointer;
}

Object resourcePointer(Context& context, const Instruction& declaration) {
  ir::Builder& b = context.b;
  switch (declaration.as<StorageClass>(0)) {
    case StorageClass::UniformConstant:
      if (const auto builtIn = context.module.decoration(declaration.result, Decoration::BuiltIn)) {
        return heapPointer(context, declaration, *builtIn);
      }
      [[fallthrough]];
    case StorageClass::Uniform:
    case StorageClass::StorageBuffer: return descriptorPointer(context, declaration);
    case StorageClass::PushConstant:
      return memoryPointer(context, declaration,
                           {b.emit(ir::Op::PushBase), b.i32(abi::kMaxPushConstantBytes), {ir::Space::Constant}}, 0);
    case StorageClass::ShaderRecordBufferKHR: return shaderRecordPointer(context, declaration);
    case StorageClass::TaskPayloadWorkgroupEXT: return payloadPointer(context, declaration);
    case StorageClass::Input:
    case StorageClass::Output: malformed("it is used, but the entry point's interface does not list it");
    default: unsupported("this storage class, in this stage,");
  }
}

}  // namespace lanewise::frontend
