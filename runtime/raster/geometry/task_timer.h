// Tasks can launch meshes for days, though every call of a kernel is short. So all the time that a worker spends on a
// draw of tasks at a stretch counts as one call of the task shader, for the timeout and for the watchdog.
#pragma once

#include <chrono>

#include "jit/compiler/running_shader.h"
#include "runtime/raster/draw_list.h"

namespace lanewise::raster {

/// Stays on one thread.
class TaskTimer {
 public:
  /// The worker goes on with this draw, which may be of any kind.
  void follow(const Command& command) {
    if (&command != command_ && (task_ || command.kernels.task)) restart(command);
  }
  /// Throws compiler::ShaderTimeout.
  void check() const;

 private:
  void restart(const Command& command);

  const Command* command_ = nullptr;
  const compiler::Kernel* task_ = nullptr;
  std::optional<compiler::RunningShader> running_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace lanewise::raster
