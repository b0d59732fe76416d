#include "command/spirv/uses.h"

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
    case spv::OpCooperativeMatrixLoadKHR:
    case spv::OpCooperativeMatrixStoreKHR:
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

Uses::Uses(const Module& reflected, EntryPoint entryPoint) : module(reflected), entry(std::move(entryPoint)) {
  findCode();
  for (const Instruction* instruction : code_) noteUses(*instruction);
}

const Instruction* Uses::pointerTypeOf(Id value) const {
  const Instruction* type = module.find(module.definition(value).type);
  return type && type->op == spv::OpTypePointer ? type : nullptr;
}

void Uses::findCode() {
  const Instruction* end = module.instructions().data() + module.instructions().size();
  std::set<Id> seen = {entry.function};
  for (std::vector<Id> waiting = {entry.function}; !waiting.empty();) {
    const Id function = waiting.back();
    waiting.pop_back();
    for (const Instruction* in = &module.definition(function); in != end && in->op != spv::OpFunctionEnd; ++in) {
      code_.push_back(in);
      if (in->op == spv::OpReturnValue) sources_.emplace(function, (*in)[0]);
      if (in->op == spv::OpStore && pointerTypeOf((*in)[1])) sources_.emplace((*in)[0], (*in)[1]);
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

void Uses::noteUses(const Instruction& in) {
  const std::span<const Id> pointers = pointerOperands(in);
  used_.insert(pointers.begin(), pointers.end());
  if (in.op == spv::OpStore || in.op == spv::OpCopyMemory || in.op == spv::OpImageWrite ||
      in.op == spv::OpCooperativeMatrixStoreKHR || (isAtomic(in.op) && in.op != spv::OpAtomicLoad)) {
    written_.merge(origins(in[0]));
  }
  // Modf and Frexp store through their last operand.
  if (in.op == spv::OpExtInst && in.operands.size() == 4 && pointerTypeOf(in[3])) {
    written_.merge(origins(in[3]));
  }
  if (comparesDepth(in.op)) comparing_.merge(origins(in[0]));
}

std::vector<Id> Uses::sources(Id id) const {
  std::vector<Id> found;
  for (auto [source, end] = sources_.equal_range(id); source != end; ++source) found.push_back(source->second);
  return found;
}

std::set<Id> Uses::origins(Id value) const {
  std::set<Id> found, seen;
  for (std::vector<Id> waiting = {value}; !waiting.empty();) {
    const Instruction* in = module.find(waiting.back());
    waiting.pop_back();
    if (!in || !seen.insert(in->result).second) continue;
    std::ranges::copy(sources(in->result), std::back_inserter(waiting));
    // What is stored through a buffer address does not touch the variable that held the address.
    const Instruction* pointer = pointerTypeOf(in->result);
    const bool address = pointer && (*pointer)[0] == spv::StorageClassPhysicalStorageBuffer;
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

std::vector<Id> Uses::variables(spv::StorageClass storage) const {
  const bool interface = storage == spv::StorageClassInput || storage == spv::StorageClassOutput;
  std::vector<Id> found;
  for (const Instruction* variable : module.all(spv::OpVariable)) {
    const bool counts =
        interface ? std::ranges::count(entry.interface, variable->result) > 0 : used_.contains(variable->result);
    if ((*variable)[0] == storage && counts) found.push_back(variable->result);
  }
  return found;
}

std::vector<Id> Uses::descriptorVariables() const {
  std::vector<Id> found;
  for (const auto storage :
       {spv::StorageClassUniform, spv::StorageClassStorageBuffer, spv::StorageClassUniformConstant}) {
    std::ranges::copy(variables(storage), std::back_inserter(found));
  }
  return found;
}

std::pair<uint32_t, uint32_t> Uses::slot(Id variable) const {
  return {module.decoration(variable, spv::DecorationDescriptorSet).value_or(0),
          module.decoration(variable, spv::DecorationBinding).value_or(0)};
}

std::string Uses::nameOf(Id variable) const {
  const std::string name = module.name(variable);
  return name.empty() ? module.name(pointerTypeOf(variable)->operands.at(1)) : name;
}

}  // namespace lanewise::spirv
