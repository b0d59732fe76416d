// The instructions that the quick compiler has code for, beside control flow.
#pragma once

#include "jit/quick/access_form.h"
#include "jit/quick/rules.h"
#include "target/x86_64/quick/assembler.h"

namespace lanewise::quick {

/// Arithmetic on vectors of words. The result may be in the register of any operand.
void emitVector(Assembler& a, const ir::Inst* inst, const Vector& result, std::span<const Vector> operands);
/// Without `values`, they are read from the slot of the first operand.
void emitShuffle(Assembler& a, const ir::Inst* inst, const Vector& result, const std::optional<Vector>& values,
                 const Vector& sources);
/// All ones where x < y, as unsigned. It may change the first temporary.
void emitBelow(Assembler& a, const Vector& result, const Vector& x, const Vector& y);

/// Uniform results and effects, in general registers.
void emitScalar(Assembler& a, const ir::Inst* inst);

void emitAccess(Assembler& a, const AccessSite<Vector>& site);

}  // namespace lanewise::quick
