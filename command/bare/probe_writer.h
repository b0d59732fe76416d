// What both kinds of probe are written with.
#pragma once

#include <functional>

#include "command/spirv/editor.h"
#include "command/spirv/reflection.h"

namespace lanewise::bare {

class ProbeWriter {
 public:
  explicit ProbeWriter(const spirv::Reflection& reflection)
      : shader(reflection), types(reflection.types), editor(reflection.module) {}

  const spirv::Reflection& shader;
  const spirv::Types& types;
  spirv::Editor editor;
  spirv::Code code;  // The functions, as rewritten so far.
  size_t sites = 0;  // How many places were changed.

  // Passes each instruction to `rewrite`, which appends it, or what replaces it, to `code`.
  void rewriteFunctions(const std::function<void(spirv::Instruction)>& rewrite);
  // Nothing if no site was changed.
  std::optional<shader::Spirv> finish() const { return sites > 0 ? std::optional(editor.finish()) : std::nullopt; }

  // The instruction's number in GLSL.std.450, or 0.
  uint32_t glslInstruction(const spirv::Instruction& in) const;
  // True for a scalar or vector that can be computed with, and is not only for storage.
  bool isArithmetic(spirv::Id type) const;
  // A constant of a scalar or vector type.
  spirv::Id splat(spirv::Id type, double value);
  spirv::Id boolsLike(spirv::Id type);
  spirv::Id emit(spv::Op op, spirv::Id type, std::vector<uint32_t> operands) {
    return editor.emit(code, op, type, std::move(operands));
  }
  // Appends the instruction under a new result id, so that another can take over the old one.
  spirv::Id emitRenamed(spirv::Instruction in);
};

// The choices count from 0 to kChoices - 1.
constexpr int kChoices = 3;
std::optional<shader::Spirv> probeUndefinedValues(const spirv::Reflection& shader, int choice);
std::optional<shader::Spirv> probeRounding(const spirv::Reflection& shader, int choice);
// Any choice gives other noise.
std::optional<shader::Spirv> probeNoise(const spirv::Reflection& shader, int choice);

}  // namespace lanewise::bare
