// Turns the application's instances into those of a top level, and finds their boxes in the world.
#pragma once

#include "runtime/rays/build/loops.h"
#include "runtime/rays/build/primitives.h"

namespace lanewise::rays {

/// Writes an abi::Instance for each of the geometry's instances, and gives each as a primitive.
std::vector<Primitive> placeInstances(const Geometry& geometry, std::byte* instances, const Context& context,
                                      Loops loops);

}  // namespace lanewise::rays
