#include "jit/stages/resources.h"

#include "jit/stages/image/access.h"
#include "jit/stages/image/sample.h"

namespace lanewise::stages {

using namespace ir;

namespace {

/// Inlining more image instructions than this costs more in compile time than it is likely to win back.
constexpr unsigned kMaxInlinedImages = 48;

}  // namespace

void ResourceLowering::visit(Inst* inst) {
  switch (inst->op) {
    case Op::PushBase: return map(inst, UInt(b, bindings_) + offsetof(abi::Bindings, pushConstants));
    case Op::BufferBase:
    case Op::BufferSize: return map(inst, lowerBuffer(inst));
    case Op::Descriptor: return map(inst, lowerDescriptor(inst));
    case Op::DescriptorCount: return map(inst, b.i32(layoutOf(inst).count));
    case Op::Image: return map(inst->nest->results, lowerImage(inst));
    default: return copy(inst);
  }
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

Value ResourceLowering::lowerDescriptor(Inst* inst) {
  const auto [records, offset] = locate(inst);
  const std::vector<uint8_t> null(layoutOf(inst).samplerOffset + sizeof(abi::ImageDescriptor));
  const UInt record = UInt(b, records.base) + UInt(b, offset).resize(Type::I64);
  return b.select(UInt(b, offset) < UInt(b, records.size), record, b.data(null).base);
}

/// An image or a sampler that is undefined, or read from a variable that was never written, is 0.
Value ResourceLowering::recordOf(Inst* descriptor) {
  const UInt record(b, mapped(descriptor));
  if (descriptor->op == Op::Descriptor) return record;
  const std::vector<uint8_t> null(sizeof(abi::ImageDescriptor) + sizeof(abi::SamplerDescriptor));
  return b.select(record == 0, b.data(null).base, record);
}

Value ResourceLowering::samplerRecord(const ImageOp& op, Inst* inst) {
  Inst* descriptor = inst->args[op.firstOf(ImageOperand::Sampler)];
  const UInt record(b, recordOf(descriptor));
  if (descriptor->op == Op::Descriptor) return record + layoutOf(descriptor).samplerOffset;
  const bool combined = descriptor == inst->args[op.firstOf(ImageOperand::Image)];
  return record + (combined ? sizeof(abi::ImageDescriptor) : 0);
}

Value ResourceLowering::exchangeMemory() {
  if (exchangeOffset_) return UInt(b, b.argument(0)) + *exchangeOffset_;
  exchangeOffset_ = b.function().scratchBytes;
  return b.scratch(imageExchangeBytes());
}

Values ResourceLowering::lowerImage(Inst* inst) {
  const ImageOp& op = source().imageOps[inst->imm];
  ImageInstruction instruction{b, op, mapped(inst->args)};
  instruction.replace(ImageOperand::Image, Values{recordOf(inst->args[op.firstOf(ImageOperand::Image)])});
  adjust(instruction);
  if (!dependsOnBoundState(op)) {
    if (op.action != ImageAction::Read && !op.writes()) return queryImage(instruction);
    return inlineImage(instruction, {.view = {.format = abi::formatOf(op.format).index}}, nullptr);
  }
  if (usesSampler(op)) instruction.replace(ImageOperand::Sampler, Values{samplerRecord(op, inst)});
  makeGradientsExplicit(instruction);

  Value calls = loadField(b, Type::I64, bindings_, offsetof(abi::Bindings, imageCalls));
  const std::optional<ImageState> state = bound_ ? bound_->stateOf(op, inst, layout_) : std::nullopt;
  if (state && inlinedImages_++ < kMaxInlinedImages) return inlineImage(instruction, *state, calls);
  return callImage(instruction, calls, exchangeMemory());
}

}  // namespace lanewise::stages
