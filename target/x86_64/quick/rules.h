// The instructions that the quick compiler has code for, beside control flow.
#pragma once

#include "target/x86_64/quick/assembler.h"

namespace lanewise::quick {

/// Arithmetic on vectors of words. The result may be in the register of any operand.
bool hasVectorRule(const ir::Inst* inst);
void emitVector(Assembler& a, const ir::Inst* inst, const Vector& result, std::span<const Vector> operands);
/// All ones where x < y, as unsigned. It may change the first temporary.
void emitBelow(Assembler& a, const Vector& result, const Vector& x, const Vector& y);

/// Uniform results and effects, in general registers.
bool hasScalarRule(const Plan& plan, const ir::Inst* inst);
void emitScalar(Assembler& a, const ir::Inst* inst);

/// One vector of a load, a store or an atomic, or of the group that it leads. Its base and size are uniform.
struct AccessSite {
  const ir::Inst* inst;
  std::span<const passes::AccessGroup::Member> members;
  uint32_t leaderPosition;
  Vector offsets;
  std::optional<Vector> predicate;  ///< Absent if it is always true.
  /// By member, those that are stored. An atomic has its value, and then the one to compare with.
  std::array<Vector, 4> values;
  /// Registers that are not those of any operand: one for a single word, two for a group of two, and else four. Word i
  /// of the group is left in register i.
  std::array<Vector, 4> results;
};

bool hasAccessRule(const Plan& plan, const ir::Inst* inst);
void emitAccess(Assembler& a, const AccessSite& site);

}  // namespace lanewise::quick
