#include "jit/compiler/graphics.h"

#include <algorithm>
#include <list>
#include <mutex>
#include <variant>

#include "jit/compiler/variants.h"
#include "jit/ir/builder.h"
#include "jit/ir/error.h"
#include "jit/passes/estimate.h"
#include "jit/stages/graphics/primitives.h"

namespace lanewise::compiler {
namespace {

/// A shader, and the kernels of type `Made` that have been asked of it.
template <typename Key, typename Made>
class Stage {
 public:
  Stage(SharedShader shader, const abi::Layout& layout)
      : shader_(std::move(shader)), images_(shader_->function, layout) {
    // A kernel is compiled during a draw, which is too late to tell the application about its layout.
    ir::forEachInst(shader_->function.root(), [&](const ir::Inst* inst) {
      if (stages::namesBinding(inst->op)) stages::findBinding(layout, inst);
    });
  }

  const ir::Shader& shader() const { return *shader_; }

  /// `make(images)` gives a new one, for the images to specialize on if there are any.
  template <typename Make>
  Made& get(const Key& key, const abi::Bindings& bindings, const Make& make) {
    return *variantsOf(key).get(images_, bindings, [&](const stages::BoundImages* bound) {
      const auto images = bound ? std::make_shared<const stages::BoundImages>(*bound) : nullptr;
      return std::unique_ptr<Made>(new Made(make(images)));  // NOLINT(modernize-make-unique): a Made cannot move.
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

  SharedShader shader_;
  stages::BoundImages images_;
  std::mutex mutex_;
  std::list<Entry> entries_;
};

/// Depth and stencil are tested even without a fragment shader.
ir::Shader emptyFragmentShader() {
  ir::Shader shader{.function = ir::Function(), .stage = ir::Stage::Fragment, .name = "tests"};
  ir::Builder(shader.function).finish();
  return shader;
}

}  // namespace

struct GraphicsProgram::Stages {
  /// The kernel of a stage before the rasterizer, whose code `build(source)` gives.
  template <typename Key, typename Build>
  LazyKernel& kernelOf(Stage<Key, LazyKernel>& stage, const Key& key, const abi::Bindings& bindings, const char* name,
                       const Build& build) {
    return stage.get(key, bindings, [&](const auto& images) {
      return LazyKernel([this, &shader = stage.shader(), images, name, build] {
        const unsigned width = stages::fitWidth(linkage, shader.stage, chooseWidth(shader, options));
        return compile(build({shader, layout, linkage, width, images.get()}), shader, name, options);
      });
    });
  }

  abi::Layout layout;
  Options options;
  const stages::Linkage& linkage;
  std::optional<Stage<stages::VertexKey, LazyKernel>> vertex;
  std::optional<Stage<std::monostate, LazyKernel>> control;
  std::optional<Stage<stages::EvaluationForm, LazyKernel>> evaluation;
  std::optional<Stage<std::monostate, LazyKernel>> geometry;
  std::optional<Stage<stages::FragmentKey, FragmentKernels>> fragment;
};

GraphicsProgram::GraphicsProgram(std::span<const SharedShader> shaders, const abi::Layout& layout,
                                 const Options& options)
    : stages_(new Stages{layout, options, linkage_}) {
  std::array<const ir::Shader*, static_cast<size_t>(ir::Stage::Compute)> byStage{};
  const auto add = [&](const SharedShader& shader) {
    const auto index = static_cast<size_t>(shader->stage);
    if (index >= byStage.size() || byStage[index]) {
      throw ir::InputError("a graphics pipeline takes at most one shader of each stage, and no compute shader");
    }
    const auto keepIn = [&](auto& stage) { byStage[index] = &stage.emplace(shader, layout).shader(); };
    switch (shader->stage) {
      case ir::Stage::Vertex: return keepIn(stages_->vertex);
      case ir::Stage::TessellationControl: return keepIn(stages_->control);
      case ir::Stage::TessellationEvaluation: return keepIn(stages_->evaluation);
      case ir::Stage::Geometry: return keepIn(stages_->geometry);
      default: return keepIn(stages_->fragment);
    }
  };
  std::ranges::for_each(shaders, add);
  hasFragmentShader_ = stages_->fragment.has_value();
  if (!hasFragmentShader_) add(std::make_shared<ir::Shader>(emptyFragmentShader()));
  linkage_ = stages::Linkage(byStage);
}

GraphicsProgram::~GraphicsProgram() = default;

GeometryKernels GraphicsProgram::geometryKernels(const stages::VertexKey& key, const abi::Bindings& bindings) {
  using stages::StageSource;
  Stages& all = *stages_;
  GeometryKernels kernels;
  kernels.vertex = &all.kernelOf(*all.vertex, key, bindings, "vertex ",
                                 [key](const StageSource& source) { return buildVertexKernel(source, key); });
  if (all.control) {
    const auto evaluationOf = [&](stages::EvaluationForm form) {
      return &all.kernelOf(*all.evaluation, form, bindings, "evaluation ",
                           [form](const StageSource& source) { return buildEvaluationKernel(source, form); });
    };
    kernels.control = &all.kernelOf(*all.control, {}, bindings, "control ", &stages::buildControlKernel);
    kernels.evaluation = evaluationOf(stages::EvaluationForm::AnyPatches);
    kernels.evaluationOfPatch = evaluationOf(stages::EvaluationForm::OnePatch);
  }
  if (all.geometry)
    kernels.geometry = &all.kernelOf(*all.geometry, {}, bindings, "geometry ", &stages::buildGeometryKernel);
  return kernels;
}

FragmentKernels& GraphicsProgram::fragmentKernels(const stages::FragmentKey& key, const abi::Bindings& bindings) {
  return stages_->fragment->get(key, bindings, [&](const auto& images) {
    const auto kernelOf = [&](abi::FragmentForm form, const char* name) {
      return LazyKernel([this, key, images, form, name] {
        const ir::Shader& shader = stages_->fragment->shader();
        const Options& options = stages_->options;
        const stages::StageSource source{shader, stages_->layout, linkage_, chooseWidth(shader, options), images.get()};
        return compile(stages::buildFragmentKernel(source, key, form), shader, name, options);
      });
    };
    const ir::Shader& shader = stages_->fragment->shader();
    return FragmentKernels{kernelOf(abi::FragmentForm::Quads, "quads "), kernelOf(abi::FragmentForm::Blocks, "blocks "),
                           kernelOf(abi::FragmentForm::Pixels, "pixels "),
                           stages::mostLonePixels(shader, linkage_.fragment, passes::estimate(shader.function).work)};
  });
}

}  // namespace lanewise::compiler
