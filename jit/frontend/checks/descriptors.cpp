#include "jit/frontend/checks/descriptors.h"

#include <fmt/core.h>

#include "jit/abi/format.h"
#include "jit/abi/heaps.h"
#include "jit/frontend/checks/reporter.h"

namespace lanewise::frontend {
namespace {

using ir::Bool;
using ir::ImageAction;
using ir::UInt;
using ir::Value;
using Role = ir::ImageOperand;

/// `resource` is an image, a sampler or the base of a buffer. Its place is unknown if it was chosen at run time.
void reportUnwritten(Context& context, Bool isUnwritten, std::string_view kind, Value resource) {
  const std::string binding = inBinding({.scalars = {resource}});
  const std::string fault = fmt::format("unwritten descriptor: it uses {} that was never written", kind);
  if (binding.empty()) return reportIf(context, isUnwritten, fault);
  const bool isOffset = abi::HeapKey::decode(ir::fromImm<ir::Binding>(resource->imm).set).isDirect();
  reportIf(context, isUnwritten, fault + (isOffset ? ", at offset %u" : ", element %u") + binding, {resource->args[0]});
}

UInt query(ir::Builder& b, ImageAction action, Value image, Value sampler = nullptr) {
  ir::ImageOp op{.action = action};
  ir::Values operands{image};
  if (sampler) operands.push_back(sampler);
  op.countOf(Role::Image) = 1;
  op.countOf(Role::Sampler) = sampler ? 1 : 0;
  return {b, b.image(op, operands, std::vector{ir::Type::I32})[0]};
}

void checkFormat(Context& context, const ir::ImageOp& op, Value image) {
  const abi::Format& declared = abi::formatOf(op.format);
  if (!op.isStorageAccess() || !declared.isDefined()) return;
  const UInt format = query(context.b, ImageAction::QueryFormat, image);
  reportIf(context, (format != 0) & (format != declared.number),
           fmt::format("format mismatch: the shader declares {} (VkFormat {}), but the view{} has VkFormat %u",
                       declared.name, declared.number, inBinding({.scalars = {image}})),
           {format});
}

}  // namespace

Bool isIntoUnwrittenBuffer(Context& context, const Object& pointer) {
  const spv::StorageClass storage = pointer.type->storage;
  const bool isInBuffer =
      pointer.place.isMemory && (storage == spv::StorageClass::Uniform || storage == spv::StorageClass::StorageBuffer);
  return isInBuffer ? UInt(context.b, pointer.scalars[kPointerBase]) == 0 : Bool(context.b, context.b.boolean(false));
}

void checkBufferDescriptor(Context& context, const Object& pointer) {
  Bool isFault = isIntoUnwrittenBuffer(context, pointer);
  if (pointer.place.strayIndex) isFault &= !Bool(context.b, pointer.place.strayIndex->happens);
  reportUnwritten(context, isFault, "a buffer descriptor", pointer.scalars[kPointerBase]);
}

Bool checkImageDescriptors(Context& context, const ir::ImageOp& op, std::span<const Value> operands) {
  Value image = operands[op.firstOf(Role::Image)];
  const Bool isUnwritten = query(context.b, ImageAction::QueryWritten, image) == 0;
  reportUnwritten(context, isUnwritten,
                  op.dim == ir::ImageDim::Buffer ? "a texel buffer descriptor" : "an image descriptor", image);
  if (op.countOf(Role::Sampler) != 0) {
    Value sampler = operands[op.firstOf(Role::Sampler)];
    reportUnwritten(context, (query(context.b, ImageAction::QueryWritten, image, sampler) == 0) & !isUnwritten,
                    "a sampler descriptor", sampler);
  }
  checkFormat(context, op, image);
  return isUnwritten;
}

}  // namespace lanewise::frontend
