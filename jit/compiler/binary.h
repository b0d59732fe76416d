// The two halves of `compile`, for a kernel that goes straight to LLVM and is cached under a key of its own.
#pragma once

#include "jit/compiler/kernel_cache.h"

namespace lanewise::compiler {

/// Takes a kernel that a stage has built. The result has no key.
Binary compileToBinary(ir::Function function, std::string_view name, const Options& options);
Kernel link(const Binary& binary, unsigned width, std::string_view name, const Options& options);

}  // namespace lanewise::compiler
