#include "jit/stages/bound_images.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "jit/ir/error.h"
#include "jit/ir/shader.h"

namespace lanewise::stages {

using namespace ir;
using Place = BoundImages::Place;

namespace {

/// Where the state of an instruction's view or sampler is, unless that is known only at run time.
std::optional<Place> placeOf(const ImageOp& op, const Inst* inst, ImageOperand role, const abi::Layout& layout) {
  const Inst* descriptor = inst->args[op.firstOf(role)];
  if (descriptor->op != Op::Descriptor) return std::nullopt;
  const abi::BindingLayout& binding = findBinding(layout, descriptor);
  const Inst* index = descriptor->args[0];
  if (!index->isConst() && binding.count > 1) return std::nullopt;
  const auto element = static_cast<uint32_t>(std::min<uint64_t>(index->imm, binding.count - 1));
  const uint32_t field = role == ImageOperand::Sampler ? binding.samplerOffset + offsetof(abi::SamplerDescriptor, state)
                                                       : offsetof(abi::TexelBufferDescriptor, state);
  return Place{binding.set, binding.offset + element * binding.stride + field};
}

template <typename State>
State stateAt(const abi::Bindings& bindings, Place place) {
  const abi::BoundSet& set = bindings.sets[place.set];
  State state;
  if (place.offset < set.recordBytes) std::memcpy(&state, set.records + place.offset, sizeof state);
  return state;
}

template <typename State>
const State* find(const std::vector<std::pair<Place, State>>& entries, std::optional<Place> place) {
  const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return entry.first == place; });
  return found == entries.end() ? nullptr : &found->second;
}

template <typename State>
bool areCurrent(const std::vector<std::pair<Place, State>>& entries, const abi::Bindings& bindings) {
  return std::ranges::all_of(entries, [&](const auto& entry) {
    const auto now = stateAt<State>(bindings, entry.first);
    return std::memcmp(&now, &entry.second, sizeof now) == 0;
  });
}

template <typename Entry>
size_t hashOf(const std::vector<Entry>& entries) {
  return std::hash<std::string_view>{}({reinterpret_cast<const char*>(entries.data()), entries.size() * sizeof(Entry)});
}

}  // namespace

BoundImages::BoundImages(const Function& function, const abi::Layout& layout) {
  forEachInst(function.root(), [&](const Inst* inst) {
    if (inst->op != Op::Image) return;
    const ImageOp& op = function.imageOps[inst->imm];
    if (!dependsOnBoundState(op)) return;
    const auto view = placeOf(op, inst, ImageOperand::Image, layout);
    const auto sampler = usesSampler(op) ? placeOf(op, inst, ImageOperand::Sampler, layout) : std::nullopt;
    if (!view || (usesSampler(op) && !sampler)) return;
    if (!find(views_, view)) views_.push_back({*view, {}});
    if (sampler && !find(samplers_, sampler)) samplers_.push_back({*sampler, {}});
  });
}

BoundImages BoundImages::capture(const abi::Bindings& bindings) const {
  BoundImages now = *this;
  for (auto& [place, state] : now.views_) state = stateAt<abi::ViewState>(bindings, place);
  for (auto& [place, state] : now.samplers_) state = stateAt<abi::SamplerState>(bindings, place);
  return now;
}

bool BoundImages::matches(const abi::Bindings& bindings) const {
  return areCurrent(views_, bindings) && areCurrent(samplers_, bindings);
}

std::optional<ImageState> BoundImages::stateOf(const ImageOp& op, const Inst* inst, const abi::Layout& layout) const {
  const abi::ViewState* view = find(views_, placeOf(op, inst, ImageOperand::Image, layout));
  if (!view) return std::nullopt;
  if (!usesSampler(op)) return ImageState{*view, {}};
  const abi::SamplerState* sampler = find(samplers_, placeOf(op, inst, ImageOperand::Sampler, layout));
  return sampler ? std::optional(ImageState{*view, *sampler}) : std::nullopt;
}

size_t BoundImages::hash() const { return hashOf(views_) * 31 + hashOf(samplers_); }

bool dependsOnBoundState(const ImageOp& op) {
  if (usesSampler(op) || op.action == ImageAction::Fetch) return true;
  return (op.writes() || op.action == ImageAction::Read) && !abi::formatOf(op.format).isDefined();
}

const abi::BindingLayout& findBinding(const abi::Layout& layout, const Inst* inst) {
  const auto wanted = fromImm<Binding>(inst->imm);
  const auto found = std::ranges::find_if(
      layout, [&](const abi::BindingLayout& entry) { return Binding{entry.binding, entry.set} == wanted; });
  if (found == layout.end() || found->count == 0 || found->set >= abi::kMaxDescriptorSets) {
    throw InputError(fmt::format("the shader uses set {}, binding {}, which the pipeline layout does not have",
                                 wanted.set, wanted.binding));
  }
  return *found;
}

}  // namespace lanewise::stages
