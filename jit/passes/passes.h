// The passes. Each has a file here and one in tests/passes/, and jit/compiler/compiler.cpp gives their order.
#pragma once

#include "jit/ir/function.h"

namespace lanewise::passes {

/// Turns variables into SSA values, but for arrays that need an address.
ir::Function promote(const ir::Function& function);

/// Removes needless control flow: decided branches, scopes that only end, cheap arms, results that never differ.
ir::Function simplify(const ir::Function& function);

/// Drops what no effect depends on.
ir::Function removeDeadCode(const ir::Function& function);

/// Replaces innermost loops that have a small constant trip count with copies of their body. Other loops
/// whose lanes all make the same few trips get a counter that shows it.
ir::Function unroll(const ir::Function& function);
bool canUnroll(const ir::Function& function);

/// For a CPU without the instruction: does each `fma` in the inner loops of a masked function in doubles, and keeps it
/// for the rare batches where that could differ. `simplify` would undo it.
ir::Function speculateFma(const ir::Function& function);

/// Moves what does not change in a loop to before it.
ir::Function hoist(const ir::Function& function);

/// Puts cooperative matrices into scratch memory, and turns their operations into loops of scalar ones, which are
/// shaped for registers of that many 32-bit lanes.
ir::Function lowerMatrices(const ir::Function& function, unsigned vectorLanes);
bool hasMatrices(const ir::Function& function);
/// The memory that the matrices of one batch take.
uint64_t matrixBytesOf(const ir::Function& function);

/// Puts the variables that are left into scratch memory, with the lanes of each element side by side.
ir::Function placeArrays(const ir::Function& function);

/// Replaces divergent control flow with masks, so that a whole batch takes one path. Leaves variables to promote.
ir::Function addMasks(const ir::Function& function);

/// Cuts each masked `workgroup` at its barriers into loops over its batches. Leaves variables to promote.
ir::Function splitAtBarriers(const ir::Function& function);

/// Makes a masked function return from within any loop once the host says so. Leaves variables to promote.
ir::Function addStopTests(const ir::Function& function);

}  // namespace lanewise::passes
