// What an application's ThreadSanitizer is told. In a library that was built without it, it sees calls of the C library
// (memcpy, malloc, mutexes) but no atomic operation, so it would take all that atomics order for races. Therefore the
// driver's own work is hidden from it, and only transfers, which act on the application's memory, are shown.
#pragma once

namespace lanewise::abi {

/// While it lives, ThreadSanitizer checks the thread's accesses, or does not. It always follows synchronization.
class RaceDetection {
 public:
  explicit RaceDetection(bool isOn);
  ~RaceDetection();
  RaceDetection(const RaceDetection&) = delete;
  RaceDetection& operator=(const RaceDetection&) = delete;

 private:
  bool wasOn_;
};

/// These go before an atomic release and after an atomic acquire, and tell ThreadSanitizer of them.
void annotateRelease(void* address);
void annotateAcquire(void* address);

}  // namespace lanewise::abi
