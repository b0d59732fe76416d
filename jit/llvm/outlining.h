// Cuts a long kernel into functions of bounded size, because LLVM's time grows faster than the size of a function.
#pragma once

#include <llvm/IR/Function.h>

namespace lanewise::backend {

/// Leaves a kernel of up to twice `instructions` as it is. A longer one keeps its name and its behaviour, and the
/// regions follow it in the module. Returns the size of the frame that the kernel then needs as its last argument.
uint64_t outlineRegions(llvm::Function& kernel, unsigned instructions);

}  // namespace lanewise::backend
