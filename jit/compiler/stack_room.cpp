#include "jit/compiler/stack_room.h"

#include <pthread.h>
#include <sys/mman.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <new>
#include <optional>
#include <tuple>
#include <utility>

#include "target/cpu.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {
// They are null unless the process has AddressSanitizer's runtime, which has to know the stack that a throw unwinds.
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** fakeStack, const void* bottom, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* fakeStack, const void** oldBottom, size_t* oldSize);
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace lanewise::compiler {
namespace {

/// Only the pages that are touched take memory.
constexpr size_t kSpareBytes = 4 << 20;
/// On both sides. Valgrind takes a move of the stack pointer by less than this for a large frame.
constexpr size_t kGuardBytes = 2 << 20;

struct Stack {
  void* bottom = nullptr;
  size_t size = 0;
};

thread_local std::optional<Stack> currentStack;

/// It is empty if the C library cannot tell.
Stack stackOfThread() {
  Stack stack;
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return stack;
  pthread_attr_getstack(&attributes, &stack.bottom, &stack.size);
  pthread_attr_destroy(&attributes);
  return stack;
}

struct Unmap {
  void operator()(void* mapping) const { munmap(mapping, stackBytes + 2 * kGuardBytes); }
  size_t stackBytes = kSpareBytes;
};
using Mapping = std::unique_ptr<void, Unmap>;

/// A thread keeps its spare stack under this key. A thread_local object could not be used by later destructors.
pthread_key_t spareKey() {
  static const pthread_key_t key = [] {
    pthread_key_t made = 0;
    if (pthread_key_create(&made, [](void* mapping) { Unmap()(mapping); }) != 0) throw std::bad_alloc();
    return made;
  }();
  return key;
}

std::byte* bottomOf(const Mapping& mapping) { return static_cast<std::byte*>(mapping.get()) + kGuardBytes; }

Mapping mapStack(size_t bytes) {
  void* mapped = mmap(nullptr, bytes + 2 * kGuardBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  Mapping mapping(mapped, {bytes});
  if (mprotect(bottomOf(mapping), bytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  return mapping;
}

Mapping takeSpare() {
  void* kept = pthread_getspecific(spareKey());
  if (kept == nullptr) return mapStack(kSpareBytes);
  pthread_setspecific(spareKey(), nullptr);
  return Mapping(kept);
}

void keepSpare(Mapping mapping) {
  if (pthread_getspecific(spareKey()) == nullptr && pthread_setspecific(spareKey(), mapping.get()) == 0) {
    std::ignore = mapping.release();
  }
}

struct Call {
  const std::function<void()>& work;
  std::exception_ptr failure;
  void* fakeStack = nullptr;
  const void* callerBottom = nullptr;
  size_t callerSize = 0;
};

bool hasAddressSanitizer() { return __sanitizer_start_switch_fiber != nullptr; }

[[gnu::noinline]] void runCatching(Call& call) {
  try {
    call.work();
  } catch (...) {
    call.failure = std::current_exception();
  }
}

/// It begins and ends while AddressSanitizer is between two stacks.
[[gnu::no_sanitize_address]] void run(void* argument) {
  Call& call = *static_cast<Call*>(argument);
  if (hasAddressSanitizer()) __sanitizer_finish_switch_fiber(nullptr, &call.callerBottom, &call.callerSize);
  runCatching(call);
  if (hasAddressSanitizer()) __sanitizer_start_switch_fiber(nullptr, call.callerBottom, call.callerSize);
}

void runOn(const Mapping& mapping, const std::function<void()>& work) {
  std::byte* bottom = bottomOf(mapping);
  const size_t bytes = mapping.get_deleter().stackBytes;
  const std::optional<Stack> before = std::exchange(currentStack, Stack{bottom, bytes});
  Call call{work, nullptr};
  if (hasAddressSanitizer()) __sanitizer_start_switch_fiber(&call.fakeStack, bottom, bytes);
  lanewise_call_on_stack(&call, run, bottom + bytes);
  if (hasAddressSanitizer()) __sanitizer_finish_switch_fiber(call.fakeStack, nullptr, nullptr);
  currentStack = before;
  if (call.failure) std::rethrow_exception(call.failure);
}

}  // namespace

bool hasStackRoom(size_t bytes) {
  if (!currentStack) currentStack = stackOfThread();
  // On any other stack, this is larger than the size.
  const size_t left =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<uintptr_t>(currentStack->bottom);
  return left >= bytes && left <= currentStack->size;
}

void onSpareStack(const std::function<void()>& work) {
  Mapping spare = takeSpare();
  runOn(spare, work);
  keepSpare(std::move(spare));
}

void onNewStack(size_t bytes, const std::function<void()>& work) { runOn(mapStack(bytes), work); }

}  // namespace lanewise::compiler
