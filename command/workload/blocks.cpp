#include "command/workload/blocks.h"

#include <algorithm>

#include "command/workload/workload.h"

namespace lanewise::workload {

Field fieldOf(const spirv::Instruction& type) {
  if (type.op == spv::OpTypeFloat) {
    const bool isBfloat = type.operands.size() > 1 && type[1] == spv::FPEncodingBFloat16KHR;
    return {.bits = type[0], .numeric = Numeric::Float, .isBfloat = isBfloat};
  }
  if (type.op == spv::OpTypeInt) return {.bits = type[0], .numeric = type[1] != 0 ? Numeric::Sint : Numeric::Uint};
  return {};
}

std::vector<BlockMember> membersOf(const spirv::Module& module, const spirv::Types& types, spirv::Id block) {
  if (types.kind(block) != spv::OpTypeStruct) throw Unsupported("buffer addresses of anything but a structure");
  std::vector<BlockMember> members;
  for (uint32_t i = 0; i < types.length(block); ++i) {
    const spirv::Id type = types.part(block, i);
    const bool array = types.isArray(type);
    BlockMember member{{.label = types.memberLabel(block, i),
                        .byteOffset = module.decoration(block, spv::DecorationOffset, i).value_or(0),
                        .count = array ? types.length(type) : 1},
                       type};
    uint32_t& stride = member.type.stride;
    for (const spirv::Leaf& leaf : types.leaves(array ? types.part(type, 0) : type, types.matrixLayout(block, i))) {
      const uint64_t end = leaf.byteOffset + types.bits(leaf.type) / 8;
      if (end > UINT32_MAX / 8) throw Unsupported("structures of more than 512 MiB");
      stride = std::max(stride, static_cast<uint32_t>(end));
      if (types.kind(leaf.type) == spv::OpTypePointer) {
        member.addresses.emplace_back(leaf.byteOffset, types.pointee(leaf.type));
        continue;
      }
      Field& field = member.type.fields.emplace_back(fieldOf(module.definition(leaf.type)));
      field.bitOffset = static_cast<uint32_t>(leaf.byteOffset * 8);
      field.label = leaf.label;
    }
    if (array) stride = std::max(stride, module.decoration(type, spv::DecorationArrayStride).value_or(0));
    if (stride != 0) members.push_back(std::move(member));
  }
  return members;
}

}  // namespace lanewise::workload
