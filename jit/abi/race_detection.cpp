#include "jit/abi/race_detection.h"

#include <utility>

// They are null unless the process has ThreadSanitizer's runtime.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
[[gnu::weak]] void __tsan_ignore_thread_begin();
[[gnu::weak]] void __tsan_ignore_thread_end();
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace lanewise::abi {
namespace {

/// A driver that is itself built with ThreadSanitizer is there to be checked, and needs no annotation.
bool annotates() {
#ifdef __SANITIZE_THREAD__
  return false;
#else
  return __tsan_ignore_thread_begin != nullptr;
#endif
}

thread_local bool isDetecting = true;

/// Gives the state before.
bool detect(bool isOn) {
  if (!annotates() || isOn == isDetecting) return isOn;
  (isOn ? __tsan_ignore_thread_end : __tsan_ignore_thread_begin)();
  return std::exchange(isDetecting, isOn);
}

}  // namespace

RaceDetection::RaceDetection(bool isOn) : wasOn_(detect(isOn)) {}
RaceDetection::~RaceDetection() { detect(wasOn_); }

void annotateRelease(void* address) {
  if (annotates()) __tsan_release(address);
}

void annotateAcquire(void* address) {
  if (annotates()) __tsan_acquire(address);
}

}  // namespace lanewise::abi
