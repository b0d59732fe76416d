// Places a shader's Workgroup variables in one range of memory.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

/// A large variable starts on a cache line, so that a whole vector of its elements does not straddle two.
inline constexpr uint64_t kSharedAlignment = 64;

/// Defines the pointer to each variable and the shader's `sharedBytes`. In checking mode it also makes the shadow.
void layOutSharedMemory(Context& context, Instructions declarations);

}  // namespace lanewise::frontend
