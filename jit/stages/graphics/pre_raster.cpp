#include "jit/stages/graphics/pre_raster.h"

#include "jit/abi/graphics.h"
#include "jit/ir/error.h"

namespace lanewise::stages {

using namespace ir;
using abi::ShadedVertices;
using abi::StageArguments;

PreRasterStage::PreRasterStage(const StageSource& source, Builder& builder)
    : ResourceLowering(source.shader.function, builder, source.layout,
                       argumentField(builder, Type::I64, offsetof(StageArguments, bindings))),
      linkage(source.linkage),
      layout_(linkage.recordsOf(source.shader.stage)) {
  specializeOn(source.images);
  const bool isLast = &layout_ == &linkage;
  if (isLast) rows_ = linkage.last().rasterOutputs();
  for (const auto& [row, varying] : rows_) outputs_.try_emplace(varying, b, Type::I32);
  for (uint32_t varying = 0; varying < kVaryingCount; ++varying) {
    if (layout_.carries(varying)) outputs_.try_emplace(varying, b, Type::I32);
  }
}

void PreRasterStage::shadeVertex(UInt place) {
  inlineSource();
  storeVertex(place);
}

void PreRasterStage::visit(Inst* inst) {
  switch (inst->op) {
    case Op::Input: return map(inst, lowerInput(inst));
    case Op::BuiltIn: return map(inst, builtIn(fromImm<BuiltInSlot>(inst->imm)));
    case Op::Output: return set(inst->imm, mapped(inst->args[0]));
    case Op::SetBuiltIn: return set(slotOf(fromImm<BuiltInSlot>(inst->imm)).value(), mapped(inst->args[0]));
    default: return ResourceLowering::visit(inst);
  }
}

Value PreRasterStage::builtIn(BuiltInSlot slot) const {
  if (slot.builtIn != BuiltIn::ViewIndex) throw InputError("the shader reads a built-in that belongs to another stage");
  return argumentField(b, Type::I32, offsetof(StageArguments, viewIndex));
}

void PreRasterStage::set(uint32_t varying, Value value) const {
  const auto found = outputs_.find(varying);
  if (found != outputs_.end()) found->second.set({b, b.bitcast(Type::I32, value)});
}

void PreRasterStage::storeVertex(UInt place) const {
  const Memory vertices = argumentMemory(b, offsetof(StageArguments, vertices), kOwnedMemory);
  for (const auto& [row, varying] : rows_) {
    const size_t offset = offsetof(ShadedVertices, outputs) + row * sizeof(ShadedVertices::outputs[0]);
    b.store(vertices, place * 4 + offset, outputs_.at(varying).get());
  }
  Values words(layout_.recordBytes() / 4, b.i32(0));
  for (const auto& [varying, output] : outputs_) {
    if (layout_.carries(varying)) words[layout_.offsetOf(varying) / 4] = output.get();
  }
  const Memory records = argumentMemory(b, offsetof(StageArguments, varyings), kOwnedMemory);
  for (uint32_t i = 0; i < words.size(); ++i) b.store(records, place * layout_.recordBytes() + i * 4, words[i]);
}

}  // namespace lanewise::stages
