// Builds and updates acceleration structures. The bytes of one depend on its input alone, and on no thread or CPU.
#pragma once

#include "runtime/rays/build/input.h"
#include "runtime/rays/build/loops.h"

namespace lanewise::rays {

uint64_t primitivesIn(const Build& build);

/// Does builds that do not depend on each other. One that cannot be done leaves an empty structure, if that has room.
void buildAll(std::span<const Build> builds, const Context& context, Loops loops);

}  // namespace lanewise::rays
