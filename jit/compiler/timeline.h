// The file of LANEWISE_TIMELINE: what each thread did when, in the JSON of Chrome's trace events, which Perfetto opens.
#pragma once

#include <chrono>
#include <string>
#include <string_view>

namespace lanewise::compiler {

/// From now on, the timed work of this process is added to the file. Only the first call counts. Throws
/// std::system_error.
void openTimeline(const std::string& path);

/// The tasks of exec::Workers that timed work names, so that the timeline holds their graph. 0 is none.
struct TaskLinks {
  uint64_t task = 0;
  uint64_t after = 0;  ///< This one and all before it.
};

/// The thread's timed work belongs to this task from now on.
void setTimelineTask(uint64_t task);

/// Records its own lifetime, if there is a timeline. The texts must outlive it.
class TimedWork {
 public:
  explicit TimedWork(const char* kind, std::string_view detail = {});
  TimedWork(const char* kind, TaskLinks links);
  ~TimedWork();
  TimedWork(const TimedWork&) = delete;
  TimedWork& operator=(const TimedWork&) = delete;

 private:
  const int file_;
  const char* const kind_;
  const std::string_view detail_;
  TaskLinks links_;
  std::chrono::steady_clock::time_point start_;
  std::chrono::nanoseconds threadStart_{};
};

}  // namespace lanewise::compiler
