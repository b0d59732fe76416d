#include "runtime/exec/threads.h"

#include <pthread.h>

#include <chrono>
#include <csignal>
#include <utility>

#include "runtime/exec/machine.h"
#include "target/cpu.h"

namespace lanewise::exec {
namespace {

constexpr std::chrono::microseconds kSpinTime{100};
constexpr int kPausesPerClockRead = 32;
constexpr int kTriesOfLock = 256;

thread_local bool wasStartedHere = false;

/// Faults and the profiler's tick are left open, since they concern the thread that they arrive on.
class SignalsBlocked {
 public:
  SignalsBlocked() {
    sigset_t blocked;
    sigfillset(&blocked);
    for (const int synchronous : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS, SIGTRAP, SIGPROF}) {
      sigdelset(&blocked, synchronous);
    }
    pthread_sigmask(SIG_BLOCK, &blocked, &saved_);
  }
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;

 private:
  sigset_t saved_{};
};

}  // namespace

std::thread startThread(const char* name, std::function<void()> body) {
  const SignalsBlocked inherited;
  return std::thread([name, body = std::move(body), cpus = processCpus()] {
    sched_setaffinity(0, sizeof cpus, &cpus);
    pthread_setname_np(pthread_self(), name);
    wasStartedHere = true;
    body();
  });
}

bool isDriverThread() { return wasStartedHere; }

uint32_t awaitChange(const std::atomic<uint32_t>& word, uint32_t old) {
  const auto giveUp = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int pause = 0; pause < kPausesPerClockRead; ++pause) {
      if (const uint32_t value = word; value != old) return value;
      target::spinPause();
    }
  } while (std::chrono::steady_clock::now() < giveUp);
  word.wait(old);
  return word;
}

void SpinningMutex::lock() {
  for (int attempt = 0; attempt < kTriesOfLock; ++attempt) {
    if (mutex_.try_lock()) return;
    target::spinPause();
  }
  mutex_.lock();
}

}  // namespace lanewise::exec
