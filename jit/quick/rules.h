// Which instructions have machine code, and of what kind. The rest go to the interpreter's routines.
#pragma once

#include "jit/quick/emitter.h"

namespace lanewise::quick {

/// The types that a rule for vectors takes. None takes 64 bits.
enum Reach : uint8_t { kNoTypes, kWordsOnly, kNarrowToo };

/// The folder of the CPU family says: the reach of its rule for vectors, and whether it has one for integers of 32 and
/// 64 bits in general registers.
Reach vectorReachOf(ir::Op op);
bool hasIntegerRule(ir::Op op);

/// Whether uniform arithmetic takes that rule for integers. Otherwise it takes the rule for vectors.
bool usesIntegerRule(const ir::Inst* inst);
/// Whether the rule for vectors takes the second operand as a part of an instruction.
bool hasImmediate(const ir::Inst* inst);
/// Whether each lane of a `shuffle` takes from its own vector of so many lanes.
bool staysInVector(const Plan& plan, const ir::Inst* shuffle, unsigned lanes);
Emitter::Way wayOf(const Plan& plan, const ir::Inst* inst, unsigned lanes);

}  // namespace lanewise::quick
