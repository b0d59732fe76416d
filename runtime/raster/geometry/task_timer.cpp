#include "runtime/raster/geometry/task_timer.h"

#include <fmt/core.h>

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
  const double timeout = task_ && task_->monitor ? task_->monitor->settings.timeout : 0;
  if (timeout == 0 || std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count() < timeout)
    return;
  throw compiler::ShaderTimeout(fmt::format(
      "{} was stopped, since the meshes that it launches had not ended after {} s", task_->shader, timeout));
}

}  // namespace lanewise::raster
