#include "runtime/vulkan/commands/implicit_samples.h"

#include <bit>
#include <utility>

#include "jit/ir/error.h"

namespace lanewise::vulkan {

const raster::Pass& ImplicitSamples::substitute(const raster::Pass& pass, const Request& request) {
  pass_ = pass;
  workers_.barrier();
  for (uint32_t index = 0; index < raster::kAttachmentCount; ++index) {
    raster::Attachment& attachment = pass_.attachments[index];
    if (!attachment.isUsed() || attachment.target.image.shape.samples != 1) continue;
    const exec::Subresource given = std::exchange(attachment.target, hiddenFor(index, request.samples));
    if (attachment.load == raster::LoadOp::Load && !request.resumes) load(given, attachment.target);
    if (request.suspends) continue;
    if (attachment.store == raster::StoreOp::Store) attachment.resolveTarget = given;
    attachment.store = raster::StoreOp::DontCare;
  }
  return pass_;
}

exec::Subresource ImplicitSamples::hiddenFor(uint32_t attachment, uint32_t samples) {
  const exec::Subresource& given = pass_.attachments[attachment].target;
  const abi::Extent extent = given.image.shape.extentOf(given.level);
  const abi::ImageShape shape{
      .format = abi::formatOf(given.image.shape.format).plane(given.aspect).number,
      .extent = {extent.width, extent.height},
      .layers = pass_.viewMask != 0 ? static_cast<uint32_t>(std::bit_width(pass_.viewMask)) : pass_.layers,
      .samples = samples};
  const uint64_t bytes = abi::sizeOf(shape);
  if (bytes > abi::kMaxImageBytes)
    throw ir::InputError("with its implicit samples, an attachment is larger than an image may be");
  if (memory_[attachment].size() < bytes) {
    workers_.finish();
    memory_[attachment] = exec::HostMemory(bytes);
  }
  return {{shape, memory_[attachment].data()}, given.aspect};
}

void ImplicitSamples::load(const exec::Subresource& source, const exec::Subresource& hidden) {
  const exec::Offset corner{pass_.area.x, pass_.area.y};
  exec::copyImage(workers_, {source, corner, {pass_.area.width, pass_.area.height}, hidden.image.shape.layers}, hidden,
                  corner);
}

}  // namespace lanewise::vulkan
