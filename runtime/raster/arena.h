// The memory that holds a segment's varyings, primitives and bins. Kernels address it with 32-bit offsets.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <new>

#include "runtime/exec/host_memory.h"

namespace lanewise::raster {

/// Most of it is only address space: pages are touched as they are taken. No offset is 0.
class Arena {
 public:
  /// What an Overflow uses again and again.
  static constexpr size_t kSpareBytes = size_t{16} << 20;

  /// A chunk that has begun is finished, so each worker needs room for the largest one beyond the limit. Offsets bound
  /// the size, and the reserve of many workers must not take all of it, or every full segment would cut chunks short.
  explicit Arena(unsigned workers)
      : memory_(std::min(kChunkBytes * (workers + 1), size_t{2047} << 20)),
        reserveBytes_(std::min(workers * kChunkBytes / 2, memory_.size() / 4 * 3)),
        lastLimit_(std::clamp(2 * kCachedBytes * workers, kChunkBytes, 4 * kChunkBytes)),
        firstLimit_(kCachedBytes * workers) {}

  std::byte* base() const { return memory_.data(); }
  template <typename T>
  T& at(uint32_t offset) const {
    return *reinterpret_cast<T*>(base() + offset);
  }

  /// `bytes` is a multiple of a cache line.
  uint32_t take(size_t bytes) {
    const size_t offset = used_.fetch_add(bytes, std::memory_order_relaxed);
    if (offset + bytes > memory_.size()) throw std::bad_alloc();
    return offset;
  }
  bool isFull() const {
    return used_.load(std::memory_order_relaxed) >= std::min(limit_.load(std::memory_order_relaxed), lastLimit_);
  }
  /// A short segment stays in the caches, but its end stores and reloads every tile that it drew to. So each of those
  /// lengthens it by its own size.
  void lengthenSegment(size_t bytes) { limit_.fetch_add(bytes, std::memory_order_relaxed); }
  void reset() {
    used_ = exec::kCacheLineBytes;
    limit_ = firstLimit_;
  }
  /// Whether what is left is only enough for each worker to finish the meshlet that it has begun.
  bool isExhausted() const {
    return isFull() && used_.load(std::memory_order_relaxed) + reserveBytes_ >= memory_.size();
  }
  /// Whether it is only enough for that, for the spare, and for one more meshlet. A tight arena is full.
  bool isTight() const { return used() + reserveBytes_ + 2 * kSpareBytes >= memory_.size(); }
  size_t used() const { return used_.load(std::memory_order_relaxed); }
  /// Frees all from this offset on.
  void rewind(size_t offset) { used_ = offset; }

 private:
  static constexpr size_t kCachedBytes = size_t{4} << 20;  ///< For each worker.
  static constexpr size_t kChunkBytes = size_t{64} << 20;  ///< Room for the largest one.

  exec::HostMemory memory_;
  size_t reserveBytes_;
  size_t lastLimit_;  ///< Past this at the latest, workers start no further chunk.
  size_t firstLimit_;
  alignas(exec::kCacheLineBytes) std::atomic<size_t> used_ = exec::kCacheLineBytes;
  std::atomic<size_t> limit_ = firstLimit_;
};

/// One worker's share of the arena, for things of one kind.
class ArenaCursor {
 public:
  explicit ArenaCursor(Arena& arena) : arena_(arena) {}

  /// Where `bytes` bytes can be written. They are given out again unless `advance` keeps them.
  uint32_t reserve(uint32_t bytes) {
    if (end_ - next_ < bytes) {
      const uint32_t blockBytes = (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
      next_ = arena_.take(blockBytes);
      end_ = next_ + blockBytes;
    }
    return next_;
  }
  void advance(uint32_t bytes) { next_ += bytes; }
  uint32_t take(uint32_t bytes) {
    const uint32_t offset = reserve(bytes);
    advance(bytes);
    return offset;
  }
  /// Of the block that it gives out.
  uint32_t end() const { return end_; }
  void reset() { next_ = end_ = 0; }

 private:
  static constexpr uint32_t kBlockBytes = 256 << 10;

  Arena& arena_;
  uint32_t next_ = 0;
  uint32_t end_ = 0;
};

}  // namespace lanewise::raster
