#include "jit/frontend/values/types.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "jit/abi/align.h"
#include "jit/abi/heaps.h"
#include "jit/frontend/module/size_limits.h"
#include "jit/frontend/rays/query_words.h"
#include "jit/frontend/values/image_formats.h"
#include "jit/ir/matrix.h"

namespace lanewise::frontend {
namespace {

using enum ir::Type;
using spv::Decoration;

/// Sizes stop growing here, so that one times a 32-bit length cannot overflow.
uint64_t saturate(uint64_t size) { return std::min<uint64_t>(size, UINT32_MAX); }

DataType withParts(DataType::Kind kind, std::vector<ir::Type> parts) {
  const size_t count = parts.size();
  return {.kind = kind, .parts = std::move(parts), .scalars = count, .leaves = count};
}

DataType descriptor(DataType::Kind kind, std::vector<ir::Type> parts, uint32_t heapBytes) {
  DataType type = withParts(kind, std::move(parts));
  type.bytes = type.alignment = heapBytes;
  return type;
}

DataType scalar(ir::Type component, bool isSigned = false) {
  DataType type = withParts(DataType::Scalar, {component});
  type.component = component;
  type.isSigned = isSigned;
  type.bytes = type.alignment = bytesOf(storedType(component));
  return type;
}

unsigned width(const Instruction& instruction, unsigned least) {
  const uint32_t bits = instruction.word(0);
  if (!std::has_single_bit(bits) || bits < least || bits > 64) unsupported("this width");
  return bits;
}

DataType real(const Instruction& instruction) {
  if (instruction.operands.size() == 1) return scalar(ir::floatType(width(instruction, 16)));
  if (instruction.as<spv::FPEncoding>(1) != spv::FPEncoding::BFloat16KHR) unsupported("this float encoding");
  require(instruction.word(0) == 16, "a bfloat16 has 16 bits");
  DataType type = scalar(I16);
  type.isBFloat = true;
  return type;
}

/// The bytes that a struct member covers.
uint64_t extentOf(const DataType& type, MatrixLayout matrix) {
  if (type.kind != DataType::Matrix || matrix.stride == 0) return type.bytes;
  return uint64_t{matrix.stride} * (matrix.isRowMajor ? type.element->length : type.length);
}

ir::ImageDim dimensionOf(spv::Dim dim) {
  switch (dim) {
    case spv::Dim::Dim1D: return ir::ImageDim::D1;
    case spv::Dim::Dim2D: return ir::ImageDim::D2;
    case spv::Dim::Dim3D: return ir::ImageDim::D3;
    case spv::Dim::Cube: return ir::ImageDim::Cube;
    case spv::Dim::Buffer: return ir::ImageDim::Buffer;
    case spv::Dim::SubpassData: return ir::ImageDim::Subpass;
    default: unsupported("this image dimension");
  }
}

void appendScalarTypes(const DataType& type, std::vector<ir::Type>& types) {
  types.insert(types.end(), type.parts.begin(), type.parts.end());
  for (uint32_t i = 0; i < type.length; ++i) appendScalarTypes(*type.element, types);
  for (const Member& member : type.members) appendScalarTypes(*member.type, types);
}

}  // namespace

void checkValueSize(const DataType& type) {
  checkLimit(type.nodes, kMaxValueParts, "the number of parts in one value");
}

std::vector<ir::Type> scalarTypesOf(const DataType& type) {
  checkValueSize(type);
  std::vector<ir::Type> types;
  appendScalarTypes(type, types);
  return types;
}

const DataType& Types::operator[](Id id) {
  if (const auto known = types_.find(id); known != types_.end()) return known->second;
  const Instruction& instruction = module_.definition(id);
  return within(instruction, [&]() -> const DataType& {
    const Nested nested(nesting_);
    DataType type = read(instruction);
    checkLimit(type.depth, kMaxTypeDepth, "the depth of a type");
    type.id = id;
    findForm(type);
    return types_[id] = std::move(type);
  });
}

void Types::findForm(DataType& type) {
  std::vector<uint64_t> traits{type.kind, type.length};
  const auto addPart = [&](const DataType& part) {
    type.holdsHandles |= part.holdsHandles;
    traits.push_back(part.form);
  };
  if (type.element) addPart(*type.element);
  for (const Member& member : type.members) addPart(*member.type);
  if (type.kind >= DataType::Pointer && !type.isPhysicalPointer()) {
    type.holdsHandles = true;
    traits.insert(traits.end(), {static_cast<uint64_t>(type.storage), static_cast<uint64_t>(type.image.dim)});
    if (type.pointee != 0) addPart((*this)[type.pointee]);
  }
  if (!type.holdsHandles) traits = {DataType::Void, type.scalars, type.leaves};
  type.form = forms_.try_emplace(std::move(traits), forms_.size()).first->second;
}

DataType Types::read(const Instruction& instruction) {
  using enum spv::Op;
  switch (instruction.opcode) {
    case OpTypeVoid: return {};
    case OpTypeBool: return scalar(Bool);
    case OpTypeInt: return scalar(ir::integerType(width(instruction, 8)), instruction.word(1) != 0);
    case OpTypeFloat: return real(instruction);
    case OpTypeVector:
    case OpTypeMatrix: {
      const bool isVector = instruction.opcode == OpTypeVector;
      const DataType& element = (*this)[instruction.word(0)];
      require(element.kind == (isVector ? DataType::Scalar : DataType::Vector), "its element has the wrong type");
      require(instruction.word(1) >= 2 && instruction.word(1) <= 4, "its length is not 2, 3 or 4");
      return sequence(isVector ? DataType::Vector : DataType::Matrix, element, instruction.word(1));
    }
    case OpTypeArray:
    case OpTypeRuntimeArray: return array(instruction);
    case OpTypeStruct: return structure(instruction);
    case OpTypeUntypedPointerKHR:
    case OpTypePointer: return pointer(instruction);
    case OpTypeCooperativeMatrixKHR: return cooperativeMatrix(instruction);
    case OpTypeImage: return image(instruction);
    case OpTypeSampler: return descriptor(DataType::Sampler, {I64}, abi::kHeapSamplerBytes);
    case OpTypeBufferEXT: return descriptor(DataType::Void, {}, abi::kHeapBufferBytes);  // It is never a value.
    case OpTypeRayQueryKHR: return withParts(DataType::RayQuery, std::vector(kRayQueryWords, I32));
    case OpTypeAccelerationStructureKHR: {
      // It is a device address, which is no handle, since any number is harmless.
      DataType type = descriptor(DataType::AccelerationStructure, {I64}, abi::kHeapBufferBytes);
      type.component = I64;
      return type;
    }
    case OpTypeSampledImage: {
      DataType type = withParts(DataType::SampledImage, {I64, I64});
      type.image = (*this)[instruction.word(0)].image;
      return type;
    }
    default: unsupported("using this as a type");
  }
}

DataType Types::sequence(DataType::Kind kind, const DataType& element, uint64_t length, uint32_t stride) {
  if (stride == 0) stride = saturate(abi::roundUp(element.bytes, element.alignment));
  return {.kind = kind,
          .component = element.component,
          .isSigned = element.isSigned,
          .isBFloat = element.isBFloat,
          .element = &element,
          .length = static_cast<uint32_t>(length),
          .scalars = saturate(element.scalars * length),
          .leaves = element.leaves,
          .nodes = saturate(element.nodes * length + 1),
          .depth = element.depth + 1,
          .bytes = saturate(stride * length),
          .alignment = element.alignment,
          .stride = stride};
}

std::optional<uint32_t> Types::layoutNumber(Decorated target, Decoration literal, Decoration byId) const {
  const auto id = module_.decoration(target, byId);
  return id ? static_cast<uint32_t>(constant_(*id)) : module_.decoration(target, literal);
}

DataType Types::array(const Instruction& instruction) {
  uint64_t length = 0;
  if (instruction.opcode == spv::Op::OpTypeArray) {
    length = constant_(instruction.word(1));
    require(length != 0, "its length is 0");
    checkLimit(length, UINT32_MAX, "the length of an array");
  }
  const uint32_t stride =
      layoutNumber(instruction.result, Decoration::ArrayStride, Decoration::ArrayStrideIdEXT).value_or(0);
  return sequence(DataType::Array, (*this)[instruction.word(0)], length, stride);
}

DataType Types::structure(const Instruction& instruction) {
  DataType type{.kind = DataType::Struct};
  for (const Id id : instruction.operands) {
    const Decorated decorated(instruction.result, type.members.size());
    const DataType& inner = (*this)[id];
    const uint64_t packed = saturate(abi::roundUp(type.bytes, inner.alignment));
    const Member member{
        .type = &inner,
        .firstScalar = type.scalars,
        .firstLeaf = type.leaves,
        .offset = layoutNumber(decorated, Decoration::Offset, Decoration::OffsetIdEXT).value_or(packed),
        .matrix = {module_.decoration(decorated, Decoration::MatrixStride).value_or(0),
                   module_.has(decorated, Decoration::RowMajor)},
        .isCoherent = module_.has(decorated, Decoration::Coherent) || module_.has(decorated, Decoration::Volatile)};
    type.members.push_back(member);
    type.scalars = saturate(type.scalars + inner.scalars);
    type.leaves = saturate(type.leaves + inner.leaves);
    type.nodes = saturate(type.nodes + inner.nodes);
    type.depth = std::max(type.depth, inner.depth + 1);
    type.bytes = std::max(type.bytes, saturate(member.offset + extentOf(inner, member.matrix)));
    type.alignment = std::max(type.alignment, inner.alignment);
  }
  return type;
}

DataType Types::pointer(const Instruction& instruction) {
  const auto storage = instruction.as<spv::StorageClass>(0);
  DataType type = storage == spv::StorageClass::Image ? withParts(DataType::Pointer, {I64, I32, I32, I32, I32})
                                                      : withParts(DataType::Pointer, {I64, I32, I32});
  type.storage = storage;
  using enum spv::StorageClass;
  if (instruction.opcode == spv::Op::OpTypePointer) {
    type.pointee = module_.definition(instruction.word(1)).result;
  } else {
    constexpr std::array kAllowed{Uniform,         StorageBuffer, PhysicalStorageBuffer, PushConstant, Workgroup,
                                  UniformConstant, Image};
    require(std::ranges::count(kAllowed, storage) != 0, "an untyped pointer cannot have this storage class");
  }
  type.bytes = type.alignment = bytesOf(I64);
  type.stride = module_.decoration(instruction.result, Decoration::ArrayStride).value_or(0);
  return type;
}

DataType Types::cooperativeMatrix(const Instruction& instruction) {
  DataType type = withParts(DataType::CooperativeMatrix, {ir::Type::Matrix});
  type.entry = &(*this)[instruction.word(0)];
  require(type.entry->kind == DataType::Scalar && type.entry->component != Bool, "its component is not a number");
  if (bitsOf(type.entry->component) == 64) unsupported("a cooperative matrix of 64-bit numbers");
  if (constant_(instruction.word(1)) != static_cast<uint64_t>(spv::Scope::Subgroup)) {
    unsupported("a cooperative matrix whose scope is not the subgroup");
  }
  const auto dimension = [&](size_t operand) {
    const uint64_t size = constant_(instruction.word(operand));
    checkLimit(size, ir::kMaxMatrixDimension, "the number of rows or columns of a cooperative matrix");
    if (size == 0 || size % ir::kMatrixGranularity != 0) {
      unsupported(fmt::format("a cooperative matrix with {} rows or columns, and not a positive multiple of {},", size,
                              ir::kMatrixGranularity));
    }
    return static_cast<uint32_t>(size);
  };
  type.rows = dimension(2);
  type.columns = dimension(3);
  return type;
}

DataType Types::image(const Instruction& instruction) {
  DataType type = descriptor(DataType::Image, {I64}, abi::kHeapImageBytes);
  type.image.isSigned = (*this)[instruction.word(0)].isSigned;
  type.image.dim = dimensionOf(instruction.as<spv::Dim>(1));
  type.image.arrayed = instruction.word(3) != 0;
  type.image.multisampled = instruction.word(4) != 0;
  if (instruction.word(6) >= std::size(kImageFormats)) unsupported("this image format");
  type.image.format = kImageFormats[instruction.word(6)];
  return type;
}

}  // namespace lanewise::frontend
