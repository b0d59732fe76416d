#include "runtime/exec/texture_cache.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "jit/abi/align.h"
#include "jit/codecs/blocks.h"
#include "jit/ir/function.h"
#include "runtime/exec/machine.h"

namespace lanewise::exec {
namespace {

/// MADV_POPULATE_WRITE, which the headers of glibc 2.28 lack. A kernel before 5.14 refuses it, and no harm is done.
constexpr int kPopulateWrite = 23;
/// Smaller chunks would lose much of the capacity to the pages that they share.
constexpr uint64_t kLeastChunkPages = 2;
/// Each texel that was sampled without the cache allows this many bytes to be evicted. Decoding them again costs less
/// than that sample did, so a working set that is larger than the cache cannot make it thrash.
constexpr uint64_t kEvictedBytesPerTexel = 1;
/// Looking for unused chunks makes every chunk be compared again, so it waits until it may evict this share of them.
constexpr uint64_t kLeastEvictedShare = 64;

uint64_t startOfPage(uint64_t offset) { return offset & (0 - pageBytes()); }

}  // namespace

std::unique_ptr<CachedTexture> TextureCache::add(const abi::Image& image, Writers writers) {
  const uint64_t bytes = abi::sizeOf(image.shape) * abi::bandScale(abi::formatOf(image.shape.format));
  if (capacity_ == 0 || bytes + abi::kImageOverrun > abi::kMaxImageBytes) return nullptr;
  const size_t length = bytes + abi::kImageOverrun;
  if (mapped_ + length > mappable_) return nullptr;
  void* mapping = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapping == MAP_FAILED) return nullptr;
  madvise(mapping, length, MADV_NOHUGEPAGE);  // One would take memory for chunks that were never sampled.
  try {
    auto texture =
        std::make_unique<CachedTexture>(*this, image, writers, std::span(static_cast<std::byte*>(mapping), length));
    mapped_ += length;
    return texture;
  } catch (const std::bad_alloc&) {
    munmap(mapping, length);
    return nullptr;
  }
}

bool TextureCache::reserve(uint64_t bytes) {
  uint64_t used = used_;
  do {
    if (used + bytes > capacity_) return false;
  } while (!used_.compare_exchange_weak(used, used + bytes));
  return true;
}

void TextureCache::invalidateUntracked() {
  if (!untrackedWasSampled_.exchange(false)) return;
  const std::lock_guard lock(mutex_);
  for (CachedTexture* texture : textures_) {
    if (texture->wasSampled_ && texture->wasSampled_.exchange(false))
      texture->invalidateChunks(0, texture->chunkCount());
  }
}

bool TextureCache::mayEvict() const { return refusedTexels_ * kEvictedBytesPerTexel > capacity_ / kLeastEvictedShare; }

// A hit leaves no trace, so each period starts with every bit clear, and a chunk's first sample then notes the period.
void TextureCache::evict() {
  if (!mayEvict()) return;
  const uint64_t allowance = refusedTexels_ * kEvictedBytesPerTexel;
  struct Unused {
    uint32_t lastPeriod;
    uint32_t chunk;
    CachedTexture* texture;
  };
  std::vector<Unused> unused;
  const std::lock_guard lock(mutex_);
  for (CachedTexture* texture : textures_) {
    texture->invalidateChunks(0, texture->chunkCount());
    for (uint32_t i = 0; i < texture->chunkCount(); ++i) {
      const CachedTexture::Chunk& chunk = texture->chunks_[i];
      if (chunk.state == CachedTexture::State::Resident && chunk.lastPeriod != period_) {
        unused.push_back({chunk.lastPeriod, i, texture});
      }
    }
  }
  std::ranges::sort(unused, {}, &Unused::lastPeriod);
  uint64_t evicted = 0;
  for (const Unused& oldest : unused) {
    if (evicted >= allowance) break;
    evicted += oldest.texture->bytesOf(oldest.chunk);
    oldest.texture->evict(oldest.chunk);
  }
  refusedTexels_ = 0;
  ++period_;
}

