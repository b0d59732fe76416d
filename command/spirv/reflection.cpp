#include "command/spirv/reflection.h"

#include <algorithm>

namespace lanewise::spirv {

std::optional<spv::BuiltIn> Reflection::builtIn(Id variable) const {
  const std::optional<uint32_t> number = module.decoration(variable, spv::DecorationBuiltIn);
  return number ? std::optional(static_cast<spv::BuiltIn>(*number)) : std::nullopt;
}

bool Reflection::reads(spv::BuiltIn wanted) const {
  return std::ranges::any_of(entry.interface,
                             [&](Id variable) { return builtIn(variable) == wanted && isUsed(variable); });
}

bool Reflection::isDeclaredReadOnly(Id variable) const {
  if (module.decoration(variable, spv::DecorationNonWritable)) return true;
  Id type = types.valueType(variable);
  while (types.isArray(type)) type = types.part(type, 0);
  if (types.kind(type) != spv::OpTypeStruct) return false;
  for (uint32_t member = 0; member < types.length(type); ++member) {
    if (!module.decoration(type, spv::DecorationNonWritable, member)) return false;
  }
  return true;
}

bool Reflection::isBuiltInBlock(Id variable) const {
  return module.decoration(types.valueType(variable), spv::DecorationBuiltIn, 0).has_value();
}

std::vector<Leaf> Reflection::outputLeaves(Id variable) const {
  std::vector<Leaf> leaves = types.interfaceLeaves(variable);
  if (!isBuiltInBlock(variable)) return leaves;
  std::set<std::optional<uint32_t>> named;
  for (const Instruction* in : code()) {
    if (in->op == spv::OpStore && (*in)[0] == variable) return leaves;
    if (isAccessChain(in->op) && (*in)[0] == variable && in->operands.size() > 1)
      named.insert(types.constant((*in)[1]));
  }
  std::erase_if(leaves, [&](const Leaf& leaf) { return !named.contains(leaf.path[0]); });
  return leaves;
}

uint64_t Reflection::sharedBytes() const {
  uint64_t total = 0;
  for (const Id variable : variables(spv::StorageClassWorkgroup)) {
    const Id type = types.valueType(variable);
    const bool aliased = module.decoration(type, spv::DecorationBlock).has_value();
    total = aliased ? std::max(total, types.packedBytes(type)) : total + types.packedBytes(type);
  }
  return total;
}

uint32_t Reflection::clipAndCullDistances() const {
  uint32_t count = 0;
  const auto add = [&](Id type, std::optional<uint32_t> kind) {
    if (kind == spv::BuiltInClipDistance || kind == spv::BuiltInCullDistance) count += types.length(type);
  };
  for (const Id variable : entry.interface) {
    const Id type = types.valueType(variable);
    add(type, module.decoration(variable, spv::DecorationBuiltIn));
    if (!isBuiltInBlock(variable)) continue;
    std::set<uint32_t> members;
    for (const Leaf& leaf : outputLeaves(variable)) members.insert(leaf.path[0]);
    for (const uint32_t i : members) add(types.part(type, i), module.decoration(type, spv::DecorationBuiltIn, i));
  }
  return count;
}

std::array<uint32_t, 3> Reflection::workgroupSize() const {
  const auto values = [&](const Instruction& in, size_t first) {
    const auto value = [&](size_t i) { return types.constant(in[first + i]).value_or(1); };
    return std::array{value(0), value(1), value(2)};
  };
  for (const Instruction& in : module.instructions()) {
    const bool composite = in.op == spv::OpConstantComposite || in.op == spv::OpSpecConstantComposite;
    if (composite && builtIn(in.result) == spv::BuiltInWorkgroupSize) return values(in, 0);
  }
  for (const Instruction& in : module.instructions()) {
    if ((in.op != spv::OpExecutionMode && in.op != spv::OpExecutionModeId) || in[0] != entry.function) continue;
    if (in[1] == spv::ExecutionModeLocalSize) return {in[2], in[3], in[4]};
    if (in[1] == spv::ExecutionModeLocalSizeId) return values(in, 2);
  }
  return {1, 1, 1};
}

}  // namespace lanewise::spirv
