// Runs tasks one after another, apart from the thread that submits them, and lets threads wait on what they signal.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <functional>
#include <list>
#include <mutex>
#include <thread>

#include "runtime/exec/shared_memory.h"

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
  /// Cannot fail. Before any of the tasks can start, `commit` is called with the ticket of the first; it must not
  /// throw.
  void submit(std::list<Task> tasks, const std::function<void(Ticket)>& commit);

  /// Waits for a task and those before it. A caller that would only sleep runs them itself if the queue's thread has
  /// not begun, which saves two wake-ups on every short submission.
  Wait finish(Ticket ticket);
  Wait finishAll();
  /// Waits until every task has finished, or one is in a wait that only something outside the queue can end.
  Wait finishUnlessBlocked();

  /// Changes what a `waitUntil` may be watching.
  void signal(const std::function<void()>& change);
  /// `ready` runs under the lock that `signal` takes, on any thread. Tasks may wait too.
  Wait waitUntil(const std::function<bool()>& ready, uint64_t nanoseconds = kForever);
  /// Looks without waiting. But a thread that spins on the subject while there are tasks to run sleeps briefly, or
  /// until anything is signalled.
  Wait poll(const void* subject, const std::function<bool()>& ready);
  Wait waitUntilReadable(int file);

 private:
  class Blocked;

  void serve();
  /// Lets go of the lock while the task runs.
  void runNext(std::unique_lock<std::mutex>& lock);
  bool canStart() const { return runner_ == std::thread::id() && !lost_ && !tasks_.empty(); }
  void lose();

  std::function<void()> onFailure_;
  std::mutex mutex_;
  std::condition_variable startable_;  ///< Wakes the queue's thread.
  std::condition_variable changed_;    ///< Wakes those in `finish` and `waitUntil`.
  File lostEvent_;                     ///< Wakes those in `waitUntilReadable`.
  std::list<Task> tasks_;
  Ticket submitted_ = 0;
  Ticket finished_ = 0;
  std::thread::id runner_;                          ///< The thread that is running a task, if any.
  const std::function<bool()>* awaited_ = nullptr;  ///< What that task is waiting for, if anything.
  bool lost_ = false;
  std::thread thread_;
};

}  // namespace lanewise::exec