CachedTexture::CachedTexture(TextureCache& cache, const abi::Image& image, TextureCache::Writers writers,
                             std::span<std::byte> mapping)
    : cache_(cache),
      shape_(image.shape),
      blocks_(image.memory),
      writers_(writers),
      mappingBytes_(mapping.size()),
      bandScale_(abi::bandScale(abi::formatOf(shape_.format))) {
  const uint64_t size = abi::sizeOf(shape_);
  texels = mapping.data();
  chunkShift = std::bit_width(std::max(kLeastChunkPages * pageBytes() - 1, (size - 1) / abi::kMaxChunks));
  request = requestChunks;
  chunks_ = std::vector<Chunk>(((size - 1) >> chunkShift) + 2);
  uint32_t level = 0;
  abi::LevelLayout layout = abi::layoutOf(shape_, abi::Aspect::Color, level);
  for (uint64_t i = 0; i < chunks_.size(); ++i) {
    while (layout.runFrom(i << chunkShift).offset == layout.end() && level + 1 < shape_.levels) {
      layout = abi::layoutOf(shape_, abi::Aspect::Color, ++level);
    }
    chunks_[i].start = layout.runFrom(i << chunkShift).offset;
  }
  const std::lock_guard lock(cache_.mutex_);
  cache_.textures_.insert(this);
  if (writers_ == TextureCache::Writers::Any) ++cache_.untracked_;
}

CachedTexture::~CachedTexture() {
  const std::lock_guard lock(cache_.mutex_);
  cache_.textures_.erase(this);
  if (writers_ == TextureCache::Writers::Any) --cache_.untracked_;
  for (uint32_t i = 0; i < chunkCount(); ++i) {
    if (chunks_[i].state != State::Absent) cache_.used_ -= bytesOf(i);
  }
  cache_.mapped_ -= mappingBytes_;
  munmap(texels, mappingBytes_);
}

uint64_t CachedTexture::bytesOf(uint32_t chunk) const {
  return abi::roundUp(uint64_t{chunks_[chunk + 1].start} * bandScale_, pageBytes()) -
         startOfPage(uint64_t{chunks_[chunk].start} * bandScale_);
}

uint64_t CachedTexture::requestChunks(DecodedTexels* self, const uint32_t* chunks, uint64_t rows, uint64_t lanes) {
  auto& texture = *static_cast<CachedTexture*>(self);
  uint32_t previous = abi::kMaxChunks;
  for (const uint32_t* row = chunks; row != chunks + rows * ir::kMaxWidth; row += ir::kMaxWidth) {
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1) {
      const uint32_t chunk = row[std::countr_zero(rest)];
      if (chunk == std::exchange(previous, chunk)) continue;
      const Outcome outcome = texture.load(chunk);
      if (outcome == Outcome::Refused) texture.cache_.refusedTexels_ += rows * std::popcount(lanes);
      if (outcome != Outcome::Valid) return 0;
    }
  }
  return 1;
}

CachedTexture::Outcome CachedTexture::load(uint32_t chunk) {
  if (chunk >= chunkCount()) return Outcome::Busy;
  std::atomic<uint32_t>& word = valid[chunk / 32];
  const uint32_t bit = 1U << chunk % 32;
  if ((word & bit) != 0) return Outcome::Valid;
  std::atomic<State>& state = chunks_[chunk].state;
  State before = state;
  const bool isNew = before == State::Absent;
  if (!isNew && before != State::Resident) return Outcome::Busy;
  if (isNew && !cache_.reserve(bytesOf(chunk))) return Outcome::Refused;
  if (!state.compare_exchange_strong(before, State::Loading)) {
    if (isNew) cache_.used_ -= bytesOf(chunk);
    return Outcome::Busy;
  }
  if (writers_ == TextureCache::Writers::Any) {
    wasSampled_ = true;
    cache_.untrackedWasSampled_ = true;
  }
  chunks_[chunk].lastPeriod = cache_.period_.load();
  decode(chunk, isNew);
  const std::lock_guard lock(publishing_);
  if (state.exchange(State::Resident) == State::Outdated) return Outcome::Busy;
  word |= bit;
  return Outcome::Valid;
}

