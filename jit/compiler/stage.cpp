#include "jit/compiler/stage.h"

#include <cmath>

#include "jit/abi/float_mode.h"
#include "jit/compiler/ray_stage.h"
#include "jit/compiler/tiers.h"
#include "jit/stages/compute.h"
#include "jit/stages/graphics/mesh.h"
#include "jit/stages/graphics/primitives.h"

namespace lanewise::compiler {
namespace {

using Key = CompiledStage::Key;
using stages::StageSource;

/// If the values that cross barriers could take more than this, only the passes can tell whether a kernel fits.
constexpr uint64_t kLargeRecordBytes = uint64_t{1} << 29;

/// How the kernels of a graphics stage are built.
struct Builder {
  ir::Stage stage;
  std::array<const char*, 3> roles;  ///< By form. It goes before the shader's name.
  ir::Function (*build)(const StageSource& source, const Key& key);
};

constexpr Builder kBuilders[] = {
    {ir::Stage::Vertex,
     {"vertex "},
     [](const StageSource& source, const Key& key) {
       return buildVertexKernel(source, std::get<stages::VertexKey>(key.state));
     }},
    {ir::Stage::TessellationControl,
     {"control "},
     [](const StageSource& source, const Key&) { return buildControlKernel(source); }},
    {ir::Stage::TessellationEvaluation,
     {"evaluation ", "evaluation "},
     [](const StageSource& source, const Key& key) {
       return buildEvaluationKernel(source, static_cast<stages::EvaluationForm>(key.form));
     }},
    {ir::Stage::Geometry,
     {"geometry "},
     [](const StageSource& source, const Key&) { return buildGeometryKernel(source); }},
    {ir::Stage::Task, {"task "}, [](const StageSource& source, const Key&) { return buildMeshKernel(source); }},
    {ir::Stage::Mesh, {"mesh "}, [](const StageSource& source, const Key&) { return buildMeshKernel(source); }},
    {ir::Stage::Fragment, {"quads ", "blocks ", "pixels "}, [](const StageSource& source, const Key& key) {
       return buildFragmentKernel(source, std::get<stages::FragmentKey>(key.state),
                                  static_cast<abi::FragmentForm>(key.form));
     }}};
static_assert(std::size(kBuilders) == ir::kGraphicsStageCount, "every graphics stage needs a row");

Kernel compileKernel(const CompiledStage::Source& source, const Key& key, const Options& options) {
  const auto& [shader, layout] = source;
  if (shader.stage == ir::Stage::Compute) return compileCompute(shader, layout, options, key.images.get());
  if (isRayStage(shader.stage)) return compileRayKernel(shader, layout, options, key.images.get(), key.form);
  const Builder& builder = *std::ranges::find(kBuilders, shader.stage, &Builder::stage);
  const bool isBlocks =
      shader.stage == ir::Stage::Fragment && static_cast<abi::FragmentForm>(key.form) == abi::FragmentForm::Blocks;
  const unsigned width = stages::fitWidth(*key.linkage, shader.stage, chooseWidth(shader, options, isBlocks));
  return compile(builder.build({shader, layout, *key.linkage, width, key.images.get()}, key), shader,
                 builder.roles.at(key.form), options);
}

template <typename... Parts>
  requires(std::has_unique_object_representations_v<Parts> && ...)
size_t mixed(size_t hash, const Parts&... parts) {
  ((hash = hash * 31 + std::hash<std::string_view>()({reinterpret_cast<const char*>(&parts), sizeof(Parts)})), ...);
  return hash;
}

size_t hashOf(std::monostate) { return 0; }
size_t hashOf(const stages::VertexKey& key) { return mixed(0, key); }
/// Of the state that changes most between draws.
size_t hashOf(const stages::FragmentKey& key) {
  return mixed(key.samples, key.colors[0].format, key.colors[0].blend, key.tests.depthCompare, key.tests.depthWrite,
               key.tests.stencilOps, key.pattern);
}

}  // namespace

size_t Key::hash() const {
  const size_t ofState = std::visit([](const auto& given) { return hashOf(given); }, state);
  return mixed(ofState, linkage.get(), images.get(), form);
}

CompiledStage::CompiledStage(ir::Shader shader, abi::Layout layout, Options options)
    : source_(std::make_shared<const Source>(Source{std::move(shader), std::move(layout)})),
      slots_(source_->shader.function, source_->layout),
      kernels_(std::move(options)) {
  const ir::Function& function = source_->shader.function;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) {
    if (stages::namesBinding(inst->op)) stages::findBinding(source_->layout, inst);
  });
  if (source_->shader.stage != ir::Stage::Compute) return;
  if (slots_.isPredictable()) {
    kernelFor({});
  } else if (function.size() * stages::invocationsOf(source_->shader) * sizeof(uint64_t) > kLargeRecordBytes) {
    Options trial = kernels_.options();
    trial.hotThreshold = HUGE_VAL;
    trial.interprets = true;
    compileKernel(*source_, {}, trial);
  } else {
    const abi::FloatMode mode;
    stages::buildCompute(source_->shader, source_->layout, chooseWidth(source_->shader, kernels_.options()));
  }
}

std::shared_ptr<const stages::Linkage> CompiledStage::share(const stages::Linkage& linkage) {
  const std::lock_guard lock(mutex_);
  for (const auto& known : linkages_) {
    if (*known == linkage) return known;
  }
  return linkages_.emplace_back(std::make_shared<const stages::Linkage>(linkage));
}

std::shared_ptr<const stages::BoundImages> CompiledStage::imagesOf(const abi::Bindings& bindings) {
  if (slots_.empty()) return nullptr;
  const std::lock_guard lock(mutex_);
  for (const auto& known : specializations_) {
    if (known->matches(bindings)) return known;
  }
  if (specializations_.size() >= kMostSpecializations * std::max<size_t>(linkages_.size(), 1)) return nullptr;
  return specializations_.emplace_back(std::make_shared<const stages::BoundImages>(slots_.capture(bindings)));
}

KernelHandle& CompiledStage::kernel(const Key& key) {
  const auto recipe = [&] {
    return [source = source_, key](const Options& options) { return compileKernel(*source, key, options); };
  };
  return *kernels_.find(key, recipe).second;
}

}  // namespace lanewise::compiler
