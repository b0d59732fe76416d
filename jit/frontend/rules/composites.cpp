// Builds composites and takes them apart. A composite is a list of scalars, so most of this emits nothing.
#include <algorithm>

#include "jit/frontend/checks/checks.h"
#include "jit/frontend/rules/rule.h"
#include "jit/frontend/values/cooperative_matrix.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::Value;
using ir::Values;

/// What a list of literal indices names: some scalars, or an element of the cooperative matrix that they are.
template <typename Scalar>
struct Part {
  std::span<Scalar> scalars;
  const DataType* matrix = nullptr;
};

template <typename Scalar>
Part<Scalar> partOf(const DataType* type, std::span<Scalar> scalars, std::span<const uint32_t> indices) {
  for (const uint32_t& index : indices) {
    if (type->kind == DataType::CooperativeMatrix && &index == &indices.back()) return {scalars, type};
    require(index < (type->element ? type->length : type->members.size()), "an index is out of range");
    const uint64_t first = type->element ? index * type->element->scalars : type->members[index].firstScalar;
    type = type->element ? type->element : type->members[index].type;
    scalars = scalars.subspan(first, type->scalars);
  }
  return {scalars};
}

ir::UInt lastIndex(Site& s) { return {s.b, s.b.i32(s.instruction.operands.back())}; }

void extract(Site& s) {
  const auto [part, matrixType] = partOf(s.operand(0).type, std::span(s.values(0)), s.instruction.from(1));
  if (!matrixType) return s.give({part.begin(), part.end()});
  const CooperativeMatrix matrix(s.context, *matrixType, part[0]);
  s.give(matrix.at(matrix.positionOf(lastIndex(s))).scalars);
}

void insert(Site& s) {
  Values scalars = s.values(1);
  const auto [part, matrixType] = partOf(s.operand(1).type, std::span(scalars), s.instruction.from(2));
  require(part.size() == s.values(0).size(), "the object is not of the type of the part that it replaces");
  if (matrixType) {
    part[0] = CooperativeMatrix(s.context, *matrixType, part[0]).with(lastIndex(s), s.scalar(0));
  } else {
    std::ranges::copy(s.values(0), part.begin());
  }
  s.give(std::move(scalars));
}

/// The scalars of the first `count` operands.
Values concatenate(Site& s, size_t count) {
  Values scalars;
  for (size_t i = 0; i < count; ++i) {
    s.context.spend(s.values(i).size());
    scalars.insert(scalars.end(), s.values(i).begin(), s.values(i).end());
  }
  return scalars;
}

void replicate(Site& s) {
  const Values& part = s.values(0);
  require(!part.empty() && s.type().scalars % part.size() == 0, "its operand is not a part of its result type");
  s.context.spend(s.type().scalars);
  Values scalars;
  while (scalars.size() < s.type().scalars) scalars.insert(scalars.end(), part.begin(), part.end());
  s.give(std::move(scalars));
}

void shuffleVectors(Site& s) {
  constexpr uint32_t kUndefined = ~0U;
  const Values both = concatenate(s, 2);
  s.giveEach([&](size_t i) {
    if (s.word(2 + i) == kUndefined) return s.b.constant(both.at(0)->type, 0);
    require(s.word(2 + i) < both.size(), "a component is out of range");
    return both[s.word(2 + i)];
  });
}

void extractDynamic(Site& s) {
  const Values& vector = s.values(0);
  if (s.context.source.checks) checkComponent(s.context, s.scalar(1), vector.size());
  Value chosen = vector.at(vector.size() - 1);
  for (size_t i = 0; i + 1 < vector.size(); ++i) {
    chosen = s.b.select(ir::UInt(s.b, s.scalar(1)) == i, vector[i], chosen);
  }
  s.give({chosen});
}

void insertDynamic(Site& s) {
  if (s.context.source.checks) checkComponent(s.context, s.scalar(2), s.values(0).size());
  s.giveEach([&](size_t i) { return s.b.select(ir::UInt(s.b, s.scalar(2)) == i, s.scalar(1), s.component(0, i)); });
}

void copyObject(Site& s) {
  require(s.type().kind == s.operand(0).type->kind, "its operand is not of its result type");
  s.result = s.operand(0);
}

}  // namespace

void addCompositeRules(Rules& rules) {
  rules[OpUndef] = [](Site& s) { s.result = s.context.zero(s.type()); };
  rules[OpCopyObject] = rules[OpExpectKHR] = copyObject;
  rules[OpCopyLogical] = [](Site& s) { s.give(s.values(0)); };
  rules[OpAssumeTrueKHR] = [](Site&) {};
  rules[OpCompositeConstruct] = [](Site& s) { s.give(concatenate(s, s.instruction.operands.size())); };
  rules[OpCompositeConstructReplicateEXT] = replicate;
  rules[OpCompositeExtract] = extract;
  rules[OpCompositeInsert] = insert;
  rules[OpVectorShuffle] = shuffleVectors;
  rules[OpVectorExtractDynamic] = extractDynamic;
  rules[OpVectorInsertDynamic] = insertDynamic;
}

}  // namespace lanewise::frontend
