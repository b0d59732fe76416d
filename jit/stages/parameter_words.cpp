#include "jit/stages/parameter_words.h"

#include <algorithm>
#include <cstring>

#include "jit/stages/bound_images.h"

namespace lanewise::stages {
namespace {

/// As a checked load does, it gives zeros past the end.
template <typename T>
T loadWithin(const void* base, uint32_t size, uint32_t offset) {
  T value{};
  if (uint64_t{offset} + sizeof value <= size)
    std::memcpy(static_cast<void*>(&value), static_cast<const std::byte*>(base) + offset, sizeof value);
  return value;
}

}  // namespace

std::optional<ParameterWord> ParameterWord::readBy(const ir::Inst* inst, const abi::Layout& layout) {
  using namespace ir;
  if (inst->op != Op::Load || !inst->isPure() || inst->type != Type::I32) return std::nullopt;
  if (!inst->args[kOffset]->isConst() || !inst->args.back()->isConst(1)) return std::nullopt;
  const Inst* base = inst->args[kBase];
  const Inst* size = inst->args[kSize];
  const auto offset = static_cast<uint32_t>(inst->args[kOffset]->imm);
  if (base->op == Op::PushBase && size->isConst(abi::kMaxPushConstantBytes)) return ParameterWord{.offset = offset};

  if (base->op != Op::BufferBase || !base->args[0]->isConst()) return std::nullopt;
  if (size->op != Op::BufferSize || size->imm != base->imm || size->args[0] != base->args[0]) return std::nullopt;
  const abi::BindingLayout& binding = findBinding(layout, base);
  const bool isDynamic = binding.place == abi::BindingPlace::DynamicBuffers;
  // The host reads the word whether or not the shader would, which a stale descriptor does not allow.
  if (binding.mayBeStale || (!isDynamic && binding.place != abi::BindingPlace::Records)) return std::nullopt;
  const uint32_t index = std::min(static_cast<uint32_t>(base->args[0]->imm), binding.count - 1);
  return ParameterWord{isDynamic ? DynamicBuffer : Buffer, binding.set, binding.offset + index * binding.stride,
                       offset};
}

uint32_t ParameterWord::valueIn(const abi::Bindings& bindings) const {
  if (place == PushConstants)
    return loadWithin<uint32_t>(bindings.pushConstants.data(), abi::kMaxPushConstantBytes, offset);
  const abi::BoundSet& bound = bindings.sets[set];
  const auto buffer = place == Buffer
                          ? loadWithin<abi::BufferDescriptor>(bound.records, bound.recordBytes, record)
                          : loadWithin<abi::BufferDescriptor>(bound.dynamicBuffers, bound.dynamicBufferBytes, record);
  return loadWithin<uint32_t>(buffer.base, buffer.size, offset);
}

}  // namespace lanewise::stages
