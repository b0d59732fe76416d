// A compiled stage: one shader with its layout, and the kernels that have been asked of it. It knows no other stage.
// Pipelines and pipeline libraries are sets of these, and share them.
#pragma once

#include <variant>
#include <vector>

#include "jit/compiler/service.h"
#include "jit/stages/bound_images.h"
#include "jit/stages/graphics/fragment.h"
#include "jit/stages/graphics/vertex.h"

namespace lanewise::compiler {

/// Several threads may use it at once.
class CompiledStage {
 public:
  /// A shader that meets more states of its views and samplers than this, for each of its linkages, gets the general
  /// kernel for the rest.
  static constexpr size_t kMostSpecializations = 16;

  /// All that decides a kernel, beside the shader and its layout.
  struct Key {
    std::shared_ptr<const stages::Linkage> linkage;     ///< From `share`. Null for a stage that runs alone.
    std::shared_ptr<const stages::BoundImages> images;  ///< From `imagesOf`.
    std::variant<std::monostate, stages::VertexKey, stages::FragmentKey> state;
    uint32_t form = 0;  ///< An abi::FragmentForm, a stages::EvaluationForm, or the site of a ray-tracing shader.

    size_t hash() const;
    bool operator==(const Key&) const = default;
  };

  /// Takes a shader from `readShader`. Throws ir::InputError if no kernel can be made of it, since a draw or a dispatch
  /// would be too late to tell the application.
  CompiledStage(ir::Shader shader, abi::Layout layout, Options options);

  const ir::Shader& shader() const { return source_->shader; }
  const abi::Layout& layout() const { return source_->layout; }

  /// The one copy of an equal linkage, so that pipelines whose stages fit together in the same way share kernels.
  std::shared_ptr<const stages::Linkage> share(const stages::Linkage& linkage);
  /// The state of the views and samplers to specialize on, or null for the general kernel.
  std::shared_ptr<const stages::BoundImages> imagesOf(const abi::Bindings& bindings);

  KernelHandle& kernel(const Key& key);
  /// Of a stage that runs alone, as a compute shader does.
  const Kernel& kernelFor(const abi::Bindings& bindings) { return kernel({.images = imagesOf(bindings)}).get(); }

  struct Source {
    ir::Shader shader;
    abi::Layout layout;
  };

 private:
  const std::shared_ptr<const Source> source_;
  const stages::BoundImages slots_;
  KernelTable<Key> kernels_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<const stages::Linkage>> linkages_;
  std::vector<std::shared_ptr<const stages::BoundImages>> specializations_;
};

}  // namespace lanewise::compiler
