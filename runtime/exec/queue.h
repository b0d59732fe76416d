// Runs tasks one after another, apart from the thread that submits them, and lets threads wait on what they signal.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace lanewise::exec {

class Queue {
 public:
  using Task = std::function<void()>;
  /// Counts tasks from 1.
  using Ticket = uint64_t;
  enum class Wait : uint8_t { Done, TimedOut, Lost };

  static constexpr uint64_t kForever = UINT64_MAX;

  /// If a task throws, `onFailure` is called from the handler. The queue is then lost: it runs nothing more.
  explicit Queue(std::function<void()> onFailure);
  /// Drops the tasks that have not started, and ends the waits of the one that has.
  ~Queue();
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  Ticket submit(Task task);

  /// Waits for a task and those before it. A caller that would only sleep runs them itself if the queue's thread has
  /// not begun, which saves two wake-ups on every short submission.
  Wait finish(Ticket ticket);
  Wait finishAll();

  /// Changes what a `waitUntil` may be watching.
  void signal(const std::function<void()>& change);
  /// `ready` runs under the lock that `signal` takes. Tasks may wait too.
  Wait waitUntil(const std::function<bool()>& ready, uint64_t nanoseconds = kForever);

 private:
  void serve();
  /// Lets go of the lock while the task runs.
  void runNext(std::unique_lock<std::mutex>& lock);
  bool canStart() const { return !running_ && !lost_ && !tasks_.empty(); }

  std::function<void()> onFailure_;
  std::mutex mutex_;
  std::condition_variable startable_;  ///< Wakes the queue's thread.
  std::condition_variable changed_;    ///< Wakes those in `finish` and `waitUntil`.
  std::deque<Task> tasks_;
  Ticket submitted_ = 0;
  Ticket finished_ = 0;
  bool running_ = false;
  bool lost_ = false;
  std::thread thread_;
};

}  // namespace lanewise::exec
