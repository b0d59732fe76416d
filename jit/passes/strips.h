// A strip is a sequence of varying instructions that a back end runs for one vector of the batch after another, in a
// loop. Its intermediate values stay in registers, and its code is as short for 64 lanes as for 8.
//
// A CPU overlaps only the few dozen instructions that it has looked ahead to, so it hides no latency that lies in the
// middle of a long strip. The longest is that of texels: their offsets go from a vector to scalar registers through
// memory, and only then can the loads begin. A sample therefore takes two strips, which is about 1.6 times as fast as
// one:
//
//   for each vector: coordinates -> offsets
//   for each vector: offsets -> texels -> colour
#pragma once

#include "jit/passes/accesses.h"
#include "target/target.h"

namespace lanewise::passes {

/// Whether the instruction is a load of texels with an offset for each lane. It starts a strip, unless its offsets come
/// from an earlier one.
bool loadsTexels(const Accesses& accesses, const ir::Inst* inst);

/// Whether LLVM's code for a masked function has strips. The quick compiler's always has.
bool runsInStrips(const ir::Function& function, const target::Target& target);

}  // namespace lanewise::passes
