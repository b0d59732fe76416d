// The vertex stage: fetches attributes, runs the shader, and stores what later stages read.
#pragma once

#include "jit/abi/graphics.h"
#include "jit/stages/graphics/stage_source.h"

namespace lanewise::stages {

enum class InputRate : uint8_t { Vertex, Instance, DividedInstance };

/// The state that changes a vertex kernel's code.
struct VertexKey {
  std::array<abi::VertexAttribute, abi::kMaxVertexAttributes> attributes{};
  std::array<InputRate, abi::kMaxVertexBindings> rates{};
  bool operator==(const VertexKey&) const = default;
};

/// See abi::VertexArguments for how the result is called.
ir::Function buildVertexKernel(const StageSource& source, const VertexKey& key);

}  // namespace lanewise::stages
