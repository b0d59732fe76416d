#include "runtime/exec/watchdog.h"

#include <cstdio>
#include <map>
#include <set>

#include "jit/abi/fork.h"
#include "jit/abi/race_detection.h"
#include "jit/compiler/running_shader.h"
#include "runtime/exec/threads.h"

namespace lanewise::exec {
namespace {

/// Looks are counted, and not time, so that a process which was suspended or held by a debugger is not taken as hung.
constexpr int kLooksPerLimit = 30;

}  // namespace

void noticeLongShader(const std::string& description) {
  struct Said {
    std::mutex mutex;
    std::set<std::string> descriptions;
  };
  // It is never destroyed, so that the process may exit while a shader runs.
  static auto* said = new Said;
  const abi::ForkGuard guard;
  const std::lock_guard lock(said->mutex);
  if (!said->descriptions.insert(description).second) return;
  std::fprintf(stderr,
               "lanewise: %s has run for a minute, and may never end. To stop shaders that run for too long, set "
               "LANEWISE_TIMEOUT to a number of seconds.\n",
               description.c_str());
}

Watchdog::Watchdog(std::chrono::milliseconds limit, Notice notice)
    : thread_(startThread("lanewise-watch", [this, limit, notice = std::move(notice)] { watch(limit, notice); })) {}

Watchdog::~Watchdog() {
  std::unique_lock lock(mutex_);
  isStopped_ = true;
  lock.unlock();
  stopped_.notify_one();
  thread_.join();
}

void Watchdog::watch(std::chrono::milliseconds limit, const Notice& notice) {
  const abi::RaceDetection hidden(false);
  std::map<compiler::RunningShader::Call, int> looks;  // At each call that was under way the last time.
  std::unique_lock lock(mutex_);
  while (!stopped_.wait_for(lock, limit / kLooksPerLimit, [this] { return isStopped_; })) {
    try {
      decltype(looks) current;
      for (const compiler::RunningShader::Call& call : compiler::RunningShader::all()) {
        const int earlier = looks[call];
        current[call] = earlier + 1;
        if (earlier == kLooksPerLimit) notice(call.description);
      }
      looks = std::move(current);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next look may find the memory.
    }
  }
}

}  // namespace lanewise::exec
