// GLSL and HLSL to SPIR-V, through glslang.
#pragma once

#include "command/shader/source.h"

namespace lanewise::shader {

// Minor versions: {1, 3} is Vulkan 1.1 with SPIR-V 1.3.
struct TargetEnvironment {
  uint32_t vulkan;
  uint32_t spirv;
};

Spirv compileWithGlslang(const Source& source, TargetEnvironment target);

}  // namespace lanewise::shader
