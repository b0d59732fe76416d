// Records and submits a workload's commands.
#pragma once

#include <chrono>

#include "command/vk/bound_pipeline.h"
#include "command/vk/outcome.h"
#include "command/vk/ray_pipeline.h"
#include "command/vk/scopes.h"
#include "command/workload/expect.h"

namespace lanewise::vk {

class Executor {
 public:
  // Makes every object that the commands need.
  Executor(Device& device, const workload::Workload& workload, std::span<const Usage> usages);

  double pipelineSeconds() const { return pipelineSeconds_; }

  // Runs the workload from its initial content. Expectations are checked if there is a list for their failures.
  // The `last` run frees all but the staging memory as soon as it can, including this process's initial content.
  Repetition run(std::vector<std::string>* failures, bool last = false);
  std::vector<workload::Bytes> outputs() const;

 private:
  using Clock = std::chrono::steady_clock;

  void makePipelines();
  void chargeTo(double& account);
  void step(size_t command);

  void perform(const workload::Dispatch& dispatch);
  void perform(const workload::Draw& draw);
  void perform(const workload::TraceRays& trace);
  void perform(const workload::Build& build);
  void perform(const workload::Clear& clear);
  void perform(const workload::Copy& copy);
  void perform(const workload::ExpectValues& expect);
  void perform(const workload::ExpectPixels& expect);
  void perform(const workload::ExpectSimilar& expect);
  void perform(const workload::Repeat&) {}

  workload::Snapshot fetch(size_t resource);
  void report(const std::optional<std::string>& failure);
  void needBuffer(size_t resource);
  void prepareImages(const BoundPipeline& bound);
  void prepareRun(const BoundPipeline& bound);
  void bind(const BoundPipeline& bound, VkPipelineBindPoint point);
  void beginPass(const BoundPipeline& bound, std::span<const VkClearValue> clearValues);
  void endPass();

  Context context_;
  Device& device_;
  const workload::Workload& workload_;
  std::vector<BoundPipeline> bound_;
  std::map<size_t, RayPipeline> rayPipelines_;  // Those that run.
  std::vector<VkPipeline> pipelineOfCommand_;
  std::vector<Scopes> scopesOfCommand_;
  std::set<size_t> pointedTo_;  // The resources whose device address another holds.
  double pipelineSeconds_ = 0;

  Repetition times_;
  double untimed_ = 0;
  double* account_ = &untimed_;  // Where the time since `since_` belongs.
  Clock::time_point since_;

  size_t command_ = 0;  // The one being performed.
  workload::Bytes pushConstants_;
  std::vector<std::string>* failures_ = nullptr;
  const BoundPipeline* openPass_ = nullptr;
  bool passHasDrawn_ = false;
  bool passHasWritten_ = false;  // A draw in the open pass may have written a descriptor.
};

}  // namespace lanewise::vk
