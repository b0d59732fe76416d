#include "runtime/raster/geometry/geometry_stage.h"

namespace lanewise::raster {

void GeometryStage::run(const PrimitiveList& primitives, const std::byte* records) {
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
    for (Stream& stream : streams_) {
      stream.corners.clear();
      stream.ids.clear();
    }
    uint32_t places = 0;
    for (; next < invocations && places + batchPlaces <= mostPlaces; next += width) {
      outlet_.run(kernel, &arguments, next, places);
      uint32_t rows = 0;
      for (uint32_t lane = 0; lane < std::min(width, invocations - next); ++lane) {
        assemble(places + lane, emitted_.counts[lane], width, primitives.ids[(next + lane) / shader.invocations]);
        rows = std::max(rows, emitted_.counts[lane]);
      }
      places += rows * width;
    }
    outlet_.piece.vertexCount = places;
    for (uint32_t index = 0; index < kMaxStreams; ++index) {
      outlet_.count(kGeometryPrimitives, streams_[index].ids.size());
      outlet_.send(index, {streams_[index].ids, streams_[index].corners.data(), shader.corners});
    }
    outlet_.endVertices();
  }
}

void GeometryStage::assemble(uint32_t firstPlace, uint32_t count, uint32_t width, uint32_t id) {
  const GeometryState& state = outlet_.state();
  const uint32_t cornerCount = state.linkage->geometry->corners;
  const bool lastProvokes = state.raster.lastVertexProvokes;
  const bool writesId = state.shader->writes(ir::BuiltIn::PrimitiveId);
  for (uint32_t place = firstPlace; place < firstPlace + count * width; place += width) {
    const uint32_t before = emitted_.tags[place] >> abi::EmittedVertices::kStreamBits;
    Stream& stream = streams_[emitted_.tags[place] % kMaxStreams];
    const auto [a, b] = stream.recent;
    stream.recent = {b, place};
    if (before + 1 < cornerCount) continue;

    using Corners = std::array<uint32_t, 3>;
    const bool isOdd = before % 2 != 0;
    const Corners triangle =
        lastProvokes ? Corners{place, isOdd ? b : a, isOdd ? a : b} : Corners{a, isOdd ? place : b, isOdd ? b : place};
    const Corners corners = cornerCount == 3 ? triangle : Corners{cornerCount == 2 ? b : place, place};
    for (uint32_t i = 0; i < cornerCount; ++i) stream.corners.push_back(corners[i]);
    const uint32_t provoking = lastProvokes ? place : corners[0];
    stream.ids.push_back(
        writesId ? std::bit_cast<uint32_t>(outlet_.piece.vertices.outputs[abi::kPrimitiveId][provoking]) : id);
  }
}

}  // namespace lanewise::raster
