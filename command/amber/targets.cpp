// Settles a graphics pipeline's attachments once its block has ended.
#include <fmt/core.h>

#include <algorithm>

#include "command/amber/parser.h"

namespace lanewise::amber {
namespace {

using namespace workload;

constexpr const char* kFramebuffer = "framebuffer";

Attachment supply(Parser& parser, const std::string& name, std::string_view format, uint32_t samples) {
  return {parser.workload.addResource({name, *formatType(format), {.samples = samples}})};
}

// The framebuffer's size becomes the size of each attachment, whatever size that was declared with.
void fit(Parser& parser, const Targets& targets, Attachment attachment) {
  Resource& image = parser.workload.resources[attachment.resource];
  const VkExtent3D extent = image.shape.extent(attachment.level);
  const bool fits = image.shape.width > 0 && extent.width == targets.width && extent.height == targets.height &&
                    image.shape.layers >= targets.attachmentLayers();
  const bool fixed = !parser.attachments.insert(attachment.resource).second;
  if (fits) return;
  if (fixed)
    parser.in.fail(
        fmt::format("an earlier pipeline draws to {} with another FRAMEBUFFER_SIZE or fewer layers", image.name));
  image.shape.width = targets.width << attachment.level;
  image.shape.height = targets.height << attachment.level;
  if (image.shape.layers < targets.attachmentLayers()) {
    image.shape.layers = targets.attachmentLayers();
    image.shape.viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY;
  }
  allocateImage(parser.in, image);
}

bool canDrawTo(const Parser& parser, const Pipeline& pipeline, size_t index) {
  const Resource& image = parser.workload.resources[index];
  const ImageShape &shape = image.shape, &own = parser.workload.resources[pipeline.targets.colors.at(0).resource].shape;
  const auto reads = [&](const auto& entry) {
    return std::ranges::count(entry.second.descriptors, std::optional(index), &Descriptor::resource) > 0;
  };
  const bool fits =
      image.data.empty() || (shape.width == own.width && shape.height == own.height && shape.layers >= own.layers);
  const bool isColor = image.type.format != VK_FORMAT_UNDEFINED && !image.type.hasDepth && !image.type.hasStencil;
  return fits && isColor && shape.samples == own.samples && std::ranges::none_of(pipeline.bindings, reads);
}

}  // namespace

void shareFramebuffer(Parser& parser) {
  const std::optional<size_t> shared = parser.resources.find(kFramebuffer);
  if (!shared) return;
  parser.workload.resources[*shared].name = kFramebuffer;
  for (Pipeline& pipeline : parser.workload.pipelines) {
    std::map<uint32_t, Attachment>& colors = pipeline.targets.colors;
    if (colors.size() != 1 || !colors.contains(0) || !parser.suppliedColors.contains(colors[0].resource)) continue;
    if (canDrawTo(parser, pipeline, *shared)) fit(parser, pipeline.targets, colors[0] = {*shared});
  }
}

void completeTargets(Parser& parser, Pipeline& pipeline, std::span<const size_t> resolves) {
  const Tokens& in = parser.in;
  Targets& targets = pipeline.targets;
  const auto samplesOf = [&](Attachment attachment) {
    return parser.workload.resources[attachment.resource].shape.samples;
  };
  if (targets.viewMask != 0 && (targets.layers > 1 || !pipeline.feedback.empty()))
    in.fail("a VIEW_MASK goes with neither FRAMEBUFFER_LAYERS nor transform feedback");
  if (targets.colors.empty()) {
    const uint32_t samples = targets.depthStencil ? samplesOf(*targets.depthStencil) : 1;
    targets.colors[0] = supply(parser, pipeline.name + " color", "B8G8R8A8_UNORM", samples);
    parser.suppliedColors.insert(targets.colors[0].resource);
    parser.resources.offer(kFramebuffer, targets.colors[0].resource);
  }
  const uint32_t samples = samplesOf(targets.colors.begin()->second);
  const auto& tests = pipeline.state.depthStencil;
  if (!targets.depthStencil && (tests.depthTestEnable || tests.stencilTestEnable)) {
    targets.depthStencil = supply(parser, pipeline.name + " depth", "D32_SFLOAT_S8_UINT", samples);
  }
  if (resolves.size() > (samples > 1 ? targets.colors.size() : 0)) {
    in.fail("there are more resolve targets than multisampled color attachments");
  }
  const auto fitDrawn = [&](Attachment attachment) {
    if (samplesOf(attachment) != samples) in.fail("the attachments differ in SAMPLES");
    fit(parser, targets, attachment);
  };
  auto resolve = resolves.begin();
  for (const auto& [location, color] : targets.colors) {
    fitDrawn(color);
    if (resolve != resolves.end()) fit(parser, targets, targets.resolves[location] = {*resolve++});
  }
  if (targets.depthStencil) fitDrawn(*targets.depthStencil);
}

}  // namespace lanewise::amber
