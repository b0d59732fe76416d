// The graphics programs that draws have made of shader objects.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "generated/api.h"
#include "jit/compiler/graphics.h"

namespace lanewise::vulkan {

/// Null for a stage that has none.
using BoundShaders = ir::PerStage<const Shader*>;

/// Several threads may use it at once.
class ShaderPrograms {
 public:
  /// It lasts until one of the shaders is destroyed. Throws an ir::InputError if they do not fit together.
  compiler::GraphicsProgram& programOf(const BoundShaders& shaders);
  void forget(const Shader& shader) noexcept;

 private:
  std::mutex mutex_;
  std::map<BoundShaders, compiler::GraphicsProgram> programs_;
  std::set<std::pair<const Shader*, BoundShaders>> uses_;
};

}  // namespace lanewise::vulkan
