#include "jit/stages/bound_images.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "jit/abi/heaps.h"
#include "jit/ir/error.h"
#include "jit/ir/shader.h"

namespace lanewise::stages {

using namespace ir;
using Place = BoundImages::Place;
using DeclaredViews = BoundImages::DeclaredViews;

namespace {

/// Each draw and dispatch compares this many states at most, to spare an access to an array its test of the format.
constexpr uint32_t kMaxKnownElements = 32;

/// Where the state of an instruction's view or sampler is, unless that is known only at run time.
std::optional<Place> placeOf(const ImageOp& op, const Inst* inst, ImageOperand role, const abi::Layout& layout) {
  const Inst* descriptor = inst->args[op.firstOf(role)];
  if (descriptor->op != Op::Descriptor) return std::nullopt;
  const abi::BindingLayout& binding = findBinding(layout, descriptor);
  const Inst* index = descriptor->args[0];
  if ((!index->isConst() && binding.count > 1) || binding.pushed.path == abi::PushedNumber::Record) return std::nullopt;
  const auto element = static_cast<uint32_t>(std::min<uint64_t>(index->imm, binding.count - 1));
  const uint32_t field = role == ImageOperand::Sampler ? binding.samplerOffset + offsetof(abi::SamplerDescriptor, state)
                                                       : offsetof(abi::TexelBufferDescriptor, state);
  if (binding.isMapped()) return Place{0, field, abi::skipElements(binding, element)};
  return Place{binding.set, binding.offset + element * binding.stride + field};
}

/// For a storage access with a declared format, unless its views are too many or known only at run time.
std::optional<DeclaredViews> declaredViewsOf(const ImageOp& op, const Inst* inst, const abi::Layout& layout) {
  const uint32_t format = abi::formatOf(op.format).index;
  if (const auto place = placeOf(op, inst, ImageOperand::Image, layout)) {
    return DeclaredViews{.first = *place, .format = format};
  }
  const Inst* descriptor = inst->args[op.firstOf(ImageOperand::Image)];
  if (descriptor->op != Op::Descriptor) return std::nullopt;
  const abi::BindingLayout& binding = findBinding(layout, descriptor);
  if (binding.count > kMaxKnownElements) return std::nullopt;
  const uint32_t offset = binding.offset + offsetof(abi::TexelBufferDescriptor, state);
  return DeclaredViews{{binding.set, offset}, binding.stride, binding.count, format};
}

template <typename State>
State stateAt(const abi::Bindings& bindings, const Place& place) {
  const abi::BoundSet& set = bindings.sets[place.set];
  const std::byte* records = place.mapped                     ? abi::findHeapRecord(bindings, *place.mapped)
                             : place.offset < set.recordBytes ? set.records
                                                              : nullptr;
  State state;
  if (records != nullptr) std::memcpy(&state, records + place.offset, sizeof state);
  return state;
}

template <typename State>
State stateAt(const abi::Bindings& bindings, const DeclaredViews& views) {
  const State declared{.format = static_cast<uint8_t>(views.format)};
  State common;
  Place place = views.first;
  for (uint32_t i = 0; i < views.count; ++i, place.offset += views.stride) {
    const auto own = stateAt<State>(bindings, place);
    const State& needed = own.format == 0 || own.format == views.format ? declared : own;
    if (i != 0 && std::memcmp(&needed, &common, sizeof common) != 0) return {};
    common = needed;
  }
  return common;
}

template <typename Key, typename State>
const State* find(const std::vector<std::pair<Key, State>>& entries, std::type_identity_t<std::optional<Key>> place) {
  const auto found = std::ranges::find_if(entries, [&](const auto& entry) { return entry.first == place; });
  return found == entries.end() ? nullptr : &found->second;
}

template <typename Key, typename State>
bool areCurrent(const std::vector<std::pair<Key, State>>& entries, const abi::Bindings& bindings) {
  return std::ranges::all_of(entries, [&](const auto& entry) {
    const auto now = stateAt<State>(bindings, entry.first);
    return std::memcmp(&now, &entry.second, sizeof now) == 0;
  });
}

}  // namespace

BoundImages::BoundImages(const Function& function, const abi::Layout& layout) {
  forEachInst(function.root(), [&](const Inst* inst) {
    if (inst->op != Op::Image) return;
    const ImageOp& op = function.imageOps[inst->imm];
    if (!dependsOnBoundState(op)) return;
    if (const auto declared = declaredState(op)) {
      const auto views = declaredViewsOf(op, inst, layout);
      if (views && !find(declared_, views)) declared_.emplace_back(*views, *declared);
      return;
    }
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
  for (auto& [views, state] : now.declared_) state = stateAt<abi::ViewState>(bindings, views);
  return now;
}

bool BoundImages::matches(const abi::Bindings& bindings) const {
  return areCurrent(views_, bindings) && areCurrent(samplers_, bindings) && areCurrent(declared_, bindings);
}

std::optional<ImageState> BoundImages::stateOf(const ImageOp& op, const Inst* inst, const abi::Layout& layout) const {
  if (declaredState(op)) {
    const abi::ViewState* common = find(declared_, declaredViewsOf(op, inst, layout));
    return common && common->format != 0 ? std::optional(ImageState{*common, {}}) : std::nullopt;
  }
  const abi::ViewState* view = find(views_, placeOf(op, inst, ImageOperand::Image, layout));
  if (!view) return std::nullopt;
  if (!usesSampler(op)) return ImageState{*view, {}};
  const abi::SamplerState* sampler = find(samplers_, placeOf(op, inst, ImageOperand::Sampler, layout));
  return sampler ? std::optional(ImageState{*view, *sampler}) : std::nullopt;
}

bool dependsOnBoundState(const ImageOp& op) {
  return usesSampler(op) || op.action == ImageAction::Fetch || op.isStorageAccess();
}

std::optional<abi::ViewState> declaredState(const ImageOp& op) {
  const abi::Format& format = abi::formatOf(op.format);
  if (!op.isStorageAccess() || !format.isDefined()) return std::nullopt;
  return abi::ViewState{.format = format.index};
}

const abi::BindingLayout& findBinding(const abi::Layout& layout, const Inst* inst) {
  const auto wanted = fromImm<Binding>(inst->imm);
  const auto found = std::ranges::find_if(
      layout, [&](const abi::BindingLayout& entry) { return Binding{entry.binding, entry.set} == wanted; });
  if (found == layout.end() || found->count == 0 || (!found->isMapped() && found->set >= abi::kMaxDescriptorSets)) {
    throw InputError(fmt::format("the shader uses set {}, binding {}, which the pipeline layout does not have",
                                 wanted.set, wanted.binding));
  }
  return *found;
}

}  // namespace lanewise::stages
