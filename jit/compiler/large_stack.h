// The passes recurse as deep as a shader nests, and LLVM as deep as its chains of operations are long. The thread that
// creates a pipeline is the application's, and may have little stack, so the compiler works on one of its own.
#pragma once

#include <cstddef>
#include <functional>

namespace lanewise::compiler {

/// Runs `work` in the floating-point mode of kernels, waits for it, and throws what it throws. `instructions` is the
/// size of the function that LLVM will see, if any.
void onLargeStack(size_t instructions, const std::function<void()>& work);

}  // namespace lanewise::compiler
