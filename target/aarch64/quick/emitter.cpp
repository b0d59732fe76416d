// No level of AArch64 has a quick compiler, so kernels start in the interpreter.
#include "jit/quick/emitter.h"

#include "jit/quick/quick.h"

namespace lanewise::quick {

bool supports(const target::Target&) { return false; }

std::unique_ptr<Emitter> Emitter::create(const Plan&, Frame&, const target::Target&) { return nullptr; }

}  // namespace lanewise::quick
