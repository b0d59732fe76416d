#include "command/workload/rays.h"

namespace lanewise::workload {

uint64_t Structure::primitiveCount() const {
  uint64_t count = 0;
  for (const Geometry& geometry : geometries) count += geometry.primitiveCount;
  for (const Instances& run : instances) count += run.count;
  return count;
}

std::vector<size_t> Structure::inputs() const {
  std::vector<size_t> resources;
  for (const Geometry& geometry : geometries) {
    resources.push_back(geometry.resource);
    if (geometry.indices) resources.push_back(*geometry.indices);
  }
  for (const Instances& run : instances) {
    if (run.transforms) resources.push_back(*run.transforms);
  }
  return resources;
}

}  // namespace lanewise::workload
