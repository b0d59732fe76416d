#include "jit/compiler/graphics.h"

#include <list>

#include "jit/abi/float_mode.h"
#include "jit/compiler/variants.h"
#include "jit/ir/builder.h"
#include "jit/ir/error.h"

namespace lanewise::compiler {
namespace {

/// Passes that draw less than this are over before a second compilation could pay for itself.
constexpr uint64_t kHotPixels = 1 << 19;

/// A shader, and the kernels of type `Made` that have been asked of it.
template <typename Key, typename Made>
class Stage {
 public:
  Stage(ir::Shader shader, const abi::Layout& layout) : shader_(std::move(shader)), images_(shader_.function, layout) {
    // A kernel is compiled during a draw, which is too late to tell the application about its layout.
    ir::forEachInst(shader_.function.root(), [&](const ir::Inst* inst) {
      if (stages::namesBinding(inst->op)) stages::findBinding(layout, inst);
    });
  }

  const ir::Shader& shader() const { return shader_; }

  /// `make(images)` gives a new one, for the images to specialize on if there are any.
  template <typename Make>
  Made& get(const Key& key, const abi::Bindings& bindings, const Make& make) {
    return *variantsOf(key).get(images_, bindings, [&](const stages::BoundImages* bound) {
      return std::unique_ptr<Made>(make(bound ? std::make_shared<const stages::BoundImages>(*bound) : nullptr));
    });
  }

 private:
  using Entry = std::pair<Key, Variants<std::unique_ptr<Made>>>;

  /// The one that was used last stays at the front.
  Variants<std::unique_ptr<Made>>& variantsOf(const Key& key) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, key, &Entry::first);
    if (found == entries_.end())
      return entries_.emplace_front(std::piecewise_construct, std::tie(key), std::tuple()).second;
    entries_.splice(entries_.begin(), entries_, found);
    return found->second;
  }

  ir::Shader shader_;
  stages::BoundImages images_;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

const frontend::Source* sourceOf(std::span<const frontend::Source> sources, ir::Stage stage) {
  const auto found = std::ranges::find(sources, stage, &frontend::Source::stage);
  return found == sources.end() ? nullptr : &*found;
}

/// Depth and stencil are tested even without a fragment shader.
ir::Shader emptyFragmentShader() {
  ir::Shader shader{.function = ir::Function(), .stage = ir::Stage::Fragment, .name = "tests"};
  ir::Builder(shader.function).finish();
  return shader;
}

}  // namespace

const Kernel& LazyKernel::get() {
  if (!isCompiled()) compileOnce();
  return kernel_;
}

const Kernel* LazyKernel::getIfHot(uint32_t pixels) {
  if (isCompiled()) return &kernel_;
  const uint64_t before = pixelsOffered_.fetch_add(pixels, std::memory_order_relaxed);
  return before < kHotPixels && before + pixels >= kHotPixels ? &get() : nullptr;
}

void LazyKernel::compileOnce() {
  const std::lock_guard lock(mutex_);
  if (isCompiled()) return;
  const abi::FloatMode mode;
  kernel_ = compile_();
  compiled_.store(true, std::memory_order_release);
}

struct GraphicsProgram::Stages {
  abi::Layout layout;
  Options options;
  Stage<stages::VertexKey, LazyKernel> vertex;
  Stage<stages::FragmentKey, FragmentKernels> fragment;
};

GraphicsProgram::GraphicsProgram(std::span<const frontend::Source> sources, const abi::Layout& layout,
                                 const Options& options) {
  const frontend::Source* vertex = sourceOf(sources, ir::Stage::Vertex);
  const frontend::Source* fragment = sourceOf(sources, ir::Stage::Fragment);
  if (!vertex || sources.size() != (fragment ? 2 : 1)) {
    throw ir::InputError(
        "a graphics pipeline takes one vertex shader, at most one fragment shader, and no other stage");
  }
  hasFragmentShader_ = fragment != nullptr;
  stages_.reset(new Stages{layout,
                           options,
                           {readShader(*vertex, options), layout},
                           {fragment ? readShader(*fragment, options) : emptyFragmentShader(), layout}});
  linkage_ = {stages::ShaderUsage(stages_->vertex.shader()), stages::ShaderUsage(stages_->fragment.shader())};
}

GraphicsProgram::~GraphicsProgram() = default;

LazyKernel& GraphicsProgram::vertexKernel(const stages::VertexKey& key, const abi::Bindings& bindings) {
  return stages_->vertex.get(key, bindings, [&](const auto& images) {
    return new LazyKernel([this, key, images] {
      const auto& [layout, options, vertex, fragment] = *stages_;
      const stages::StageSource source{vertex.shader(), layout, linkage_, chooseWidth(vertex.shader(), options),
                                       images.get()};
      return compile(stages::buildVertexKernel(source, key), "vertex " + vertex.shader().name, options);
    });
  });
}

FragmentKernels& GraphicsProgram::fragmentKernels(const stages::FragmentKey& key, const abi::Bindings& bindings) {
  return stages_->fragment.get(key, bindings, [&](const auto& images) {
    const auto kernelOf = [&](abi::FragmentForm form, const char* name) {
      return LazyKernel([this, key, images, form, name] {
        const auto& [layout, options, vertex, fragment] = *stages_;
        const unsigned width = chooseWidth(fragment.shader(), options);
        const stages::StageSource source{fragment.shader(), layout, linkage_, width, images.get()};
        return compile(stages::buildFragmentKernel(source, key, form), name + fragment.shader().name, options);
      });
    };
    return new FragmentKernels{kernelOf(abi::FragmentForm::Quads, "quads "),
                               kernelOf(abi::FragmentForm::Blocks, "blocks ")};
  });
}

}  // namespace lanewise::compiler
