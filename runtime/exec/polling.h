// Tells a thread that spins on a fence, a semaphore, an event or a query from one that looks now and then. The first
// takes a core from the workers that it is waiting for.
#pragma once

#include <chrono>
#include <cstdint>

namespace lanewise::exec {

class Polling {
 public:
  using Clock = std::chrono::steady_clock;

  static Polling& ofThisThread();

  /// Notes a look that found `subject` unfinished, and gives how long the thread should rest. That is zero until it has
  /// looked at one subject many times in quick succession, whatever else it has looked at between.
  std::chrono::microseconds restAfter(const void* subject, Clock::time_point now);
  void noteRested(Clock::time_point now) { lastLook_ = now; }
  /// The thread does more than poll.
  void noteWork() { looks_ = 0; }

 private:
  const void* subject_ = nullptr;
  Clock::time_point lastLook_;
  uint32_t looks_ = 0;
};

}  // namespace lanewise::exec
