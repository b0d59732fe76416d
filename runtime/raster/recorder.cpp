#include "runtime/raster/recorder.h"

#include <fmt/core.h>

#include <cstring>

#include "jit/abi/float_mode.h"
#include "jit/ir/error.h"
#include "runtime/raster/geometry/input_check.h"

namespace lanewise::raster {
namespace {

bool haveSameSets(const abi::Bindings& a, const abi::Bindings& b) {
  return std::memcmp(&a.sets, &b.sets, sizeof(a.sets)) == 0;
}

bool haveSamePushConstants(const abi::Bindings& a, const abi::Bindings& b) {
  return std::memcmp(&a.pushConstants, &b.pushConstants, sizeof(a.pushConstants)) == 0;
}

/// With room for slotShiftOf and for every view, this keeps the number of a draw list's slots within 64 bits.
constexpr uint64_t kMaxDrawPrimitives = uint64_t{1} << 48;

/// Vulkan lets only vertex, evaluation and fragment shaders run more often than a draw asks for.
bool mustRunOnce(const stages::Linkage& linkage) {
  if (linkage.mesh)
    return linkage.mesh->shader.mustRunOnce() || (linkage.mesh->task && linkage.mesh->task->mustRunOnce());
  return (linkage.geometry && linkage.geometry->shader.mustRunOnce()) ||
         (linkage.tessellation && linkage.tessellation->control.mustRunOnce());
}

}  // namespace

void Recorder::begin(DrawList& drawList) {
  list_ = &drawList;
  isPrepared_ = false;
}

void Recorder::setState(const DrawState& state) {
  state_ = state;
  isPrepared_ = false;
}

void Recorder::draw(const Draw& draw, const abi::Bindings& bindings) {
  if (!state_.program) throw ir::InputError("a draw has no graphics pipeline");
  const stages::Linkage& linkage = state_.program->linkage();
  if (draw.grid.has_value() != linkage.mesh.has_value()) {
    throw ir::InputError(draw.grid ? "a draw of meshes has no mesh shader" : "a draw of vertices has no vertex shader");
  }
  Command command;
  if (draw.grid) command.meshes = MeshDraw(*linkage.mesh, *draw.grid, draw.drawIndex);
  const uint64_t slots = draw.grid ? command.meshes.slots() : assemble(draw, command.assembly);
  if (slots == 0) return;
  if (!isPrepared_) prepareState();
  prepareBindings(bindings);

  command.geometry = &list_->geometryStates.back();
  command.kernels = geometryKernels_;
  command.bindings = &list_->bindings.back();
  command.fragmentState = fragmentState_;
  if (list_->framebuffer.viewMask == 0) return append(std::move(command), slots);
  for (uint32_t views = list_->framebuffer.viewMask; views != 0; views &= views - 1) {
    command.view = std::countr_zero(views);
    append(command, slots);
  }
}

uint64_t Recorder::assemble(const Draw& draw, Assembly& assembly) const {
  if (draw.instanceCount == 0) return 0;
  const stages::Linkage& linkage = state_.program->linkage();
  if (!isPrepared_) checkVertexInput(state_);
  assembly = Assembly(workers_, draw, state_.input, state_.raster.lastVertexProvokes, linkage.amplifies());
  const uint64_t primitives = uint64_t{assembly.slots()} * draw.instanceCount;
  if (primitives > kMaxDrawPrimitives) {
    throw ir::InputError(fmt::format("a draw has {} primitives, and the limit is {}", primitives, kMaxDrawPrimitives));
  }
  return primitives << slotShiftOf(linkage);
}

void Recorder::clear(uint32_t attachment, const ClearValue& value, const Rect& rect, uint32_t firstLayer,
                     uint32_t layers) {
  const Framebuffer& framebuffer = list_->framebuffer;
  const Box box = intersect(boxOf(rect), framebuffer.area);
  if (attachment >= kAttachmentCount || !framebuffer.has(attachment) || isEmpty(box)) return;
  const abi::FloatMode mode;
  Clear clear{attachment, framebuffer.pack(attachment, value), box, 0, framebuffer.grid.layers};
  if (framebuffer.viewMask == 0) {
    clear.firstLayer = firstLayer;
    clear.endLayer = std::min<uint64_t>(uint64_t{firstLayer} + layers, clear.endLayer);
  }
  list_->used |= 1 << attachment;
  list_->written |= 1 << attachment;
  list_->fragmentStates.push_back({.clear = &list_->clears.emplace_back(clear)});
  append({.clear = &list_->clears.back(), .fragmentState = static_cast<uint32_t>(list_->fragmentStates.size() - 1)}, 1);
}

void Recorder::append(Command command, uint64_t slots) {
  command.firstSlot = list_->slots();
  command.endSlot = command.firstSlot + slots;
  list_->commands.push_back(std::move(command));
}

void Recorder::prepareState() {
  const abi::FloatMode mode;
  list_->geometryStates.emplace_back(state_, list_->framebuffer);
  vertexKey_ = vertexKeyOf(state_);
  plan_ = state_.raster.discard ? FragmentPlan() : FragmentPlan(state_, list_->framebuffer);
  list_->used |= plan_.used;
  list_->written |= plan_.written;
  noteTraits();
  geometryKernels_ = {};
  isPrepared_ = true;
}

void Recorder::noteTraits() {
  using stages::ShaderUsage;
  const stages::Linkage& linkage = state_.program->linkage();
  DrawList::Traits& traits = list_->traits;
  traits.captures |= state_.queries.feedback != nullptr;
  traits.geometryMeetsTiles |= traits.captures || linkage.anyBeforeRaster(&ShaderUsage::usesImages) ||
                               linkage.anyBeforeRaster(&ShaderUsage::hasSideEffects);
  traits.runsOnce |= mustRunOnce(linkage);
  traits.tilesWriteBuffers |= linkage.fragment.hasSideEffects;
  traits.needsWholeTiles |= linkage.fragment.usesSubgroups || state_.queries.statistics != nullptr;
}

void Recorder::prepareBindings(const abi::Bindings& bindings) {
  const bool sameSets = !list_->bindings.empty() && haveSameSets(bindings, list_->bindings.back());
  const bool sameConstants = sameSets && haveSamePushConstants(bindings, list_->bindings.back());
  if (!sameConstants) list_->bindings.push_back(bindings);

  const bool hasKernels = geometryKernels_.vertex || geometryKernels_.mesh;
  const bool needsKernels = !hasKernels || !(bindings.hasHeaps ? sameConstants : sameSets);
  if (needsKernels) {
    geometryKernels_ = state_.program->geometryKernels(vertexKey_, bindings);
    fragmentKernels_ =
        plan_.needsKernel ? state_.program->fragmentKernels(plan_.key, bindings) : compiler::FragmentKernels();
    const compiler::GeometryKernels& kernels = geometryKernels_;
    for (compiler::KernelHandle* kernel : {fragmentKernels_.quads, kernels.vertex, kernels.control, kernels.evaluation,
                                           kernels.geometry, kernels.task, kernels.mesh}) {
      if (kernel) willNeed(*kernel);
    }
  }
  if (needsKernels || (!sameConstants && state_.program->linkage().fragment.usesPushConstants))
    prepareFragmentStates(bindings);
}

bool Recorder::fragmentShaderSeesSame(const abi::Bindings& a, const abi::Bindings& b) const {
  const stages::ShaderUsage& shader = state_.program->linkage().fragment;
  return (!shader.usesDescriptors || haveSameSets(a, b)) && (!shader.usesPushConstants || haveSamePushConstants(a, b));
}

/// Keeps the last draw's state if the fragment stage could not tell the two apart.
void Recorder::prepareFragmentStates(const abi::Bindings& bindings) {
  const abi::FloatMode mode;
  std::vector<FragmentState>& states = list_->fragmentStates;
  FragmentState state = plan_.state;
  state.kernels = fragmentKernels_;
  const size_t viewports = list_->geometryStates.back().viewports.size();
  if (viewports == 1 && fragmentState_ < states.size()) {
    const FragmentState& last = states[fragmentState_];
    state.bindings = last.bindings;
    state.constants.depthRange = depthRangeOf(state_, list_->framebuffer, 0);
    if (state == last && fragmentShaderSeesSame(bindings, list_->bindings[last.bindings])) return;
  }
  fragmentState_ = states.size();
  state.bindings = list_->bindings.size() - 1;
  for (uint32_t viewport = 0; viewport < viewports; ++viewport) {
    state.constants.depthRange = depthRangeOf(state_, list_->framebuffer, viewport);
    states.push_back(state);
  }
}

void Recorder::willNeed(compiler::KernelHandle& kernel) {
  std::vector<compiler::KernelHandle*>& unbuilt = list_->unbuilt;
  if (!kernel.isBuilt() && std::ranges::find(unbuilt, &kernel) == unbuilt.end()) unbuilt.push_back(&kernel);
}

}  // namespace lanewise::raster
