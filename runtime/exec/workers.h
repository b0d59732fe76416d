// The pool of threads that dispatches, draws and copies run on.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

#include "runtime/exec/host_memory.h"
#include "runtime/exec/shares.h"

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

/// The thread that calls `forEach` is worker 0. One thread at a time may call it, and never from inside a job.
class Workers {
 public:
  explicit Workers(unsigned count);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;

  unsigned count() const { return static_cast<unsigned>(workers_.size()); }

  /// Calls `job(index, worker)` for each index below `jobs`, under abi::FloatMode, and returns when all are done.
  /// Jobs start in ascending order and run to completion, so one may wait for an earlier one. A single job runs on the
  /// calling thread and wakes nobody. If a job throws, those not yet started are dropped and this throws the same.
  template <typename Job>
  void forEach(uint32_t jobs, const Job& job) {
    run({jobs, &job, [](const void* closure, uint32_t index, Worker& worker) {
           (*static_cast<const Job*>(closure))(index, worker);
         }});
  }

  /// Likewise, but in any order, and each worker keeps to neighbouring jobs for as long as it can. See Shares.
  template <typename Job>
  void forEachNearby(uint32_t jobs, const Job& job) {
    shares_.deal(jobs);
    forEach(std::min(jobs, count()), [&](uint32_t, Worker& worker) {
      while (const auto index = failed_ ? std::nullopt : shares_.take(worker.index())) job(*index, worker);
    });
  }

 private:
  struct Batch {
    uint32_t jobs = 0;
    const void* closure = nullptr;
    void (*call)(const void* closure, uint32_t index, Worker& worker) = nullptr;
  };

  void run(const Batch& batch);
  void claimJobs(Worker& worker);
  void help(Worker& worker);
  /// False if the door has closed.
  bool enter();
  void stop();

  /// The door's low bits count the helpers that are inside the batch. The caller closes it once every job is claimed
  /// and waits for these alone, so a helper that is slow to wake delays nobody.
  static constexpr uint32_t kDoorOpen = 1U << 31;

  alignas(kCacheLineBytes) std::atomic<uint64_t> nextJob_ = 0;
  alignas(kCacheLineBytes) std::atomic<uint32_t> door_ = 0;
  std::atomic<uint32_t> batchNumber_ = 0;  ///< Idle helpers sleep on it.
  std::atomic<bool> stopping_ = false;
  std::atomic<bool> failed_ = false;
  Batch batch_;  ///< Written only while the door is closed and nobody is inside.
  std::exception_ptr failure_;
  Shares shares_;
  std::vector<Worker> workers_;
  std::vector<std::thread> helpers_;
};

}  // namespace lanewise::exec
