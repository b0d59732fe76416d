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
    case Op::AddressPages: return map(inst, addressPages(b, bindings_));
    case Op::FindHits: return map(inst, loadField(b, Type::I64, bindings_, offsetof(abi::Bindings, findHits)));
    case Op::BufferBase:
    case Op::BufferSize: return map(inst, lowerBuffer(inst));
    case Op::Descriptor: return map(inst, lowerDescriptor(inst));
    case Op::DescriptorCount: return map(inst, b.i32(layoutOf(inst).count));
    case Op::Image: return map(inst->nest->results, lowerImage(inst));
    case Op::MatrixLoad:
    case Op::Load: return mayBeStale(inst->args[kBase]) ? map(inst, lowerLoad(inst)) : copy(inst);
    default: return copy(inst);
  }
}

bool ResourceLowering::mayBeStale(const Inst* origin) const {
  return (origin->op == Op::BufferBase || origin->op == Op::Descriptor) && layoutOf(origin).mayBeStale;
}

/// The passes take a load within its bounds to be harmless, and run it where no lane would have. So memory that may be
/// gone has no size, or the null record, unless some lane is really here.
Value ResourceLowering::lowerLoad(Inst* inst) {
  Values args = mapped(inst->args);
  args[kSize] = b.select(any(active(b)), args[kSize], b.constant(args[kSize]->type, 0));
  return b.emit(inst->op, inst->type, args, inst->imm);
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
  if (binding.place == abi::BindingPlace::InlineBlock) return lowerInlineBlock(inst);
  const bool wantsBase = inst->op == Op::BufferBase;
  if (binding.isMapped()) {
    const Memory buffer = MappedElement(bindings_, shaderRecord_, binding, {b, mapped(inst->args[0])}).buffer();
    return wantsBase ? buffer.base : buffer.size;
  }
  const auto [records, offset] = locate(inst);
  const size_t field = wantsBase ? offsetof(abi::BufferDescriptor, base) : offsetof(abi::BufferDescriptor, size);
  return b.load(inst->type, records, UInt(b, offset) + field);
}

/// A block that was never written, or whose set is not bound, is a record of all zeros.
Value ResourceLowering::lowerInlineBlock(Inst* inst) {
  const abi::BindingLayout& binding = layoutOf(inst);
  const Memory records = locate(inst).first;
  const UInt presence(b, binding.hasWrittenFlag ? b.load(Type::I8, records, b.i32(binding.offset - 1)) : records.size);
  Value field = inst->op == Op::BufferBase ? (UInt(b, records.base) + binding.offset).value() : b.i32(binding.count);
  return b.select(presence == 0, b.constant(inst->type, 0), field);
}

Value ResourceLowering::nullRecord() {
  return b.data(std::array<uint8_t, sizeof(abi::ImageDescriptor) + sizeof(abi::SamplerDescriptor)>{}).base;
}

Value ResourceLowering::lowerDescriptor(Inst* inst) {
  const abi::BindingLayout& binding = layoutOf(inst);
  if (binding.isMapped())
    return MappedElement(bindings_, shaderRecord_, binding, {b, mapped(inst->args[0])}).record(nullRecord());
  const auto [records, offset] = locate(inst);
  const UInt record = UInt(b, records.base) + UInt(b, offset).resize(Type::I64);
  return b.select(UInt(b, offset) < UInt(b, records.size), record, nullRecord());
}

/// An image or a sampler that is undefined, or read from a variable that was never written, is 0.
Value ResourceLowering::recordOf(Inst* descriptor) {
  const UInt record(b, mapped(descriptor));
  return descriptor->op == Op::Descriptor ? record.value() : b.select(record == 0, nullRecord(), record);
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
  ImageInstruction instruction{b, op, mapped(inst->args), takesShortcuts_};
  Inst* image = inst->args[op.firstOf(ImageOperand::Image)];
  Value record = recordOf(image);
  instruction.replace(ImageOperand::Image,
                      Values{mayBeStale(image) ? b.select(any(active(b)), record, nullRecord()) : record});
  adjust(instruction);
  if (instruction.has(ImageOperand::Sampler))
    instruction.replace(ImageOperand::Sampler, Values{samplerRecord(op, inst)});
  if (!dependsOnBoundState(op)) return queryImage(instruction);
  makeGradientsExplicit(instruction);

  Value calls = loadField(b, Type::I64, bindings_, offsetof(abi::Bindings, imageCalls));
  const std::optional<ImageState> state = bound_ ? bound_->stateOf(op, inst, layout_) : std::nullopt;
  if (const auto declared = declaredState(op)) {
    return state ? inlineImage(instruction, *state, calls) : accessAnyFormat(instruction, *declared, calls);
  }
  if (state && inlinedImages_++ < kMaxInlinedImages) return inlineImage(instruction, *state, calls);
  return callImage(instruction, calls, exchangeMemory());
}

/// Inlines the access in the declared format. A lane whose view has another format takes that code with the null
/// descriptor, and then makes a call.
Values ResourceLowering::accessAnyFormat(const ImageInstruction& instruction, const abi::ViewState& declared,
                                         Value calls) {
  Value record = instruction.operand(ImageOperand::Image);
  const UInt format = formatIndexAt(b, record);
  const Bool differs = (format != declared.format) & (format != 0);
  ImageInstruction inlined = instruction;
  inlined.replace(ImageOperand::Image, Values{b.select(differs, nullRecord(), record)});
  Values results = inlineImage(inlined, {.view = declared}, calls);

  Values variables;
  for (Value result : results) b.set(variables.emplace_back(b.variable(result->type)), result);
  b.ifThen(any(differs), [&] {
    b.ifThen(differs, [&] {
      const Values called = callImage(instruction, calls, exchangeMemory());
      for (size_t i = 0; i < called.size(); ++i) b.set(variables[i], called[i]);
    });
  });
  for (size_t i = 0; i < results.size(); ++i) results[i] = b.get(variables[i]);
  return results;
}

}  // namespace lanewise::stages
