#include "command/bare/integer_ranges.h"

#include <algorithm>

namespace lanewise::bare {
namespace {

using spirv::Id;
using spirv::Instruction;

// The operands that only small values suit.
std::span<const Id> delicateOperands(const Instruction& in) {
  const std::span<const Id> all = in.operands;
  const bool imageAccess =
      in.op >= spv::OpImageSampleImplicitLod && in.op <= spv::OpImageQueryLod && in.op != spv::OpImageWrite;
  if (spirv::isAccessChain(in.op) || imageAccess) return all.subspan(1);
  switch (in.op) {
    case spv::OpBranchConditional:
    case spv::OpSwitch:
    case spv::OpSelect:
    case spv::OpConvertSToF:
    case spv::OpConvertUToF: return all.first(1);
    case spv::OpImageWrite: return all.subspan(1, 1);
    case spv::OpShiftLeftLogical:
    case spv::OpShiftRightLogical:
    case spv::OpShiftRightArithmetic:
    case spv::OpUDiv:
    case spv::OpSDiv:
    case spv::OpVectorExtractDynamic:
    case spv::OpVectorInsertDynamic:
    case spv::OpGroupNonUniformBroadcast:
    case spv::OpGroupNonUniformBallotBitExtract:
    case spv::OpGroupNonUniformShuffle:
    case spv::OpGroupNonUniformShuffleXor:
    case spv::OpGroupNonUniformShuffleUp:
    case spv::OpGroupNonUniformShuffleDown: return all.last(1);
    case spv::OpBitFieldInsert:
    case spv::OpBitFieldSExtract:
    case spv::OpBitFieldUExtract:
    case spv::OpImageTexelPointer: return all.last(2);
    default: return {};
  }
}

// Ldexp's exponent and InterpolateAtSample's sample are the last operands of an instruction that yields floats.
bool takesDelicateInteger(const spirv::Types& types, const Instruction& in) {
  return in.op == spv::OpExtInst && in.operands.size() == 4 && types.kind(types.scalar(in.type)) == spv::OpTypeFloat &&
         types.kind(types.scalar(types.typeOf(in[3]))) == spv::OpTypeInt;
}

}  // namespace

IntegerRanges::IntegerRanges(const spirv::Reflection& shader) {
  const std::vector<Id> descriptors = shader.descriptorVariables();
  std::multimap<Id, Id> stored;
  std::vector<Id> waiting;
  for (const Instruction* in : shader.code()) {
    std::ranges::copy(delicateOperands(*in), std::back_inserter(waiting));
    if (takesDelicateInteger(shader.types, *in)) waiting.push_back((*in)[3]);
    if (in->op == spv::OpStore || in->op == spv::OpCopyMemory) {
      for (const Id variable : shader.origins((*in)[0])) stored.emplace(variable, (*in)[1]);
    }
    // An index past the end of a descriptor array can crash a driver, and robust access does not cover it.
    if (spirv::isAccessChain(in->op) && in->operands.size() > 1 && std::ranges::count(descriptors, (*in)[0]) > 0) {
      const Id type = shader.types.valueType((*in)[0]);
      if (shader.types.kind(type) != spv::OpTypeArray || shader.types.constant((*in)[1])) continue;
      small_.high = std::min(small_.high, shader.types.length(type) - 1);
      small_.low = std::min(small_.low, small_.high);
    }
  }
  // Literals are followed as if they were ids. That can only make more inputs small.
  while (!waiting.empty()) {
    const Instruction* in = shader.module.find(waiting.back());
    waiting.pop_back();
    if (!in || !delicate_.insert(in->result).second) continue;
    std::ranges::copy(in->operands, std::back_inserter(waiting));
    std::ranges::copy(shader.sources(in->result), std::back_inserter(waiting));
    for (auto [store, end] = stored.equal_range(in->result); store != end; ++store) waiting.push_back(store->second);
  }
}

}  // namespace lanewise::bare
