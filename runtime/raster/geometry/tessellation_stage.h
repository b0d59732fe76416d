// Runs the control shader, the tessellator and the evaluation shader over a list of patches.
#pragma once

#include "runtime/raster/geometry/geometry_stage.h"
#include "runtime/raster/geometry/tessellator.h"

namespace lanewise::raster {

class TessellationStage {
 public:
  TessellationStage(Outlet& outlet, GeometryStage& geometry) : outlet_(outlet), geometry_(geometry) {}

  /// Neither argument is part of the outlet's meshlet.
  void run(const PrimitiveList& patches, const std::byte* records);

 private:
  void gather(const DomainMesh& mesh, uint32_t patch, uint32_t id);
  /// Shades the points that have been gathered, and sends their primitives on.
  void flush(abi::PrimitiveArguments arguments);
  void evaluate(const abi::PrimitiveArguments& arguments, uint32_t count);

  Outlet& outlet_;
  GeometryStage& geometry_;
  Tessellator tessellator_;
  StageRecords patches_;
  StageRecords evaluated_;  ///< For a geometry shader.

  abi::DomainPoints points_;
  std::vector<uint32_t> starts_;  ///< The first point of each patch that has been gathered, and then their end.
  std::vector<uint32_t> corners_;
  std::vector<uint32_t> ids_;
};

}  // namespace lanewise::raster
