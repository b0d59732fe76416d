#include "runtime/exec/polling.h"

#include <algorithm>
#include <utility>

namespace lanewise::exec {
namespace {

/// A thread that stays away for longer than this does something else, or rests by itself.
constexpr std::chrono::microseconds kLongestGap{100};
constexpr std::chrono::microseconds kLookingBeforeFirstRest{200};
constexpr std::chrono::microseconds kLookingBetweenRests{50};
/// Rests double from the first to the longest, so that a thread which gives up soon has lost little.
constexpr std::chrono::microseconds kFirstRest{400};
constexpr std::chrono::microseconds kLongestRest{3200};

}  // namespace

Polling& Polling::ofThisThread() {
  thread_local Polling polling;
  return polling;
}

std::chrono::microseconds Polling::restAfter(const void* subject, Clock::time_point now) {
  if (!subject_ || now - lastLook_ > kLongestGap) {
    subject_ = subject;
    awakeSince_ = now;
    nextRest_ = kFirstRest;
  }
  if (subject != subject_) return {};
  lastLook_ = now;
  if (now - awakeSince_ < (nextRest_ == kFirstRest ? kLookingBeforeFirstRest : kLookingBetweenRests)) return {};
  return std::exchange(nextRest_, std::min(2 * nextRest_, kLongestRest));
}

}  // namespace lanewise::exec
