// The layer's own command buffers for one call of vkQueueSubmit, and what they read back.
#pragma once

#include <deque>
#include <memory>

#include "command/layer/device.h"
#include "command/layer/steps.h"

namespace lanewise::layer {

class Submission {
 public:
  Submission(Device& device, uint32_t family) : device_(device), family_(family), staging_(device.staging) {}
  Submission(const Submission&) = delete;
  ~Submission() { device_.session.release(reserved_); }

  // Gives the command buffer to submit in place of a batch's, or null if none of its steps is captured.
  VkCommandBuffer instrument(Commands commands, std::vector<FoundStep> steps);

  bool isEmpty() const { return captured_.empty(); }
  VkFence fence() const { return static_cast<VkFence>(fence_.get()); }
  std::vector<std::string> titles() const;
  // Once the fence is signalled.
  capture::Journal collect();

 private:
  struct Captured {
    FoundStep found;
    std::vector<calls::StagingPlace> before, after;  // By access. Null for what is not read back.
    std::shared_ptr<void> timestamps;                // A query pool of two.
  };

  bool admit(Commands commands, FoundStep& found);
  VkCommandBuffer beginBuffer();
  void recordBefore(VkCommandBuffer target, Captured& captured);
  void recordAfter(VkCommandBuffer target, Captured& captured);
  void replaceOutput(VkCommandBuffer target, const Access& access, const capture::Output& reference);
  double secondsOf(const Captured& captured) const;

  Device& device_;
  uint32_t family_;
  Staging staging_;
  std::shared_ptr<void> pool_, fence_;
  std::deque<Captured> captured_;
  std::optional<calls::Excerpt> excerpt_;
  uint64_t reserved_ = 0;
};

}  // namespace lanewise::layer
