#include "runtime/exec/host_memory.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <new>

#include "jit/abi/align.h"

namespace lanewise::exec {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;
constexpr size_t kSmallestMapping = size_t{256} << 10;
/// Far more than can be mapped, and small enough that padding cannot wrap it.
constexpr size_t kLargestSize = size_t{1} << 46;
constexpr std::align_val_t kHeapAlignment{HostMemory::kAlignment};

/// Blocks that all began on a huge page would fall in the same cache sets when a kernel walks them in step.
size_t nextStagger() {
  static std::atomic<size_t> blocks = 0;
  return blocks++ % 16 * (4096 + HostMemory::kAlignment);
}

}  // namespace

HostMemory::HostMemory(size_t size) : size_(size) {
  if (size > kLargestSize) throw std::bad_alloc();
  const size_t padded = size + kSlackBytes;
  if (size < kSmallestMapping) {
    data_ = {static_cast<std::byte*>(::operator new(padded, kHeapAlignment)), Release{nullptr, 0}};
    std::memset(data_.get(), 0, padded);
    return;
  }
  const bool huge = size >= kHugePageBytes;
  const size_t stagger = nextStagger();
  const size_t mappingBytes = padded + stagger + (huge ? kHugePageBytes : 0);
  void* mapping = mmap(nullptr, mappingBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) throw std::bad_alloc();
  auto* start = static_cast<std::byte*>(mapping);
  if (huge) {
    const auto address = reinterpret_cast<uintptr_t>(mapping);
    start += abi::roundUp(address, kHugePageBytes) - address;
    madvise(start, padded + stagger, MADV_HUGEPAGE);
  }
  data_ = {start + stagger, Release{mapping, mappingBytes}};
}

void HostMemory::Release::operator()(std::byte* data) const {
  if (mapping != nullptr) {
    munmap(mapping, mappingBytes);
  } else {
    ::operator delete(data, kHeapAlignment);
  }
}

}  // namespace lanewise::exec
