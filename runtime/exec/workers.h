// The pool of threads that dispatches, draws and copies run on, and the graph of their tasks.
//
// Model. A task is a parallel loop of jobs. Tasks are numbered in the order in which they are started, and each names
// one earlier task: it runs once that and all before it have finished. That is all that a Vulkan barrier needs, and the
// state of the whole graph is then one number. An idle worker joins the oldest task that may run and has jobs left.
//
// Example. Two dispatches, a barrier and a copy:
//
//   task   after
//   1      0       dispatch
//   2      0       dispatch, which takes the workers that the first has no more jobs for
//   3      2       copy
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "jit/compiler/timeline.h"
#include "runtime/exec/host_memory.h"
#include "runtime/exec/shares.h"
#include "runtime/exec/threads.h"

namespace lanewise::exec {

/// What a job knows about the thread that runs it.
class alignas(kCacheLineBytes) Worker {
 public:
  explicit Worker(unsigned index) : index_(index) {}

  /// Below Workers::count(). No two jobs that run at the same time see the same one.
  unsigned index() const { return index_; }

  /// At least `bytes` bytes, aligned to a cache line. Asking for more than before discards the contents.
  std::byte* scratch(size_t bytes) {
    if (bytes > scratch_.size()) scratch_ = HostMemory(bytes);
    return scratch_.data();
  }

 private:
  unsigned index_;
  HostMemory scratch_;
};

/// Names a task. 0 stands for one that has finished.
using Ticket = uint64_t;

struct TaskPlan {
  uint32_t jobs = 0;
  Ticket after = 0;
  /// Jobs start in any order, and each worker keeps to neighbouring ones for as long as it can (see Shares). Otherwise
  /// they start in ascending order, so one may wait for an earlier one.
  bool keepsNearby = false;
  /// Even a single job is worth moving to another thread. Otherwise the caller runs it at once, if it may run.
  bool isLong = false;
};

/// One thread at a time may call it, and never from inside a job. That thread is worker 0, and runs jobs while it
/// waits.
///
/// If a job throws, all jobs that have not started are dropped. Once the others have ended, one call throws the same.
class Workers {
 public:
  explicit Workers(unsigned count);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  unsigned count() const { return static_cast<unsigned>(workers_.size()); }

  /// Has `job(index, worker)` called for each index below `plan.jobs`, under abi::FloatMode.
  template <typename Job>
  Ticket start(const TaskPlan& plan, Job job) {
    if (!runsAtOnce(plan)) return enqueue(plan, std::move(job));
    runHere(plan.jobs, std::cref(job));
    return 0;
  }
  /// The same, for a task that follows the last barrier.
  template <typename Job>
  void startAfterBarrier(uint32_t jobs, Job job) {
    start({jobs, barrier_}, std::move(job));
  }
  /// For a task that depends on no other. It returns when the task has finished.
  template <typename Job>
  void forEach(uint32_t jobs, const Job& job) {
    await(start({jobs}, std::cref(job)));
  }

  Ticket lastTask() const { return last_; }
  /// The last task before the last barrier.
  Ticket lastBarrier() const { return barrier_; }
  void barrier() { barrier_ = last_; }
  bool hasFinishedUpTo(Ticket task) const { return task <= finished_; }

  /// Waits for this task alone, and runs its jobs before any others.
  void await(Ticket task) { wait({.task = task}); }
  void finishUpTo(Ticket task) { wait({.after = task}); }
  void finish() { finishUpTo(last_); }
  /// Drops the jobs that have not started, and waits for the others.
  void abandon() noexcept;

 private:
  using Job = std::function<void(uint32_t index, Worker& worker)>;
  using Lock = std::unique_lock<SpinningMutex>;

  struct Task {
    Task(Ticket number, const TaskPlan& given, Job body, unsigned workers);
    std::optional<uint32_t> take(unsigned worker);
    bool isDone() const { return isTaken && inside == 0; }

    const Ticket ticket;
    const TaskPlan plan;
    const Job job;
    std::optional<Shares> shares;
    unsigned inside = 0;   ///< The workers that are running its jobs, or about to find that there are none.
    bool isTaken = false;  ///< Whether a worker has found that.
    alignas(kCacheLineBytes) std::atomic<uint64_t> nextJob = 0;
  };

  bool runsAtOnce(const TaskPlan& plan);
  void runHere(uint32_t jobs, const Job& job);
  Ticket enqueue(const TaskPlan& plan, Job job);
  void wait(compiler::TaskLinks awaited);
  void help(Worker& worker);
  void wake(uint64_t helpers);
  void stop();

  // These need the lock. `workOn` lets go of it meanwhile.
  Task* find(Ticket ticket) { return ticket > finished_ ? &tasks_[ticket - finished_ - 1] : nullptr; }
  bool isOpen(const Task& task) const { return task.plan.after <= finished_ && !task.isTaken; }
  Task* oldestOpen();
  void workOn(Task& task, Worker& worker, Lock& lock);
  /// Forgets the oldest tasks that are done, and gives the number of jobs that this lets run.
  uint64_t retire();

  Ticket last_ = 0;
  Ticket barrier_ = 0;
  std::vector<Worker> workers_;
  std::vector<std::thread> helpers_;
  alignas(kCacheLineBytes) std::atomic<uint32_t> offers_ = 0;  ///< Counts calls of `wake`. Idle helpers sleep on it.
  alignas(kCacheLineBytes) std::atomic<uint32_t> ended_ = 0;   ///< Counts tasks that are done. The caller sleeps on it.
  std::atomic<Ticket> finished_ = 0;                           ///< With all before it.
  std::atomic<bool> failed_ = false;
  alignas(kCacheLineBytes) SpinningMutex mutex_;
  std::deque<Task> tasks_;  ///< Those after `finished_`.
  std::exception_ptr failure_;
  bool stopping_ = false;
};

}  // namespace lanewise::exec
