#include "command/spirv/types.h"

#include <fmt/core.h>

namespace lanewise::spirv {

// Locations are handed out in order of declaration, from wherever the last Location decoration put them.
struct Types::Walk {
  static constexpr size_t kMostLeaves = 1 << 20, kDeepest = 255;

  void visit(Id type, const Leaf& place, MatrixLayout layout) {
    if (found.size() > kMostLeaves || place.path.size() > kDeepest)
      throw Malformed("a type has more than a million parts");
    switch (types.kind(type)) {
      case spv::OpTypeStruct: return visitStruct(type, place);
      case spv::OpTypeArray:
      case spv::OpTypeRuntimeArray:
        for (uint32_t i = 0; i < types.length(type); ++i) {
          const uint64_t stride = types.module_.decoration(type, spv::DecorationArrayStride).value_or(0);
          visit(types.part(type, i), inside(place, i, fmt::format("[{}]", i), i * stride), layout);
        }
        return;
      case spv::OpTypeMatrix: return visitMatrix(type, place, layout);
      default: return visitVector(type, place, types.bits(types.scalar(type)) / 8);
    }
  }

  void visitStruct(Id type, const Leaf& place) {
    const Module& module = types.module_;
    for (uint32_t i = 0; i < types.length(type); ++i) {
      Leaf member =
          inside(place, i, types.memberLabel(type, i), module.decoration(type, spv::DecorationOffset, i).value_or(0));
      location = module.decoration(type, spv::DecorationLocation, i).value_or(location);
      member.component = module.decoration(type, spv::DecorationComponent, i).value_or(0);
      visit(types.part(type, i), member, types.matrixLayout(type, i));
    }
  }

  void visitMatrix(Id type, const Leaf& place, MatrixLayout layout) {
    const Id column = types.part(type, 0);
    const uint32_t size = types.bits(types.scalar(column)) / 8;
    for (uint32_t i = 0; i < types.length(type); ++i) {
      visitVector(column,
                  inside(place, i, fmt::format("[{}]", i), uint64_t{i} * (layout.rowMajor ? size : layout.stride)),
                  layout.rowMajor ? layout.stride : size);
    }
  }

  void visitVector(Id type, const Leaf& place, uint32_t stride) {
    const Id scalar = types.scalar(type);
    const uint32_t count = std::max(types.length(type), 1u), slots = types.bits(scalar) == 64 ? 2 : 1;
    for (uint32_t i = 0; i < count; ++i) {
      Leaf leaf = scalar == type ? place : inside(place, i, {'.', "xyzw"[i % 4]}, uint64_t{i} * stride);
      leaf.type = scalar;
      leaf.location = location + (place.component + i * slots) / 4;
      leaf.component = (place.component + i * slots) % 4;
      found.push_back(std::move(leaf));
    }
    location = found.back().location + 1;
  }

  static Leaf inside(Leaf place, uint32_t index, const std::string& label, uint64_t offset) {
    place.path.push_back(index);
    place.label += label;
    place.byteOffset += offset;
    return place;
  }

  const Types& types;
  uint32_t location = 0;
  std::vector<Leaf> found;
};

Types::Types(const Module& module) : module_(module) {
  if (module.all(spv::OpSpecConstantOp).empty()) return;
  try {
    folded_.emplace(shader::optimize(module.encode(module.instructions(), module.bound()),
                                     {"--freeze-spec-const", "--fold-spec-const-op-composite"}));
  } catch (const shader::InputError&) {
    folded_.reset();  // Only a question about one of those constants needs it, and that will say so.
  }
}

std::optional<uint32_t> Types::constant(Id id) const {
  const Instruction* definition = module_.find(id);
  if (folded_ && folded_->find(id)) definition = folded_->find(id);
  if (!definition) return std::nullopt;
  if (definition->op == spv::OpConstantNull) return 0;
  if (definition->op != spv::OpConstant && definition->op != spv::OpSpecConstant) return std::nullopt;
  return (*definition)[0];
}

bool Types::isBufferAddress(Id type) const {
  return type != 0 && kind(type) == spv::OpTypePointer &&
         module_.definition(type)[0] == spv::StorageClassPhysicalStorageBuffer;
}

uint32_t Types::length(Id type) const {
  const Instruction& definition = module_.definition(type);
  if (definition.op == spv::OpTypeStruct) return static_cast<uint32_t>(definition.operands.size());
  if (definition.op == spv::OpTypeVector || definition.op == spv::OpTypeMatrix) return definition[1];
  if (definition.op != spv::OpTypeArray) return 0;
  const std::optional<uint32_t> count =
      constant((folded_ && folded_->find(type) ? *folded_->find(type) : definition)[1]);
  if (!count) throw Malformed(fmt::format("the length of array type %{} cannot be worked out", type));
  return *count;
}

Id Types::part(Id type, uint32_t index) const {
  return module_.definition(type)[kind(type) == spv::OpTypeStruct ? index : 0];
}

uint32_t Types::bits(Id scalarType) const {
  const Instruction& definition = module_.definition(scalarType);
  if (definition.op == spv::OpTypeInt || definition.op == spv::OpTypeFloat) return definition[0];
  return definition.op == spv::OpTypePointer ? 64 : 32;
}

uint64_t Types::packedBytes(Id type) const {
  if (kind(type) != spv::OpTypeStruct)
    return length(type) == 0 ? bits(type) / 8 : length(type) * packedBytes(part(type, 0));
  uint64_t total = 0;
  for (uint32_t i = 0; i < length(type); ++i) total += packedBytes(part(type, i));
  return total;
}

MatrixLayout Types::matrixLayout(Id structure, uint32_t member) const {
  return {module_.decoration(structure, spv::DecorationMatrixStride, member).value_or(0),
          module_.decoration(structure, spv::DecorationRowMajor, member).has_value()};
}

std::string Types::memberLabel(Id structure, uint32_t member) const {
  const std::string name = module_.name(structure, member);
  return "." + (name.empty() ? std::to_string(member) : name);
}

std::vector<Leaf> Types::leaves(Id type, MatrixLayout layout) const {
  Walk walk{*this};
  walk.visit(type, {}, layout);
  return std::move(walk.found);
}

std::vector<Leaf> Types::interfaceLeaves(Id variable) const {
  Walk walk{*this, module_.decoration(variable, spv::DecorationLocation).value_or(0)};
  walk.visit(valueType(variable), {.component = module_.decoration(variable, spv::DecorationComponent).value_or(0)},
             {});
  return std::move(walk.found);
}

}  // namespace lanewise::spirv