// The texels come from the copy, so the two agree even if some other subresource is being written meanwhile.
void CachedTexture::decode(uint32_t chunk, bool isNew) const {
  const abi::Format& format = abi::formatOf(shape_.format);
  const uint32_t rowScale = abi::decodedRowScale(format);
  const auto decodeRun = [&](const abi::TexelRun& run) {
    const std::byte* blocks = blocks_ + run.offset;
    std::byte* band = texels + run.offset * bandScale_;
    std::byte* copy = band + run.paddedBytes * (bandScale_ - 1);
    const auto update = [&](size_t at, size_t bytes) {
      std::memcpy(copy + at, blocks + at, bytes);
      codecs::decodeRow(format, {copy + at, bytes}, band + at * rowScale, run.paddedBytes * rowScale);
    };
    if (isNew) return update(0, run.bytes);
    if (std::memcmp(copy, blocks, run.bytes) == 0) return;
    constexpr size_t kComparedBytes = 256;
    for (size_t at = 0; at < run.bytes; at += kComparedBytes) {
      const size_t bytes = std::min<size_t>(kComparedBytes, run.bytes - at);
      if (std::memcmp(copy + at, blocks + at, bytes) != 0) update(at, bytes);
    }
  };
  const uint64_t start = chunks_[chunk].start;
  const uint64_t end = chunks_[chunk + 1].start;
  // One call is much cheaper than a fault for each page.
  if (isNew) madvise(texels + startOfPage(start * bandScale_), bytesOf(chunk), kPopulateWrite);
  for (uint32_t level = 0; level < shape_.levels; ++level) {
    const abi::LevelLayout layout = abi::layoutOf(shape_, abi::Aspect::Color, level);
    const uint64_t limit = std::min(end, layout.end());
    for (auto run = layout.runFrom(start); run.offset < limit; run = layout.runFrom(run.offset + 1)) decodeRun(run);
    if (limit == end) break;
  }
}

void CachedTexture::invalidate(const std::byte* firstRun, const std::byte* lastRun) {
  const auto chunkOf = [&](const std::byte* run) { return static_cast<uint32_t>((run - blocks_) >> chunkShift); };
  invalidateChunks(chunkOf(firstRun), std::min(chunkOf(lastRun) + 1, chunkCount()));
}

void CachedTexture::invalidateChunks(uint32_t first, uint32_t end) {
  const std::lock_guard lock(publishing_);
  for (uint32_t i = first; i < end; ++i) {
    if (chunks_[i].state == State::Loading) chunks_[i].state = State::Outdated;
    if (const uint32_t bit = 1U << i % 32; (valid[i / 32] & bit) != 0) valid[i / 32] &= ~bit;
  }
}

// A page that two chunks share goes with the last of them.
void CachedTexture::evict(uint32_t chunk) {
  chunks_[chunk].state = State::Absent;
  cache_.used_ -= bytesOf(chunk);
  uint32_t first = chunk;
  uint32_t end = chunk + 1;
  while (first > 0 && chunks_[first - 1].state == State::Absent) --first;
  while (end < chunkCount() && chunks_[end].state == State::Absent) ++end;
  const auto startOf = [&](uint32_t i) { return uint64_t{chunks_[i].start} * bandScale_; };
  const uint64_t from = std::max(abi::roundUp(startOf(first), pageBytes()), startOfPage(startOf(chunk)));
  const uint64_t limit = end == chunkCount() ? mappingBytes_ : startOfPage(startOf(end));
  const uint64_t to = std::min(limit, abi::roundUp(startOf(chunk + 1), pageBytes()));
  if (from < to) madvise(texels + from, to - from, MADV_DONTNEED);
}

}  // namespace lanewise::exec
