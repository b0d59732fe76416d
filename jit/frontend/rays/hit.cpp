#include "jit/frontend/rays/hit.h"

#include "jit/abi/acceleration_structure.h"
#include "jit/frontend/module/instruction.h"

namespace lanewise::frontend {
namespace {

using ir::Float;
using ir::Type;
using ir::UInt;
using ir::Value;

constexpr uint32_t kFrontFacingKind = 0xFE;
constexpr uint32_t kBackFacingKind = 0xFF;

size_t offsetInTransform(uint32_t scalar) { return (scalar % 3 * 4 + scalar / 3) * sizeof(float); }

}  // namespace

Value Hit::loadAt(Type type, UInt address, UInt offset) const {
  const auto [memory, start] = locateAddress(b.emit(ir::Op::AddressPages), address);
  return b.load(type, {memory.base, memory.size, {.space = ir::Space::Constant, .locality = ir::Locality::Same}},
                start + offset);
}

Value Hit::instanceField(Type type, size_t offset) const {
  const UInt structure = joinWords(ray_(abi::kRayStructure), ray_(abi::kRayStructure + 1));
  return loadAt(type, structure, hit_(abi::kHitInstance) * sizeof(abi::Instance) + (abi::kFirstInstance + offset));
}

Value Hit::kind(uint32_t) const {
  return select(has(abi::kIsTriangle),
                select(has(abi::kIsBackFacing), UInt(b, b.i32(kBackFacingKind)), kFrontFacingKind),
                hit_(abi::kHitKind));
}

Value Hit::customIndex(uint32_t) const {
  const UInt word(b, instanceField(Type::I32, offsetof(abi::Instance, customIndexAndMask)));
  return word & ((1 << abi::kInstanceFieldBits) - 1);
}

Value Hit::objectToWorld(uint32_t scalar) const {
  return instanceField(Type::F32, offsetof(abi::Instance, objectToWorld) + offsetInTransform(scalar));
}

Value Hit::worldToObject(uint32_t scalar) const {
  return instanceField(Type::F32, offsetof(abi::Instance, worldToObject) + offsetInTransform(scalar));
}

/// It rounds as the search does.
Value Hit::toObject(abi::RayRow vector, uint32_t axis) const {
  const auto term = [&](uint32_t k) { return Float(b, worldToObject(3 * k + axis)) * asFloat(ray_(vector + k)); };
  const Float turned = term(0) + term(1) + term(2);
  return vector == abi::kRayOrigin ? turned + Float(b, worldToObject(9 + axis)) : turned;
}

Value Hit::vertexPosition(uint32_t scalar) const {
  const UInt structure(b, instanceField(Type::I64, offsetof(abi::Instance, structure)));
  const UInt leaves(b, loadAt(Type::I64, structure, {b, b.i32(offsetof(abi::StructureHeader, leaves))}));
  const UInt child = hit_(abi::kHitLeaf);
  const UInt leaf = (child >> abi::Child::kCountBits).resize(Type::I64) * (abi::kTriangleRows * sizeof(float));
  const UInt slot = hit_(abi::kHitFacts) >> abi::kLeafSlotShift & abi::kMaxLeafPrimitives;
  const UInt word = (child & abi::kMaxLeafPrimitives) * (abi::kLeafPoints + scalar) + slot;
  return loadAt(Type::F32, structure + leaves + leaf, word * sizeof(float));
}

ir::Values RayOperands::rows(ir::Builder& b) const {
  require(structure->type == Type::I64 && origin.size() == 3 && direction.size() == 3, "its operands are not a ray");
  const UInt address(b, structure);
  ir::Values words(origin.begin(), origin.end());
  words.insert(words.end(), direction.begin(), direction.end());
  words.insert(words.end(), {min, max, flags, UInt(b, cullMask) & 0xFF, address.resize(Type::I32),
                             (address >> 32).resize(Type::I32)});
  for (Value& word : words) word = b.bitcast(Type::I32, word);
  return words;
}

}  // namespace lanewise::frontend
