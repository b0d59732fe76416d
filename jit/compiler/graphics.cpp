#include "jit/compiler/graphics.h"

#include "jit/ir/builder.h"
#include "jit/ir/error.h"
#include "jit/passes/estimate.h"
#include "jit/stages/graphics/primitives.h"

namespace lanewise::compiler {
namespace {

using ir::Stage;

/// Depth and stencil are tested even without a fragment shader.
ir::Shader emptyFragmentShader() {
  ir::Shader shader{.function = ir::Function(), .stage = Stage::Fragment, .name = "tests"};
  ir::Builder(shader.function).finish();
  return shader;
}

template <typename Form>
KernelHandle* formOf(CompiledStage& stage, CompiledStage::Key& key, Form form) {
  key.form = static_cast<uint8_t>(form);
  return &stage.kernel(key);
}

}  // namespace

GraphicsProgram::GraphicsProgram(std::span<const SharedStage> given, const Options& options) {
  for (const SharedStage& stage : given) {
    const Stage kind = stage->shader().stage;
    if (!isGraphicsStage(kind) || members_[kind].stage) {
      throw ir::InputError("a graphics pipeline takes at most one shader of each graphics stage, and no other");
    }
    members_[kind].stage = stage;
  }
  SharedStage& fragment = members_[Stage::Fragment].stage;
  hasFragmentShader_ = fragment != nullptr;
  if (!fragment) fragment = std::make_shared<CompiledStage>(emptyFragmentShader(), abi::Layout(), options);

  ir::PerStage<const ir::Shader*> shaders{};
  for (const Member& member : members_) {
    if (member.stage) shaders[member.stage->shader().stage] = &member.stage->shader();
  }
  const stages::Linkage whole(shaders);
  for (Member& member : members_) {
    if (member.stage) member.linkage = member.stage->share(whole);
  }
  mostLonePixels_ =
      stages::mostLonePixels(fragment->shader(), whole.fragment, passes::estimate(fragment->shader().function).work);
}

GeometryKernels GraphicsProgram::geometryKernels(const stages::VertexKey& key, const abi::Bindings& bindings) const {
  const auto plainKernelOf = [&](const Member& member) {
    return member.stage ? &member.stage->kernel(member.keyFor(bindings)) : nullptr;
  };
  if (members_[Stage::Mesh].stage)
    return {.task = plainKernelOf(members_[Stage::Task]), .mesh = plainKernelOf(members_[Stage::Mesh])};
  const Member& vertex = members_[Stage::Vertex];
  GeometryKernels kernels{.vertex = &vertex.stage->kernel({vertex.linkage, vertex.stage->imagesOf(bindings), key}),
                          .control = plainKernelOf(members_[Stage::TessellationControl]),
                          .geometry = plainKernelOf(members_[Stage::Geometry])};
  if (const Member& evaluation = members_[Stage::TessellationEvaluation]; evaluation.stage) {
    CompiledStage::Key whole = evaluation.keyFor(bindings);
    kernels.evaluation = formOf(*evaluation.stage, whole, stages::EvaluationForm::AnyPatches);
    kernels.evaluationOfPatch = formOf(*evaluation.stage, whole, stages::EvaluationForm::OnePatch);
  }
  return kernels;
}

FragmentKernels GraphicsProgram::fragmentKernels(const stages::FragmentKey& key, const abi::Bindings& bindings) const {
  const auto& [stage, linkage] = members_[Stage::Fragment];
  CompiledStage::Key whole{linkage, stage->imagesOf(bindings), key};
  return {formOf(*stage, whole, abi::FragmentForm::Quads), formOf(*stage, whole, abi::FragmentForm::Blocks),
          formOf(*stage, whole, abi::FragmentForm::Pixels), mostLonePixels_};
}

}  // namespace lanewise::compiler
