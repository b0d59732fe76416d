#include "tests/promises/heap.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

namespace lanewise::test {
namespace {

std::atomic<int64_t> live = 0;
thread_local int untilFailure = -1;

void* allocate(size_t bytes, std::align_val_t alignment = std::align_val_t{16}) noexcept {
  const bool fails = untilFailure == 0;
  if (untilFailure >= 0) --untilFailure;
  if (fails) return nullptr;
  void* block = nullptr;
  if (posix_memalign(&block, std::max(static_cast<size_t>(alignment), sizeof(void*)), bytes) != 0) return nullptr;
  live.fetch_add(1, std::memory_order_relaxed);
  return block;
}

void* orThrow(void* block) { return block != nullptr ? block : throw std::bad_alloc(); }

void release(void* block) noexcept {
  if (block != nullptr) live.fetch_sub(1, std::memory_order_relaxed);
  std::free(block);
}

}  // namespace

int64_t liveBlocks() { return live; }

FailingAllocation::FailingAllocation(int number) { untilFailure = number; }
FailingAllocation::~FailingAllocation() { untilFailure = -1; }
bool FailingAllocation::hasHappened() { return untilFailure < 0; }

}  // namespace lanewise::test

using lanewise::test::allocate;
using lanewise::test::orThrow;
using lanewise::test::release;

// The sanitizers replace every form, so none can be left to forward to another.
#pragma GCC visibility push(default)
void* operator new(size_t bytes) { return orThrow(allocate(bytes)); }
void* operator new(size_t bytes, std::align_val_t alignment) { return orThrow(allocate(bytes, alignment)); }
void* operator new(size_t bytes, const std::nothrow_t&) noexcept { return allocate(bytes); }
void* operator new(size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return allocate(bytes, alignment);
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, size_t) noexcept { release(block); }
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, size_t, std::align_val_t) noexcept { release(block); }
#pragma GCC visibility pop
