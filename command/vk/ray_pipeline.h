// A ray-tracing pipeline on a device, with its libraries and binding tables.
#pragma once

#include "command/vk/bound_pipeline.h"

namespace lanewise::vk {

class RayPipeline {
 public:
  RayPipeline(Context& context, const BoundPipeline& bound);

  VkPipeline handle() const { return handle_; }
  // The pipeline must be bound.
  void record(const workload::TraceRays& trace) const;

 private:
  VkPipeline link(const workload::Pipeline& part);
  VkStridedDeviceAddressRegionKHR upload(const workload::BindingTable& table);

  Context& context_;
  const BoundPipeline& bound_;
  VkPipeline handle_;
  std::vector<VkStridedDeviceAddressRegionKHR> tables_;
};

// The bytes from one record of the table to the next.
uint64_t recordStride(const workload::Workload& workload, const workload::BindingTable& table,
                      const Features& features);

}  // namespace lanewise::vk
