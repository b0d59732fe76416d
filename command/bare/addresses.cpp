#include "command/bare/addresses.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "command/bare/scalars.h"

namespace lanewise::bare {
namespace {

using spirv::Id;
using spirv::Instruction;
using workload::Unsupported;

// A variable of the shader's own that nothing stores to, or an input of its stage.
bool isNeverSet(const spirv::Reflection& shader, Id variable) {
  const spv::StorageClass storage = shader.storageOf(variable);
  const bool own = storage == spv::StorageClassFunction || storage == spv::StorageClassPrivate ||
                   storage == spv::StorageClassWorkgroup;
  return storage == spv::StorageClassInput || (own && !shader.isWritten(variable));
}

}  // namespace

void refuseWildAddresses(const spirv::Reflection& shader) {
  const spirv::Types& types = shader.types;
  for (const Instruction* in : shader.code()) {
    if (!types.isBufferAddress(in->type)) continue;
    if (in->op == spv::OpConvertUToPtr || in->op == spv::OpPtrAccessChain ||
        (in->op == spv::OpBitcast && !types.isBufferAddress(types.typeOf((*in)[0])))) {
      throw Unsupported("buffer addresses made from integers, for which it has no valid input");
    }
    if (in->op != spv::OpLoad || types.isBufferAddress(types.typeOf((*in)[0]))) continue;
    const std::set<Id> origins = shader.origins((*in)[0]);
    if (!origins.empty() && std::ranges::all_of(origins, [&](Id variable) { return isNeverSet(shader, variable); })) {
      throw Unsupported("buffer addresses that are never set, or that come from another stage");
    }
  }
}

void confineAddresses(Lowering& lowering, const std::map<Id, uint64_t>& runtimeLengths) {
  const spirv::Module& module = lowering.shader.module;
  const spirv::Types& types = lowering.shader.types;
  spirv::Editor& editor = lowering.editor;
  if (std::ranges::none_of(lowering.shader.code(),
                           [&](const Instruction* in) { return types.isBufferAddress(in->type); }))
    return;
  for (Instruction& in : std::exchange(editor.functions, {})) {
    const bool chain = in.op == spv::OpAccessChain || in.op == spv::OpInBoundsAccessChain;
    Id type = chain ? types.pointee(types.typeOf(in[0])) : 0;
    for (size_t i = 1; chain && i < in.operands.size(); ++i) {
      const std::optional<uint32_t> constant = types.constant(in[i]);
      const uint64_t length = runtimeLengths.contains(type) ? runtimeLengths.at(type) : types.length(type);
      const Id indexType = types.typeOf(in[i]);
      if (length > 0 && constant.value_or(UINT32_MAX) >= length &&
          static_cast<uint32_t>(std::bit_width(length)) < types.bits(indexType)) {
        const Id bound =
            editor.declare(spv::OpConstant, indexType, literalWords(module.definition(indexType), {0, length}));
        const Id inside = editor.emit(editor.functions, spv::OpULessThan, editor.boolType(), {in[i], bound});
        in.operands[i] = editor.emit(editor.functions, spv::OpSelect, indexType,
                                     {inside, in[i], editor.declare(spv::OpConstantNull, indexType, {})});
      }
      type = types.part(type, constant.value_or(0));
    }
    editor.functions.push_back(std::move(in));
  }
}

}  // namespace lanewise::bare
