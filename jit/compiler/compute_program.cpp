#include "jit/compiler/compute_program.h"

#include "jit/abi/float_mode.h"
#include "jit/stages/compute.h"

namespace lanewise::compiler {

ComputeProgram::ComputeProgram(const frontend::Source& source, abi::Layout layout, Options options)
    : layout_(std::move(layout)),
      options_(std::move(options)),
      shader_(readShader(source, options_)),
      images_(shader_.function, layout_) {
  if (images_.empty()) {
    kernelFor({});
    shader_.function = ir::Function();  // There will be no other kernel.
  } else {
    const abi::FloatMode mode;
    stages::buildCompute(shader_, layout_, chooseWidth(shader_, options_));
  }
}

const ComputeKernel& ComputeProgram::kernelFor(const abi::Bindings& bindings) const {
  return variants_.get(images_, bindings, [&](const stages::BoundImages* bound) {
    return compileCompute(shader_, layout_, options_, bound);
  });
}

}  // namespace lanewise::compiler
