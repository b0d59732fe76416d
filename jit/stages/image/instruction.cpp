#include "jit/stages/image/instruction.h"

namespace lanewise::stages {

using namespace ir;

Type operandType(const ImageOp& op, ImageOperand role) {
  switch (role) {
    case ImageOperand::Coordinate:
    case ImageOperand::Lod: return usesSampler(op) ? Type::F32 : Type::I32;
    case ImageOperand::Offset:
    case ImageOperand::Sample: return Type::I32;
    case ImageOperand::Texel: return op.texelType;
    default: return Type::F32;
  }
}

void ImageInstruction::replace(ImageOperand role, std::span<const Value> values) {
  const auto first = args.begin() + op.firstOf(role);
  args.insert(args.erase(first, first + op.countOf(role)), values.begin(), values.end());
  op.countOf(role) = values.size();
}

unsigned ImageInstruction::axes() const {
  if (op.dim == ImageDim::D1 || op.dim == ImageDim::Buffer) return 1;
  return op.dim == ImageDim::D3 ? 3 : 2;
}

std::vector<Type> ImageInstruction::resultTypes() const {
  switch (op.action) {
    case ImageAction::Sample: return std::vector(has(ImageOperand::Reference) ? 1 : 4, op.texelType);
    case ImageAction::Write: return {};
    case ImageAction::Atomic: return {operand(ImageOperand::Texel)->type};
    case ImageAction::QuerySize: return std::vector(axes() + (op.arrayed ? 1 : 0), Type::I32);
    case ImageAction::QueryFormat:
    case ImageAction::QueryWritten:
    case ImageAction::QueryLevels:
    case ImageAction::QuerySamples: return {Type::I32};
    case ImageAction::QueryLod: return {Type::F32, Type::F32};
    default: return std::vector(4, op.texelType);
  }
}

Values ImageInstruction::zeros() const {
  Values values;
  for (const Type type : resultTypes()) values.push_back(b.constant(type, 0));
  return values;
}

Values ImageInstruction::resultsOf(std::span<const Value, 4> texel) const {
  Values values = zeros();
  for (size_t i = 0; i < values.size(); ++i) {
    const Type type = values[i]->type;
    values[i] =
        b.bitcast(type, b.resize(integerType(bitsOf(type)), b.bitcast(integerType(bitsOf(texel[i]->type)), texel[i])));
  }
  return values;
}

}  // namespace lanewise::stages
