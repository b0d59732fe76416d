#include "tools/spirv/reflection.h"

#include <algorithm>

namespace lanewise::spirv {
namespace {

// The operands of an instruction that may be pointers.
std::span<const Id> pointerOperands(const Instruction& in) {
  const std::span<const Id> all = in.operands;
  const auto first = [&](size_t count) { return all.first(std::min(count, all.size())); };
  if (isAtomic(in.op) || isAccessChain(in.op)) return first(1);
  switch (in.op) {
    case spv::OpLoad:
    case spv::OpCopyObject:
    case spv::OpImageTexelPointer:
    case spv::OpArrayLength: return first(1);
    case spv::OpStore:
    case spv::OpCopyMemory: return first(2);
    case spv::OpExtInst: return all.subspan(first(2).size());
    case spv::OpFunctionCall:
    case spv::OpSelect:
    case spv::OpPhi:
    case spv::OpPtrEqual:
    case spv::OpPtrNotEqual:
    case spv::OpPtrDiff:
    case spv::OpReturnValue: return all;
    default: return {};
  }
}

bool comparesDepth(spv::Op op) {
  constexpr spv::Op kOps[] = {spv::OpImageSampleDrefImplicitLod,
                              spv::OpImageSampleDrefExplicitLod,
                              spv::OpImageSampleProjDrefImplicitLod,
                              spv::OpImageSampleProjDrefExplicitLod,
                              spv::OpImageSparseSampleDrefImplicitLod,
                              spv::OpImageSparseSampleDrefExplicitLod,
                              spv::OpImageDrefGather,
                              spv::OpImageSparseDrefGather};
  return std::ranges::count(kOps, op) > 0;
}

}  // namespace

bool isAtomic(spv::Op op) {
  return (op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor) || op == spv::OpAtomicFAddEXT ||
         op == spv::OpAtomicFMinEXT || op == spv::OpAtomicFMaxEXT;
}

bool isAccessChain(spv::Op op) { return op >= spv::OpAccessChain && op <= spv::OpPtrAccessChain; }

Reflection::Reflection(const Module& reflected, EntryPoint entryPoint)
    : module(reflected), types(reflected), entry(std::move(entryPoint)) {
  findCode();
  for (const Instruction* instruction : code_) noteUses(*instruction);
}

void Reflection::findCode() {
  const Instruction* end = module.instructions().data() + module.instructions().size();
  std::set<Id> seen = {entry.function};
  for (std::vector<Id> waiting = {entry.function}; !waiting.empty();) {
    const Id function = waiting.back();
    waiting.pop_back();
    for (const Instruction* in = &module.definition(function); in != end && in->op != spv::OpFunctionEnd; ++in) {
      code_.push_back(in);
      if (in->op == spv::OpReturnValue) sources_.emplace(function, (*in)[0]);
      if (in->op == spv::OpStore && types.kind(types.typeOf((*in)[1])) == spv::OpTypePointer)
        sources_.emplace((*in)[0], (*in)[1]);
      if (in->op != spv::OpFunctionCall) continue;
      if (seen.insert((*in)[0]).second) waiting.push_back((*in)[0]);
      sources_.emplace(in->result, (*in)[0]);
      size_t argument = 1;
      for (const Instruction* at = &module.definition((*in)[0]); at != end && at->op != spv::OpLabel; ++at) {
        if (at->op == spv::OpFunctionParameter) sources_.emplace(at->result, (*in)[argument++]);
      }
    }
  }
}

void Reflection::noteUses(const Instruction& in) {
  const std::span<const Id> pointers = pointerOperands(in);
  used_.insert(pointers.begin(), pointers.end());
  if (in.op == spv::OpStore || in.op == spv::OpCopyMemory || in.op == spv::OpImageWrite ||
      (isAtomic(in.op) && in.op != spv::OpAtomicLoad)) {
    written_.merge(origins(in[0]));
  }
  // Modf and Frexp store through their last operand.
  if (in.op == spv::OpExtInst && in.operands.size() == 4 && types.typeOf(in[3]) != 0 &&
      types.kind(types.typeOf(in[3])) == spv::OpTypePointer) {
    written_.merge(origins(in[3]));
  }
  if (comparesDepth(in.op)) comparing_.merge(origins(in[0]));
}

std::vector<Id> Reflection::sources(Id id) const {
  std::vector<Id> found;
  for (auto [source, end] = sources_.equal_range(id); source != end; ++source) found.push_back(source->second);
  return found;
}

std::set<Id> Reflection::origins(Id value) const {
  std::set<Id> found, seen;
  for (std::vector<Id> waiting = {value}; !waiting.empty();) {
    const Instruction* in = module.find(waiting.back());
    waiting.pop_back();
    if (!in || !seen.insert(in->result).second) continue;
    std::ranges::copy(sources(in->result), std::back_inserter(waiting));
    // What is stored through a buffer address does not touch the variable that held the address.
    const bool address = types.isBufferAddress(in->type);
    if (in->op == spv::OpVariable) {
      found.insert(in->result);
    } else if (in->op == spv::OpSampledImage || in->op == spv::OpImage) {
      waiting.insert(waiting.end(), in->operands.begin(), in->operands.end());
    } else if (!address && in->op != spv::OpFunctionCall) {
      const std::span<const Id> pointers = pointerOperands(*in).subspan(in->op == spv::OpSelect ? 1 : 0);
      waiting.insert(waiting.end(), pointers.begin(), pointers.end());
    }
  }
  return found;
}

std::vector<Id> Reflection::variables(spv::StorageClass storage) const {
  const bool interface = storage == spv::StorageClassInput || storage == spv::StorageClassOutput;
  std::vector<Id> found;
  for (const Instruction* variable : module.all(spv::OpVariable)) {
    const bool counts =
        interface ? std::ranges::count(entry.interface, variable->result) > 0 : used_.contains(variable->result);
    if ((*variable)[0] == storage && counts) found.push_back(variable->result);
  }
  return found;
}

std::vector<Id> Reflection::descriptorVariables() const {
  std::vector<Id> found;
  for (const auto storage :
       {spv::StorageClassUniform, spv::StorageClassStorageBuffer, spv::StorageClassUniformConstant}) {
    std::ranges::copy(variables(storage), std::back_inserter(found));
  }
  return found;
}

std::pair<uint32_t, uint32_t> Reflection::slot(Id variable) const {
  return {module.decoration(variable, spv::DecorationDescriptorSet).value_or(0),
          module.decoration(variable, spv::DecorationBinding).value_or(0)};
}

std::optional<spv::BuiltIn> Reflection::builtIn(Id variable) const {
  const std::optional<uint32_t> number = module.decoration(variable, spv::DecorationBuiltIn);
  return number ? std::optional(static_cast<spv::BuiltIn>(*number)) : std::nullopt;
}

bool Reflection::reads(spv::BuiltIn wanted) const {
  return std::ranges::any_of(entry.interface,
                             [&](Id variable) { return builtIn(variable) == wanted && used_.contains(variable); });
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
  for (const Instruction* in : code_) {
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
