#include "jit/abi/fork.h"

#include <pthread.h>

namespace lanewise::abi {
namespace {

/// It prefers the writer, or threads that compile without a pause would keep `fork` waiting for ever.
constexpr pthread_rwlock_t kUnlocked = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

pthread_rwlock_t sharedState = kUnlocked;
thread_local unsigned guards = 0;
uint32_t forks = 0;  ///< Changes only while the process has one thread.

void enterChild() {
  sharedState = kUnlocked;
  ++forks;
}

[[gnu::constructor]] void watchForks() {
  pthread_atfork([] { pthread_rwlock_wrlock(&sharedState); }, [] { pthread_rwlock_unlock(&sharedState); }, enterChild);
}

}  // namespace

uint32_t forkDepth() { return forks; }

Process::Process() : forks_(forks) {}
bool Process::isCurrent() const { return forks_ == forks; }

ForkGuard::ForkGuard() {
  if (guards++ == 0) pthread_rwlock_rdlock(&sharedState);
}

ForkGuard::~ForkGuard() {
  if (--guards == 0) pthread_rwlock_unlock(&sharedState);
}

}  // namespace lanewise::abi
