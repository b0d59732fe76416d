#include "runtime/raster/recorder.h"

#include <cstring>

#include "jit/abi/float_mode.h"

namespace lanewise::raster {
namespace {

bool haveSameSets(const abi::Bindings& a, const abi::Bindings& b) {
  return std::memcmp(&a.sets, &b.sets, sizeof(a.sets)) == 0;
}

bool haveSamePushConstants(const abi::Bindings& a, const abi::Bindings& b) {
  return std::memcmp(&a.pushConstants, &b.pushConstants, sizeof(a.pushConstants)) == 0;
}

}  // namespace

void Recorder::reset() {
  batch_.reset();
  isPrepared_ = false;
}

void Recorder::setState(const DrawState& state) {
  state_ = state;
  isPrepared_ = false;
}

void Recorder::draw(const Draw& draw, const abi::Bindings& bindings) {
  if (!state_.program || draw.instanceCount == 0) return;
  const stages::Linkage& linkage = state_.program->linkage();
  if (linkage.tessellation.has_value() != (state_.input.topology == Topology::PatchList)) return;
  Assembly assembly(draw, state_.input, state_.raster.lastVertexProvokes, linkage.amplifies());
  const uint64_t slots = uint64_t{assembly.slots()} * draw.instanceCount << slotShiftOf(linkage);
  if (slots == 0) return;
  if (!isPrepared_) prepareState();
  prepareBindings(bindings);

  Command command{.geometry = &batch_.geometryStates.back(),
                  .kernels = geometryKernels_,
                  .bindings = static_cast<uint32_t>(batch_.bindings.size() - 1),
                  .fragmentState = fragmentState_,
                  .assembly = std::move(assembly)};
  if (framebuffer_.viewMask == 0) return append(std::move(command), slots);
  for (uint32_t views = framebuffer_.viewMask; views != 0; views &= views - 1) {
    command.view = std::countr_zero(views);
    append(command, slots);
  }
}

void Recorder::clear(uint32_t attachment, const ClearValue& value, const Rect& rect, uint32_t firstLayer,
                     uint32_t layers) {
  const Box box = intersect(boxOf(rect), framebuffer_.area);
  if (attachment >= kAttachmentCount || !framebuffer_.has(attachment) || isEmpty(box)) return;
  const abi::FloatMode mode;
  Clear clear{attachment, framebuffer_.pack(attachment, value), box, 0, framebuffer_.grid.layers};
  if (framebuffer_.viewMask == 0) {
    clear.firstLayer = firstLayer;
    clear.endLayer = std::min<uint64_t>(uint64_t{firstLayer} + layers, clear.endLayer);
  }
  batch_.used |= 1 << attachment;
  batch_.written |= 1 << attachment;
  batch_.fragmentStates.push_back({.clear = clear});
  append({.fragmentState = static_cast<uint32_t>(batch_.fragmentStates.size() - 1)}, 1);
}

void Recorder::append(Command command, uint64_t slots) {
  command.firstSlot = batch_.slots();
  command.endSlot = command.firstSlot + slots;
  batch_.commands.push_back(std::move(command));
}

void Recorder::prepareState() {
  const abi::FloatMode mode;
  batch_.geometryStates.emplace_back(state_, framebuffer_);
  vertexKey_ = vertexKeyOf(state_);
  plan_ = state_.raster.discard ? FragmentPlan() : FragmentPlan(state_, framebuffer_);
  batch_.used |= plan_.used;
  batch_.written |= plan_.written;
  batch_.captures |= state_.queries.feedback != nullptr;
  batch_.stipplesStrips |= state_.raster.stippleEnable && batch_.geometryStates.back().drawsLineStrips;
  geometryKernels_ = {};
  isPrepared_ = true;
}

void Recorder::prepareBindings(const abi::Bindings& bindings) {
  const bool sameSets = !batch_.bindings.empty() && haveSameSets(bindings, batch_.bindings.back());
  const bool sameConstants = sameSets && haveSamePushConstants(bindings, batch_.bindings.back());
  if (!sameConstants) batch_.bindings.push_back(bindings);

  const bool needsKernels = !geometryKernels_.vertex || !sameSets;
  if (needsKernels) {
    geometryKernels_ = state_.program->geometryKernels(vertexKey_, bindings);
    fragmentKernels_ = plan_.needsKernel ? &state_.program->fragmentKernels(plan_.key, bindings) : nullptr;
    if (fragmentKernels_) willNeed(fragmentKernels_->quads);
    const compiler::GeometryKernels& kernels = geometryKernels_;
    for (compiler::LazyKernel* kernel : {kernels.vertex, kernels.control, kernels.evaluation, kernels.geometry}) {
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
  std::vector<FragmentState>& states = batch_.fragmentStates;
  FragmentState state = plan_.state;
  state.kernels = fragmentKernels_;
  const size_t viewports = batch_.geometryStates.back().viewports.size();
  if (viewports == 1 && fragmentState_ < states.size()) {
    const FragmentState& last = states[fragmentState_];
    state.bindings = last.bindings;
    state.constants.depthRange = depthRangeOf(state_, 0);
    if (state == last && fragmentShaderSeesSame(bindings, batch_.bindings[last.bindings])) return;
  }
  fragmentState_ = states.size();
  state.bindings = batch_.bindings.size() - 1;
  for (uint32_t viewport = 0; viewport < viewports; ++viewport) {
    state.constants.depthRange = depthRangeOf(state_, viewport);
    states.push_back(state);
  }
}

void Recorder::willNeed(compiler::LazyKernel& kernel) {
  std::vector<compiler::LazyKernel*>& uncompiled = batch_.uncompiled;
  if (!kernel.isCompiled() && std::ranges::find(uncompiled, &kernel) == uncompiled.end()) uncompiled.push_back(&kernel);
}

}  // namespace lanewise::raster
