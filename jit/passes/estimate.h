// Estimates of what a function will cost to run, from which the compiler chooses a width and a dispatch its threads.
#pragma once

#include "jit/ir/function.h"

namespace lanewise::passes {

struct Estimate {
  uint32_t size = 0;      ///< The cost of the varying operations, each counted once.
  uint32_t work = 0;      ///< The same, if each loop went round a few times.
  uint32_t pressure = 0;  ///< The varying values in use at once, averaged over that work.
  /// If most of the work is in a loop that lanes leave at different times: the cost of an iteration, for each cycle of
  /// its longest chain of dependent operations. Otherwise 0.
  float divergentParallelism = 0;
};

/// Works on a shader, too, whose width is not chosen yet.
Estimate estimate(const ir::Function& function);

}  // namespace lanewise::passes
