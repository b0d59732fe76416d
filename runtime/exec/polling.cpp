#include "runtime/exec/polling.h"

#include <algorithm>

namespace lanewise::exec {
namespace {

/// A thread that stays away for longer than this does something else, or rests by itself.
constexpr std::chrono::microseconds kLongestGap{100};
constexpr uint32_t kLooksBeforeRest = 8;
/// Rests double from this, so that a thread which gives up soon has lost little.
constexpr std::chrono::microseconds kFirstRest{50};
constexpr uint32_t kMostDoublings = 6;

}  // namespace

Polling& Polling::ofThisThread() {
  thread_local Polling polling;
  return polling;
}

std::chrono::microseconds Polling::restAfter(const void* subject, Clock::time_point now) {
  if (looks_ == 0 || now - lastLook_ > kLongestGap) {
    subject_ = subject;
    looks_ = 0;
  }
  if (subject != subject_) return {};
  lastLook_ = now;
  looks_ = std::min(looks_ + 1, kLooksBeforeRest + kMostDoublings);
  return kFirstRest * (looks_ < kLooksBeforeRest ? 0 : 1 << (looks_ - kLooksBeforeRest));
}

}  // namespace lanewise::exec
