// How to start a thread inside another program, and how to wait.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>

namespace lanewise::exec {

/// The thread blocks asynchronous signals, which belong to the application's own threads. It runs on any of the
/// process's CPUs, even if the caller is pinned to one.
std::thread startThread(const char* name, std::function<void()> body);

/// Whether `startThread` started the calling thread.
bool isDriverThread();

/// Returns the first value seen that is not `old`. Spins for about as long as waking a thread takes, then sleeps until
/// `word` is notified.
uint32_t awaitChange(const std::atomic<uint32_t>& word, uint32_t old);

/// For a lock that many threads want at the same moment, and hold for less time than it takes to wake one.
class SpinningMutex {
 public:
  void lock();
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace lanewise::exec
