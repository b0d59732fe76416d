#include "jit/frontend/values/handles.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;

const DataType& partOf(const DataType& type, uint32_t index) {
  require(index < (type.element ? type.length : type.members.size()), "an index is out of range");
  return type.element ? *type.element : *type.members[index].type;
}

const DataType& partOf(const DataType& type, std::span<const uint32_t> indices) {
  const DataType* part = &type;
  for (const uint32_t index : indices) part = &partOf(*part, index);
  return *part;
}

}  // namespace

void requireSameHandles(const DataType& given, const DataType& wanted) {
  require((!given.holdsHandles && !wanted.holdsHandles) || given.form == wanted.form,
          "it takes a value of another type for an image, a sampler or a pointer");
}

void checkHandleOperands(Context& context, const Instruction& instruction) {
  if (instruction.type == 0 || !context.types[instruction.type].holdsHandles) return;
  const DataType& result = context.types[instruction.type];
  const auto operand = [&](size_t index) -> const DataType& { return *context.object(instruction.word(index)).type; };
  const auto requireImage = [&] {
    const bool isImage = operand(0).kind == DataType::Image || operand(0).kind == DataType::SampledImage;
    require(isImage && operand(0).image.dim == result.image.dim, "its operand is not an image of that dimension");
  };
  switch (instruction.opcode) {
    case OpVariable:
    case OpUndef:
    case OpLoad:
    case OpAccessChain:
    case OpInBoundsAccessChain:
    case OpPtrAccessChain:
    case OpInBoundsPtrAccessChain:
    case OpUntypedAccessChainKHR:
    case OpUntypedInBoundsAccessChainKHR:
    case OpUntypedPtrAccessChainKHR:
    case OpUntypedInBoundsPtrAccessChainKHR:
    case OpBufferPointerEXT:
    case OpUntypedImageTexelPointerEXT:
    case OpImageTexelPointer: return;
    case OpCopyObject:
    case OpCopyLogical:
    case OpExpectKHR: return requireSameHandles(operand(0), result);
    case OpSelect: requireSameHandles(operand(1), result); return requireSameHandles(operand(2), result);
    case OpCompositeConstruct:
      for (uint32_t i = 0; i < instruction.operands.size(); ++i) {
        require(operand(i).form == partOf(result, i).form, "an operand is not of the type of its part of the result");
      }
      return;
    case OpCompositeExtract: return requireSameHandles(partOf(operand(0), instruction.from(1)), result);
    case OpCompositeInsert:
      requireSameHandles(operand(1), result);
      return requireSameHandles(operand(0), partOf(result, instruction.from(2)));
    case OpSampledImage:
      require(result.kind == DataType::SampledImage && operand(1).kind == DataType::Sampler,
              "it does not combine an image and a sampler");
      return requireImage();
    case OpImage: require(result.kind == DataType::Image, "its result is not an image"); return requireImage();
    default: malformed("this instruction cannot give an image, a sampler or a pointer");
  }
}

}  // namespace lanewise::frontend
