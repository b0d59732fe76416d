#include "runtime/raster/geometry/tessellation_stage.h"

#include <cstring>

namespace lanewise::raster {
namespace {

/// With this many points a patch, the lanes that pad its last batch cost less than loading its inputs lane by lane.
constexpr uint32_t kManyPoints = 48;

static_assert((abi::kMaxTessellationLevel + 1) * (abi::kMaxTessellationLevel + 1) <= abi::kMaxMeshletVertices);

}  // namespace

void TessellationStage::run(const PrimitiveList& patches, const std::byte* records) {
  const stages::TessellationLinkage& linkage = *outlet_.state().linkage->tessellation;
  const size_t patchBytes = linkage.patch.recordBytes();
  const uint32_t count = patches.ids.size();
  std::byte* outputs = patches_.room((count + ir::kMaxWidth) * patchBytes);
  std::memset(outputs, 0, count * patchBytes);
  abi::PrimitiveArguments arguments{.stage = outlet_.arguments(outputs),
                                    .inputs = records,
                                    .corners = patches.corners,
                                    .ids = patches.ids.data(),
                                    .cornerCount = patches.cornerCount,
                                    .primitiveCount = count,
                                    .points = &points_};
  outlet_.run(outlet_.command().kernels.control->get(), &arguments);
  outlet_.count(kControlPatches, count);

  arguments.inputs = outputs;
  tessellator_.setModes(linkage.modes, outlet_.state().lowerLeftDomainOrigin);
  starts_ = {0};
  corners_.clear();
  ids_.clear();
  for (uint32_t patch = 0; patch < count && !outlet_.isClosed(); ++patch) {
    abi::TessellationLevels levels;
    std::memcpy(&levels, outputs + patch * patchBytes, sizeof(levels));
    const DomainMesh& mesh = tessellator_.divide(levels);
    if (mesh.u.empty()) continue;
    if (starts_.back() + mesh.u.size() > kGatheredVertices) flush(arguments);
    gather(mesh, patch, patches.ids[patch]);
  }
  flush(arguments);
}

void TessellationStage::gather(const DomainMesh& mesh, uint32_t patch, uint32_t id) {
  const uint32_t first = starts_.back();
  starts_.push_back(first + mesh.u.size());
  std::ranges::copy(mesh.u, &points_.u[first]);
  std::ranges::copy(mesh.v, &points_.v[first]);
  std::fill_n(&points_.patches[first], mesh.u.size(), patch);
  const size_t listed = corners_.size();
  corners_.resize(listed + mesh.corners.size());
  std::ranges::transform(mesh.corners, &corners_[listed], [first](uint32_t point) { return first + point; });
  ids_.resize(corners_.size() / cornersOf(outlet_.state().linkage->tessellation->modes), id);
}

void TessellationStage::flush(abi::PrimitiveArguments arguments) {
  const uint32_t count = starts_.back();
  if (count == 0) return;
  const stages::Linkage& linkage = *outlet_.state().linkage;
  const uint32_t padded = count + ir::kMaxWidth;
  std::byte* records = linkage.geometry ? evaluated_.room(size_t{padded} * linkage.geometry->inputs.recordBytes())
                                        : outlet_.beginVertices(padded);
  arguments.stage.varyings = records;
  evaluate(arguments, count);
  outlet_.count(kEvaluationInvocations, count);

  const PrimitiveList primitives{ids_, corners_.data(), cornersOf(linkage.tessellation->modes)};
  if (linkage.geometry) {
    geometry_.run(primitives, records);
  } else {
    outlet_.meshlet.vertexCount = count;
    outlet_.send(0, primitives);
    outlet_.endVertices();
  }
  starts_ = {0};
  corners_.clear();
  ids_.clear();
}

void TessellationStage::evaluate(const abi::PrimitiveArguments& arguments, uint32_t count) {
  std::fill_n(&points_.u[count], ir::kMaxWidth, points_.u[count - 1]);
  std::fill_n(&points_.v[count], ir::kMaxWidth, points_.v[count - 1]);
  std::fill_n(&points_.patches[count], ir::kMaxWidth, points_.patches[count - 1]);

  const compiler::GeometryKernels& kernels = outlet_.command().kernels;
  const size_t patches = starts_.size() - 1;
  // Which points share a subgroup must not depend on which kernel happens to be ready.
  const bool gains =
      count >= patches * kManyPoints && !outlet_.state().linkage->tessellation->evaluation.usesOtherLanes;
  const compiler::Kernel* ofPatch = gains ? kernels.evaluationOfPatch->getIfHot(count) : nullptr;
  if (!ofPatch) return outlet_.run(kernels.evaluation->get(), &arguments, 0, count);
  // Each call's padding lands on the points of the next, which writes over it.
  for (size_t i = 0; i < patches; ++i) outlet_.run(*ofPatch, &arguments, starts_[i], starts_[i + 1]);
}

}  // namespace lanewise::raster
