#include "runtime/raster/geometry/state.h"

#include <cmath>

#include "jit/compiler/graphics.h"
#include "runtime/raster/geometry/assembly.h"
#include "runtime/raster/geometry/tessellator.h"

namespace lanewise::raster {
namespace {

/// The first pixel whose centre is not before a coordinate.
int32_t firstPixelFrom(float coordinate) {
  return static_cast<int32_t>(std::ceil(std::fmin(std::fmax(coordinate, 0.0F), kMaxFramebufferSide) - 0.5F));
}

Projection projectionOf(const Viewport& viewport, const Box& scissor, bool negativeOneToOne) {
  const auto [x, y, width, height, minDepth, maxDepth] = viewport;
  const Box inside{firstPixelFrom(x), firstPixelFrom(std::min(y, y + height)), firstPixelFrom(x + width) - 1,
                   firstPixelFrom(std::max(y, y + height)) - 1};
  const float depth = negativeOneToOne ? (maxDepth - minDepth) / 2 : maxDepth - minDepth;
  return {{width / 2 * abi::kSubPixels, height / 2 * abi::kSubPixels, depth},
          {(x + width / 2) * abi::kSubPixels, (y + height / 2) * abi::kSubPixels,
           negativeOneToOne ? minDepth + depth : minDepth},
          intersect(inside, scissor)};
}

abi::VertexBuffer bufferOf(const VertexBinding& binding) {
  // With a divisor of 0 every instance reads the first one's element.
  return {binding.data, binding.data ? binding.size : 0, binding.stride, binding.divisor == 0 ? ~0U : binding.divisor,
          binding.stride == 0 ? 0 : binding.size / binding.stride + 1};
}

bool makesLineStrips(const stages::Linkage& linkage, Topology topology) {
  if (linkage.mesh) return false;
  if (linkage.geometry) return linkage.geometry->corners == 2;
  return topology == Topology::LineStrip || topology == Topology::LineStripWithAdjacency;
}

int32_t insetOf(const MultisampleState& state, uint32_t samples) {
  return samples > 1 && state.hasOwnPattern ? 0 : abi::kSubPixels / 2 / static_cast<int32_t>(samples);
}

template <typename Visit>
void forEachAttributeRead(const DrawState& state, const Visit& visit) {
  for (uint32_t location = 0; location < abi::kMaxVertexAttributes; ++location) {
    const abi::VertexAttribute& attribute = state.input.attributes[location];
    if (attribute.format != 0 && state.program->linkage().vertex.usesInputAt(location)) visit(location, attribute);
  }
}

}  // namespace

GeometryState::GeometryState(const DrawState& state, const Framebuffer& framebuffer)
    : linkage(&state.program->linkage()),
      shader(&linkage->last()),
      recordBytes(linkage->recordBytes()),
      lowerLeftDomainOrigin(state.input.lowerLeftDomainOrigin),
      drawsLineStrips(makesLineStrips(*linkage, state.input.topology)),
      raster(state.raster),
      clipsDepth(state.raster.depthClip.value_or(!state.raster.depthClamp)),
      depthSteps(framebuffer.depthSteps()),
      sampleInset(insetOf(state.multisample, sampleCountOf(state, framebuffer))),
      queries(state.queries) {
  if (linkage->mesh) {
    const stages::RecordLayout& record = linkage->mesh->primitive;
    meshPlaces = {record.offsetOf(ir::kLayerSlot), record.offsetOf(ir::kViewportSlot)};
  }
  forEachAttributeRead(state, [&](uint32_t, const abi::VertexAttribute& attribute) {
    if (buffers.size() <= attribute.binding) buffers.resize(attribute.binding + 1);
    buffers[attribute.binding] = bufferOf(state.input.bindings[attribute.binding]);
  });
  const uint32_t count =
      shader->writes(ir::BuiltIn::ViewportIndex) ? std::clamp(state.viewportCount, 1U, kMaxViewports) : 1;
  for (uint32_t i = 0; i < count; ++i) {
    viewports.push_back(projectionOf(state.viewports[i], intersect(boxOf(state.scissors[i]), framebuffer.area),
                                     raster.negativeOneToOne));
  }
}

uint32_t slotShiftOf(const stages::Linkage& linkage) {
  if (linkage.tessellation) return 6;
  if (!linkage.geometry) return 0;
  // At least 1, since a primitive with adjacency has twice a triangle's corners.
  return std::clamp<uint32_t>(std::bit_width(linkage.geometry->invocations * linkage.geometry->mostVertices / 8), 1, 7);
}

stages::VertexKey vertexKeyOf(const DrawState& state) {
  stages::VertexKey key;
  forEachAttributeRead(state, [&](uint32_t location, const abi::VertexAttribute& attribute) {
    key.attributes[location] = attribute;
    const VertexBinding& binding = state.input.bindings[attribute.binding];
    if (!binding.perInstance) return;
    key.rates[attribute.binding] =
        binding.divisor == 1 ? stages::InputRate::Instance : stages::InputRate::DividedInstance;
  });
  return key;
}

bool rasterizesLines(const DrawState& state) {
  const stages::Linkage& linkage = state.program->linkage();
  const uint32_t corners = linkage.mesh           ? linkage.mesh->corners
                           : linkage.geometry     ? linkage.geometry->corners
                           : linkage.tessellation ? cornersOf(linkage.tessellation->modes)
                                                  : cornersOf(state.input.topology);
  return corners == 2 || (corners == 3 && state.raster.polygonMode == PolygonMode::Line);
}

uint32_t sampleCountOf(const DrawState& state, const Framebuffer& framebuffer) {
  return framebuffer.samples != 0 ? framebuffer.samples : std::clamp(state.multisample.samples, 1U, abi::kMaxSamples);
}

}  // namespace lanewise::raster
