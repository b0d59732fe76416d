// Languages that are compiled by a program of their own, from the PATH: WGSL by naga or tint, and Slang by slangc.
#pragma once

#include "command/shader/source.h"

namespace lanewise::shader {

// Gives the bytes of a module with all of the source's entry points.
std::string compileExternally(const Source& source);

}  // namespace lanewise::shader
