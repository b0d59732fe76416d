#include "runtime/raster/geometry/task_timer.h"

#include "jit/compiler/monitor.h"

namespace lanewise::raster {

void TaskTimer::restart(const Command& command) {
  running_.reset();
  command_ = &command;
  task_ = command.kernels.task ? &command.kernels.task->get() : nullptr;
  if (!task_) return;
  running_.emplace(task_->shader);
  if (task_->monitor) start_ = std::chrono::steady_clock::now();
}

void TaskTimer::check() const {
  if (task_ && task_->monitor) task_->monitor->checkTime(start_, task_->shader, "the meshes that it launches");
}

}  // namespace lanewise::raster
