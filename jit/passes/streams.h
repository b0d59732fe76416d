// Finds the loads that walk through a large buffer, and are worth prefetching.
//
// A workgroup that reduces a few rows of a matrix reads each in short steps, by turns, and the next workgroup goes on
// with the next rows. All the bytes are read, in nearly ascending order, but the CPU's own prefetcher loses track of
// the turns. Such a load moves by about its own length in an inner loop, and steadily in the kernel's outermost one.
#pragma once

#include <optional>

#include "jit/passes/spans.h"

namespace lanewise::passes {

/// What each trip of a loop adds to a value, on average.
struct Slope {
  double factor = 0;
  const ir::Inst* times = nullptr;  ///< If not null, a uniform value by which the factor is multiplied.
};

/// The bytes from one workgroup's span to the next one's, if the span streams.
std::optional<Slope> streamPitchOf(const Span& span, const Shapes& shapes);

}  // namespace lanewise::passes
