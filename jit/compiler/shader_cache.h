// Keeps the result of `readShader` in the caches of the options. That is all the work of creating a pipeline, since its
// kernels are built when they first run.
#pragma once

#include "jit/compiler/kernel_cache.h"

namespace lanewise::compiler {

class CachedShader {
 public:
  /// Looks the shader up. The arguments must outlive this.
  CachedShader(const frontend::Source& source, const Options& options);

  /// The first cache that has it, or null.
  const KernelCache* origin() const { return hit_ ? hit_->origin : nullptr; }
  /// Reads the shader if no cache has it, and gives it to them.
  ir::Shader get() const;

 private:
  const frontend::Source& source_;
  const Options& options_;
  std::optional<Digest> key_;  ///< Absent if the caches are not to be used.
  std::optional<Hit> hit_;
};

}  // namespace lanewise::compiler
