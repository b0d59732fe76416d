#include "runtime/exec/threads.h"

#include <emmintrin.h>
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <fstream>
#include <utility>

namespace lanewise::exec {
namespace {

constexpr std::chrono::microseconds kSpinTime{100};
constexpr int kPausesPerClockRead = 32;

/// A group without a quota says "max" in v2 and -1 in v1.
std::optional<unsigned> quotaOfGroup(const std::string& folder) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(folder + "/cpu.max") >> quota >> period)) {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>((quota + period - 1) / period);
}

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

std::optional<unsigned> cpuQuota(const std::string& membershipFile, const std::string& mount) {
  std::optional<unsigned> tightest;
  std::ifstream lines(membershipFile);
  // Each line is "id:controllers:path". The v2 hierarchy lists no controller.
  for (std::string id, controllers, path;
       std::getline(lines, id, ':') && std::getline(lines, controllers, ':') && std::getline(lines, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string root = controllers.empty() ? mount : mount + "/cpu";
    for (size_t end = path.size(); end != std::string::npos; end = path.rfind('/')) {
      path.resize(end);
      if (const auto quota = quotaOfGroup(root + path)) tightest = std::min(*quota, tightest.value_or(*quota));
    }
  }
  return tightest;
}

unsigned availableCpus() {
  cpu_set_t allowed;
  const unsigned cpus = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<unsigned>(CPU_COUNT(&allowed))
                                                                            : std::thread::hardware_concurrency();
  return std::max(1U, std::min(cpus, cpuQuota("/proc/self/cgroup", "/sys/fs/cgroup").value_or(cpus)));
}

std::thread startThread(const char* name, std::function<void()> body) {
  const SignalsBlocked inherited;
  return std::thread([name, body = std::move(body)] {
    pthread_setname_np(pthread_self(), name);
    body();
  });
}

uint32_t awaitChange(const std::atomic<uint32_t>& word, uint32_t old) {
  const auto giveUp = std::chrono::steady_clock::now() + kSpinTime;
  do {
    for (int pause = 0; pause < kPausesPerClockRead; ++pause) {
      if (const uint32_t value = word; value != old) return value;
      _mm_pause();
    }
  } while (std::chrono::steady_clock::now() < giveUp);
  word.wait(old);
  return word;
}

}  // namespace lanewise::exec
