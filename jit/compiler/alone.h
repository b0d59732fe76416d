// Compiles a shader that has no pipeline, to show its code.
#pragma once

#include "jit/compiler/compiler.h"

namespace lanewise::compiler {

/// The stages around a graphics shader are taken to write all that it reads, and to read all that it writes. Vertex
/// attributes and colour attachments have four 32-bit channels, and there is one sample, no blending and no test.
void compileAlone(const frontend::Source& source, const abi::Layout& layout, const Options& options);

}  // namespace lanewise::compiler
