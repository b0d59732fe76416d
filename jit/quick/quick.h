// The quick compiler: machine code from the wide IR in one pass, in a fraction of a millisecond, and to the same bits
// as LLVM's.
//
// Every value has a slot in the kernel's frame, unless it never leaves a register. A uniform value is computed once,
// from slots to a slot. Varying instructions that follow each other form a *strip*, which becomes one loop over the
// vectors of the batch, with its intermediate values in registers:
//
//   %a = load ...; %b = fmul %a, %u          for each vector v of the batch:
//   %c = flt %b, 1.0                             r0 = load ...; r0 = r0 * splat(slot[u]); r0 = r0 < 1.0; slot[c][v] =
//   r0 %d = any %c                              slot[d] = any lane of slot[c]
//
// So the code is as long for 64 lanes as for 8, and no register is live across a branch. What a CPU has no rule for is
// done by the interpreter's routine for that instruction.
#pragma once

#include <memory>
#include <vector>

#include "jit/abi/kernel.h"
#include "jit/ir/function.h"
#include "target/target.h"

namespace lanewise::quick {

struct Code {
  abi::KernelEntry entry = nullptr;
  uint64_t codeBytes = 0;
  uint64_t frameBytes = 0;
  std::vector<const ir::Inst*> interpreted;  ///< The instructions that are left to the interpreter's routines.
  std::shared_ptr<const void> memory;
};

/// The folder of the CPU family says.
bool supports(const target::Target& target);

/// The function must be masked, with no variable, workgroup or abstract instruction left. The code keeps it alive.
Code compile(std::shared_ptr<const ir::Function> function, const target::Target& target);

}  // namespace lanewise::quick
