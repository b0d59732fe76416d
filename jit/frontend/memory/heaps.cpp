#include "jit/frontend/memory/heaps.h"

namespace lanewise::frontend {
namespace {

using abi::HeapKey;
using abi::HeapResource;
using spv::Decoration;

bool isNonWritable(const Module& module, const Instruction& declaration, const DataType& type) {
  bool areAll = !type.members.empty();
  for (uint32_t i = 0; i < type.members.size(); ++i) areAll &= module.has({type.id, i}, Decoration::NonWritable);
  return areAll || module.has(declaration.result, Decoration::NonWritable);
}

HeapResource resourceOf(const Module& module, const Instruction& declaration, const DataType& type) {
  constexpr size_t kSampledOperand = 5;
  const bool isReadOnly = isNonWritable(module, declaration, type);
  if (type.kind == DataType::Sampler) return HeapResource::Sampler;
  if (type.kind == DataType::AccelerationStructure) return HeapResource::AccelerationStructure;
  if (type.kind == DataType::SampledImage) return HeapResource::CombinedImage;
  if (type.kind == DataType::Image) {
    if (module.definition(type.id).word(kSampledOperand) == 1) return HeapResource::SampledImage;
    return isReadOnly ? HeapResource::ReadOnlyImage : HeapResource::WritableImage;
  }
  const bool isUniform = declaration.as<spv::StorageClass>(0) == spv::StorageClass::Uniform;
  if (isUniform && !module.has(type.id, Decoration::BufferBlock)) return HeapResource::UniformBuffer;
  return isReadOnly ? HeapResource::ReadOnlyBuffer : HeapResource::WritableBuffer;
}

bool isTexelBuffer(const DataType& type) { return type.image.dim == ir::ImageDim::Buffer; }

}  // namespace

ir::Binding mappedBinding(const Context& context, const Instruction& declaration, const DataType& type) {
  const Module& module = context.module;
  const uint32_t set = module.decoration(declaration.result, Decoration::DescriptorSet).value_or(0);
  checkLimit(set, UINT16_MAX, "the number of its descriptor set");
  const uint32_t binding = module.decoration(declaration.result, Decoration::Binding).value_or(0);
  if (!context.source.usesHeaps) return {binding, set};
  return {binding,
          HeapKey{static_cast<uint16_t>(set), resourceOf(module, declaration, type), isTexelBuffer(type)}.encode()};
}

ir::Binding samplerOf(ir::Binding combined) {
  const HeapKey key = HeapKey::decode(combined.set);
  if (key.resource == HeapResource::None) return combined;
  return {combined.binding, HeapKey{key.set, HeapResource::CombinedSampler}.encode()};
}

ir::Binding directBinding(HeapResource resource, bool isTexelBuffer) {
  return {0, HeapKey{0, resource, isTexelBuffer}.encode()};
}

ir::Value loadFromHeap(ir::Builder& b, const DataType& type, ir::Value offset) {
  const HeapResource resource = type.kind == DataType::Sampler ? HeapResource::AnySampler : HeapResource::AnyImage;
  return b.emit(ir::Op::Descriptor, ir::Type::I64, {offset}, ir::toImm(directBinding(resource, isTexelBuffer(type))));
}

}  // namespace lanewise::frontend
