// Tells a thread that spins on a fence, a semaphore, an event or a query from one that looks now and then. The first
// takes a core from the workers that it is waiting for.
#pragma once

#include <chrono>

namespace lanewise::exec {

class Polling {
 public:
  using Clock = std::chrono::steady_clock;

  static Polling& ofThisThread();

  /// Notes a look that found `subject` unfinished, and gives how long the thread should rest. It earns each rest by
  /// looking at one subject in quick succession for a while, whatever else it looks at between. So a loop that only
  /// passes a fence on its way loses nothing if it is short, and a bounded share of its time if it is long.
  std::chrono::microseconds restAfter(const void* subject, Clock::time_point now);
  void noteRested(Clock::time_point now) { lastLook_ = awakeSince_ = now; }
  /// The thread does more than poll.
  void noteWork() { subject_ = nullptr; }

 private:
  const void* subject_ = nullptr;
  Clock::time_point lastLook_;
  Clock::time_point awakeSince_;
  std::chrono::microseconds nextRest_{};
};

}  // namespace lanewise::exec
