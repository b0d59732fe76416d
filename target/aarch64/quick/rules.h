// The instructions that the quick compiler has NEON code for, beside control flow.
#pragma once

#include "jit/quick/access_form.h"
#include "jit/quick/rules.h"
#include "target/aarch64/quick/assembler.h"

namespace lanewise::quick {

/// The result may be in the register of any operand.
void emitVector(Assembler& a, const ir::Inst* inst, const Vector& result, std::span<const Vector> operands);
/// Without `values`, they are read from the slot of the first operand.
void emitShuffle(Assembler& a, const ir::Inst* inst, const Vector& result, const std::optional<Vector>& values,
                 const Vector& sources);
void emitAccess(Assembler& a, const AccessSite<Vector>& site);
/// A uniform result or effect.
void emitScalar(Assembler& a, const ir::Inst* inst);

}  // namespace lanewise::quick
