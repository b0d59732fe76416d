// The vertex stage: fetches attributes, runs the shader, and stores what later stages read.
#pragma once

#include "jit/abi/graphics.h"
#include "jit/stages/graphics/linkage.h"

namespace lanewise::stages {

class BoundImages;

enum class InputRate : uint8_t { Vertex, Instance, DividedInstance };

/// The state that changes a vertex kernel's code.
struct VertexKey {
  std::array<abi::VertexAttribute, abi::kMaxVertexAttributes> attributes{};
  std::array<InputRate, abi::kMaxVertexBindings> rates{};
  bool operator==(const VertexKey&) const = default;
};

/// What a graphics kernel is made from, beside its key.
struct StageSource {
  const ir::Shader& shader;
  const abi::Layout& layout;
  const Linkage& linkage;
  unsigned width;
  const BoundImages* images = nullptr;  ///< The views and samplers to specialize on, if any.
};

/// See abi::VertexArguments for how the result is called.
ir::Function buildVertexKernel(const StageSource& source, const VertexKey& key);

}  // namespace lanewise::stages
