#include "runtime/raster/geometry/geometry_stage.h"

namespace lanewise::raster {

void GeometryStage::run(const PrimitiveList& primitives, const std::byte* records) {
  static constexpr std::array kAssemblers{&GeometryStage::assemble<1>, &GeometryStage::assemble<2>,
                                          &GeometryStage::assemble<3>};
  const stages::GeometryLinkage& shader = *outlet_.state().linkage->geometry;
  const compiler::Kernel& kernel = outlet_.command().kernels.geometry->get();
  const uint32_t width = kernel.width;
  const uint32_t invocations = primitives.ids.size() * shader.invocations;
  const uint32_t batchPlaces = width * shader.mostVertices;
  const uint32_t mostPlaces =
      std::min(std::max(batchPlaces, kGatheredVertices), (invocations + width - 1) / width * batchPlaces);
  outlet_.count(kGeometryInvocations, invocations);

  for (uint32_t next = 0; next < invocations && !outlet_.isClosed();) {
    const abi::PrimitiveArguments arguments{.stage = outlet_.arguments(outlet_.beginVertices(mostPlaces + width)),
                                            .inputs = records,
                                            .corners = primitives.corners,
                                            .ids = primitives.ids.data(),
                                            .cornerCount = primitives.cornerCount,
                                            .primitiveCount = static_cast<uint32_t>(primitives.ids.size()),
                                            .emitted = &emitted_};
    for (Stream& stream : streams_) stream.count = 0;
    uint32_t places = 0;
    for (; next < invocations && places + batchPlaces <= mostPlaces; next += width) {
      outlet_.run(kernel, &arguments, next, places);
      places += (this->*kAssemblers[shader.corners - 1])(primitives, next, places, width);
    }
    outlet_.meshlet.vertexCount = places;
    for (uint32_t index = 0; index < kMaxStreams; ++index) {
      const Stream& stream = streams_[index];
      outlet_.count(kGeometryPrimitives, stream.count);
      outlet_.send(index, {std::span(stream.ids).first(stream.count), stream.corners.data(), shader.corners});
    }
    outlet_.endVertices();
  }
}

template <uint32_t kCorners>
uint32_t GeometryStage::assemble(const PrimitiveList& inputs, uint32_t firstInvocation, uint32_t firstPlace,
                                 uint32_t width) {
  const GeometryState& state = outlet_.state();
  const uint32_t invocations = state.linkage->geometry->invocations;
  const bool lastProvokes = state.raster.lastVertexProvokes;
  const bool writesId = state.shader->writes(ir::BuiltIn::PrimitiveId);
  const auto& writtenIds = outlet_.meshlet.vertices.outputs[abi::kPrimitiveId];
  const uint32_t lanes = std::min<uint32_t>(width, inputs.ids.size() * invocations - firstInvocation);
  uint32_t places = 0;
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    const uint32_t inputId = inputs.ids[(firstInvocation + lane) / invocations];
    const uint32_t taken = emitted_.counts[lane] * width;
    places = std::max(places, taken);
    for (uint32_t place = firstPlace + lane; place < firstPlace + taken; place += width) {
      const uint32_t before = emitted_.tags[place] >> abi::EmittedVertices::kStreamBits;
      Stream& stream = streams_[emitted_.tags[place] % kMaxStreams];
      const uint32_t a = stream.recent[0];
      const uint32_t b = stream.recent[1];
      stream.recent[0] = b;
      stream.recent[1] = place;

      // The primitive is always written, and counts only if the strip is long enough.
      const uint32_t count = stream.count;
      const bool isOdd = before % 2 != 0;
      const uint32_t first = kCorners == 1 ? place : kCorners == 2 ? b : lastProvokes ? place : a;
      uint32_t* corners = &stream.corners[count * kCorners];
      corners[0] = first;
      if constexpr (kCorners == 2) corners[1] = place;
      if constexpr (kCorners == 3) {
        corners[1] = lastProvokes ? (isOdd ? b : a) : (isOdd ? place : b);
        corners[2] = lastProvokes ? (isOdd ? a : b) : (isOdd ? b : place);
      }
      stream.ids[count] = writesId ? std::bit_cast<uint32_t>(writtenIds[lastProvokes ? place : first]) : inputId;
      stream.count = count + (before + 1 >= kCorners ? 1 : 0);
    }
  }
  return places;
}

}  // namespace lanewise::raster
