// A shader as bytes, for caches. Only the build that wrote them can read them, and they are trusted.
#pragma once

#include <string>
#include <string_view>

#include "jit/ir/shader.h"

namespace lanewise::ir {

std::string serialize(const Shader& shader);
Shader deserialize(std::string_view bytes);

}  // namespace lanewise::ir
