// Finds the loads that walk through a large buffer in a way that the CPU's own prefetcher cannot follow, and says how
// far ahead to prefetch. There are two such ways.
//
// Rows. A workgroup reduces a few rows of a matrix, and reads each in short steps, by turns. The next workgroup goes on
// with the next rows. Such a load moves by about its own length in an inner loop, and steadily in the outermost one.
//
// Tiles. A workgroup copies a short piece of each of many rows, works on those for long, and takes the next pieces. The
// lanes of such a load are far apart, and it moves steadily in a loop that has other loops inside.
#pragma once

#include <optional>

#include "jit/passes/accesses.h"

namespace lanewise::passes {

/// What each trip of a loop adds to a value, on average.
struct Slope {
  double factor = 0;
  const ir::Inst* times = nullptr;  ///< If not null, a uniform value by which the factor is multiplied.
};

struct Stream {
  enum Kind : uint8_t { Rows, Tiles } kind;
  Slope pitch;  ///< In bytes, to the next workgroup's rows or to the next tile.
};

std::optional<Stream> streamOf(const AccessGroup& group, const ir::Function& function, const Shapes& shapes);

}  // namespace lanewise::passes
