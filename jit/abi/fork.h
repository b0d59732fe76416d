// The child of a fork has only the thread that called it, and every lock in the state that it then had.
#pragma once

#include <cstdint>

namespace lanewise::abi {

/// Greater by one in each child than in its parent.
uint32_t forkDepth();

/// The process in which an object with threads of its own was made.
class Process {
 public:
  Process();
  /// False in a child, where the object's threads are gone and its locks may be held for ever.
  bool isCurrent() const;

 private:
  uint32_t forks_;
};

/// While one lives, `fork` waits. It goes around the use of state that the whole process shares, such as LLVM's, so
/// that a child finds that whole and unlocked. They may nest, but a thread that holds one must not wait for another
/// thread.
class ForkGuard {
 public:
  ForkGuard();
  ~ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
};

}  // namespace lanewise::abi
