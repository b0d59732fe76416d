#include "jit/stages/resources.h"

#include <fmt/core.h>

#include <algorithm>

#include "jit/ir/error.h"
#include "jit/ir/typed.h"

namespace lanewise::stages {

using namespace ir;

void ResourceLowering::visit(Inst* inst) {
  switch (inst->op) {
    case Op::PushBase: return map(inst, UInt(b, bindings_) + offsetof(abi::Bindings, pushConstants));
    case Op::BufferBase:
    case Op::BufferSize: return map(inst, lowerBuffer(inst));
    default: return copy(inst);
  }
}

const abi::BindingLayout& ResourceLowering::layoutOf(const Inst* inst) const {
  const auto wanted = fromImm<Binding>(inst->imm);
  const auto found = std::ranges::find_if(
      layout_, [&](const abi::BindingLayout& entry) { return Binding{entry.binding, entry.set} == wanted; });
  if (found == layout_.end() || found->count == 0 || found->set >= abi::kMaxDescriptorSets) {
    throw InputError(fmt::format("the shader uses set {}, binding {}, which the pipeline layout does not have",
                                 wanted.set, wanted.binding));
  }
  return *found;
}

std::pair<Memory, Value> ResourceLowering::locate(Inst* inst) {
  const abi::BindingLayout& binding = layoutOf(inst);
  const bool dynamic = binding.place == abi::BindingPlace::DynamicBuffers;
  const size_t set = offsetof(abi::Bindings, sets) + binding.set * sizeof(abi::BoundSet);
  const size_t base = dynamic ? offsetof(abi::BoundSet, dynamicBuffers) : offsetof(abi::BoundSet, records);
  const size_t size = dynamic ? offsetof(abi::BoundSet, dynamicBufferBytes) : offsetof(abi::BoundSet, recordBytes);
  const Memory records{loadField(b, Type::I64, bindings_, set + base),
                       loadField(b, Type::I32, bindings_, set + size),
                       {Space::Constant}};
  const UInt index = min(UInt(b, mapped(inst->args[0])), binding.count - 1);
  return {records, index * binding.stride + binding.offset};
}

Value ResourceLowering::lowerBuffer(Inst* inst) {
  const abi::BindingLayout& binding = layoutOf(inst);
  const auto [records, offset] = locate(inst);
  const bool wantsBase = inst->op == Op::BufferBase;
  if (binding.place == abi::BindingPlace::InlineBlock) {
    if (wantsBase) return UInt(b, records.base) + binding.offset;
    return select(UInt(b, records.size) == 0, UInt(0), binding.count);
  }
  const size_t field = wantsBase ? offsetof(abi::BufferDescriptor, base) : offsetof(abi::BufferDescriptor, size);
  return b.load(inst->type, records, UInt(b, offset) + field);
}

}  // namespace lanewise::stages
