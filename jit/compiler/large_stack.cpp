#include "jit/compiler/large_stack.h"

#include <pthread.h>

#include <csignal>
#include <exception>
#include <new>

#include "jit/abi/float_mode.h"

namespace lanewise::compiler {
namespace {

/// Only the pages that are touched take memory.
constexpr size_t kStackBytes = 16 << 20;
constexpr size_t kInstructionsPerStack = 16 << 10;

thread_local bool isOnLargeStack = false;

struct Job {
  const std::function<void()>& work;
  std::exception_ptr failure;
};

void* run(void* argument) {
  Job& job = *static_cast<Job*>(argument);
  isOnLargeStack = true;
  try {
    const abi::FloatMode mode;
    job.work();
  } catch (...) {
    job.failure = std::current_exception();
  }
  return nullptr;
}

}  // namespace

void onLargeStack(size_t instructions, const std::function<void()>& work) {
  if (isOnLargeStack && instructions < kInstructionsPerStack) return work();

  // Signals belong to the application's own threads.
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS, SIGTRAP, SIGPROF}) sigdelset(&blocked, own);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setsigmask_np(&attributes, &blocked);
  // Whole multiples, so that the C library can use a stack again.
  pthread_attr_setstacksize(&attributes, kStackBytes * (1 + instructions / kInstructionsPerStack));

  Job job{work, nullptr};
  pthread_t thread{};
  const int error = pthread_create(&thread, &attributes, run, &job);
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::bad_alloc();
  pthread_join(thread, nullptr);
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace lanewise::compiler
