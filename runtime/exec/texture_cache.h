// The cache of a device's decoded compressed textures, which is filled as they are sampled.
//
// A texture reserves addresses for all its decoded texels (jit/abi/decoded_texels.h), and only the chunks that have
// been sampled take memory. A chunk's bit is set only while its texels match its blocks. Whatever may have changed the
// blocks clears the bit, and the next sample compares them with the chunk's copy and decodes those that differ.
//
// No thread waits for another to decode. Where a chunk does not fit, or is being decoded by another thread, the sampler
// decodes the few blocks that it needs by itself. Chunks are evicted only while no kernel runs, so readers take no
// lock.
#pragma once

#include <memory>
#include <mutex>
#include <unordered_set>
#include <vector>

#include "jit/abi/decoded_texels.h"
#include "jit/abi/image_layout.h"

namespace lanewise::exec {

class CachedTexture;

/// It must outlive its textures. Several threads may use it at once.
class TextureCache {
 public:
  /// What can change an image's blocks: transfers to that image, which say so, or also shaders, aliases and the host.
  enum class Writers : uint8_t { Transfers, Any };

  /// Each texture also takes address space for all its texels, and together they get at most `mappableBytes` of that.
  explicit TextureCache(uint64_t capacityBytes, uint64_t mappableBytes = UINT64_MAX)
      : capacity_(capacityBytes), mappable_(mappableBytes) {}

  /// For a compressed image that is bound to memory. Null if there is no cache, or no addresses for its texels.
  std::unique_ptr<CachedTexture> add(const abi::Image& image, Writers writers);

  /// Whether the next two may have work. Kernels that are still running can only add chunks to evict, which may wait.
  bool needsUpkeep() const { return untracked_ != 0 || mayEvict(); }
  /// Call it wherever earlier writes become visible to shaders.
  void invalidateUntracked();
  /// Makes room, if chunks have been refused. No kernel may be running.
  void evict();

  uint64_t usedBytes() const { return used_; }

 private:
  friend class CachedTexture;

  bool reserve(uint64_t bytes);
  bool mayEvict() const;

  const uint64_t capacity_;
  const uint64_t mappable_;
  std::atomic<uint64_t> used_ = 0;
  std::atomic<uint64_t> mapped_ = 0;
  std::atomic<uint32_t> period_ = 0;  ///< Counts the calls of `evict` that looked for unused chunks.
  /// The texels that were sampled in this period from chunks that did not fit.
  alignas(64) std::atomic<uint64_t> refusedTexels_ = 0;
  std::mutex mutex_;
  std::unordered_set<CachedTexture*> textures_;
  std::atomic<uint32_t> untracked_ = 0;            ///< The textures of Writers::Any.
  std::atomic<bool> untrackedWasSampled_ = false;  ///< Since `invalidateUntracked` last ran.
};

class CachedTexture : public abi::DecodedTexels {
 public:
  /// It takes over `mapping`.
  CachedTexture(TextureCache& cache, const abi::Image& image, TextureCache::Writers writers,
                std::span<std::byte> mapping);
  ~CachedTexture();
  CachedTexture(const CachedTexture&) = delete;
  CachedTexture& operator=(const CachedTexture&) = delete;

  /// Call it after writing the runs of blocks that start from `firstRun` to `lastRun` in the image's memory.
  void invalidate(const std::byte* firstRun, const std::byte* lastRun);

 private:
  friend class TextureCache;

  /// A chunk is Outdated if it was invalidated while it was Loading.
  enum class State : uint8_t { Absent, Loading, Outdated, Resident };
  struct Chunk {
    uint32_t start = 0;  ///< The offset of its first run of blocks. It ends where the next chunk starts.
    std::atomic<uint32_t> lastPeriod = 0;  ///< In which it was sampled.
    std::atomic<State> state = State::Absent;
  };
  enum class Outcome : uint8_t { Valid, Busy, Refused };

  static uint64_t requestChunks(DecodedTexels* self, const uint32_t* chunks, uint64_t rows, uint64_t lanes);
  Outcome load(uint32_t chunk);
  void decode(uint32_t chunk, bool isNew) const;
  void invalidateChunks(uint32_t first, uint32_t end);
  void evict(uint32_t chunk);
  uint32_t chunkCount() const { return static_cast<uint32_t>(chunks_.size() - 1); }
  /// Of the pages that a chunk's bands touch.
  uint64_t bytesOf(uint32_t chunk) const;

  TextureCache& cache_;
  const abi::ImageShape shape_;
  const std::byte* const blocks_;
  const TextureCache::Writers writers_;
  const uint64_t mappingBytes_;
  const uint32_t bandScale_;
  std::vector<Chunk> chunks_;             ///< With one more, which starts at the end.
  std::atomic<bool> wasSampled_ = false;  ///< Since `invalidateUntracked` last ran. Only for Writers::Any.
  std::mutex publishing_;                 ///< Keeps a bit from being set just after the chunk was invalidated.
};

}  // namespace lanewise::exec
