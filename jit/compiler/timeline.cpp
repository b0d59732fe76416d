// The format allows a list that never ends. So each event is one appended line, and threads and processes share the
// file without a lock.
#include "jit/compiler/timeline.h"

#include <fcntl.h>
#include <nlohmann/json.hpp>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <ctime>
#include <system_error>
#include <tuple>

namespace lanewise::compiler {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<int> timeline = -1;
thread_local uint64_t currentTask = 0;

void append(int file, std::string_view text) { std::ignore = write(file, text.data(), text.size()); }
double microseconds(Clock::duration time) { return std::chrono::duration<double, std::micro>(time).count(); }

/// Unlike the clock's, it does not depend on how many threads share a core.
std::chrono::nanoseconds threadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

void openTimeline(const std::string& path) {
  if (timeline >= 0) return;
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file < 0) throw std::system_error(errno, std::generic_category(), "cannot write the timeline " + path);
  flock(file, LOCK_EX);
  if (lseek(file, 0, SEEK_END) == 0) append(file, "[\n");
  flock(file, LOCK_UN);
  if (int none = -1; !timeline.compare_exchange_strong(none, file)) close(file);
}

void setTimelineTask(uint64_t task) { currentTask = task; }

TimedWork::TimedWork(const char* kind, std::string_view detail)
    : file_(timeline.load(std::memory_order_relaxed)), kind_(kind), detail_(detail) {
  if (file_ < 0) return;
  links_.task = currentTask;
  start_ = Clock::now();
  threadStart_ = threadTime();
}

TimedWork::TimedWork(const char* kind, TaskLinks links) : TimedWork(kind) { links_ = links; }

TimedWork::~TimedWork() {
  if (file_ < 0) return;
  const std::chrono::nanoseconds threadEnd = threadTime();
  const Clock::time_point end = Clock::now();
  try {
    const nlohmann::json event{{"ph", "X"},
                               {"name", kind_},
                               {"ts", microseconds(start_.time_since_epoch())},
                               {"dur", microseconds(end - start_)},
                               {"tts", microseconds(threadStart_)},
                               {"tdur", microseconds(threadEnd - threadStart_)},
                               {"pid", getpid()},
                               {"tid", syscall(SYS_gettid)},
                               {"args", {{"of", detail_}, {"task", links_.task}, {"after", links_.after}}}};
    append(file_, event.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + ",\n");
  } catch (...) {  // NOLINT(bugprone-empty-catch): without memory, the timeline lacks an event.
  }
}

}  // namespace lanewise::compiler
