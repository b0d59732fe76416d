// Mapped buffers for transfers, which later submissions use again.
#pragma once

#include <memory>
#include <vector>

#include "command/calls/region.h"

namespace lanewise::layer {

struct Device;

class StagingBuffer {
 public:
  StagingBuffer(const Device& device, VkDeviceSize bytes);
  StagingBuffer(const StagingBuffer&) = delete;

  calls::StagingPlace start;
  VkDeviceSize size;

 private:
  std::shared_ptr<void> memory_, buffer_;
};

struct StagingPool {
  const Device& device;
  std::vector<std::unique_ptr<StagingBuffer>> idle;
};

// The buffers of one submission. They go back to the pool at its end.
class Staging {
 public:
  explicit Staging(StagingPool& pool) : pool_(pool) {}
  Staging(const Staging&) = delete;
  ~Staging();

  calls::StagingPlace take(VkDeviceSize bytes);

 private:
  StagingPool& pool_;
  std::vector<std::unique_ptr<StagingBuffer>> buffers_;
  VkDeviceSize used_ = 0;  // Of the last.
};

}  // namespace lanewise::layer
