// 128-bit hashes, which name kernels in caches and detect damage to them.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "target/target.h"

namespace lanewise::ir {
class Function;
}

namespace lanewise::compiler {

using Digest = std::array<uint8_t, 16>;

Digest digestOf(std::string_view bytes);

/// Differs between builds that may compile a function differently.
std::string_view compilerVersion();

/// Of all that decides a kernel's machine code. It is taken from the IR that a stage has built, not from the shader and
/// state that went into it, so no piece of state can be forgotten.
Digest digestOf(const ir::Function& function, const target::Target& target);

}  // namespace lanewise::compiler
