#include "runtime/raster/tiles/tile.h"

#include <emmintrin.h>

#include <cstring>

namespace lanewise::raster {
namespace {

using abi::kTileSide;

/// Calls `visit` with the size as a constant. Formats that can be attachments have no other sizes.
template <typename Visit>
void withTexelBytes(uint32_t bytes, const Visit& visit) {
  const auto match = [&]<uint32_t... kSizes>(std::integer_sequence<uint32_t, kSizes...>) {
    ((bytes == kSizes ? visit(std::integral_constant<uint32_t, kSizes>()) : void()), ...);
  };
  match(std::integer_sequence<uint32_t, 1, 2, 4, 8, 16>());
}

template <bool kStores, uint32_t kBytes>
void moveRow(uint32_t* row, uint32_t wordStride, std::byte* texel, uint32_t left, uint32_t right) {
  constexpr uint32_t kWordBytes = std::min(kBytes, 4U);
  for (uint32_t x = left; x <= right; ++x) {
    for (uint32_t word = 0; word < kBytes / kWordBytes; ++word, texel += kWordBytes) {
      uint32_t& inTile = row[word * wordStride + abi::wordInPlane(x, 0)];
      uint32_t value = kStores ? inTile : 0;
      if constexpr (kStores) {
        std::memcpy(texel, &value, kWordBytes);
      } else {
        std::memcpy(&value, texel, kWordBytes);
        inTile = value;
      }
    }
  }
}

}  // namespace

void Tile::moveTo(const Framebuffer& framebuffer, const TilePlace& place) {
  place_ = place;
  area_ = partInTile(framebuffer.area, place.x, place.y);
  samples_ = framebuffer.samples;
  const size_t bytes = size_t{framebuffer.words} * abi::kMaxSamples * abi::kPlaneBytes;
  if (memory_.size() < bytes) memory_ = exec::HostMemory(bytes);
}

template <bool kStores>
void Tile::move(const Target& target, const Surface& surface, uint32_t sample, bool mayStream) const {
  uint32_t* plane = planeOf(target.firstWord, sample);
  const auto memoryAt = [&](uint32_t y) {
    return surface.at(place_.x + area_.left, place_.y + y, place_.layer, sample);
  };
  // Whole rows of quads move as vectors, and what is left a texel at a time.
  uint32_t y = area_.top;
  if (area_.left == 0 && area_.right == kTileSide - 1 && y % 2 == 0) {
    const uint32_t quadRows = (area_.bottom + 1 - y) / 2;
    const uint32_t bytes = target.format->bytes;
    const bool streams = mayStream && bytes == 4 && surface.isStreamed();
    const auto& moves = kStores ? routines_.storeQuadRows : routines_.loadQuadRows;
    const MoveQuadRows moveRows = streams ? routines_.streamQuadRows : moves.at(std::countr_zero(bytes));
    moveRows(plane + y * kTileSide, samples_ * abi::kPlaneWords, memoryAt(y), surface.layout.rowPitch, quadRows);
    if (streams) _mm_sfence();
    y += 2 * quadRows;
  }
  withTexelBytes(target.format->bytes, [&](auto bytes) {
    for (; y <= area_.bottom; ++y) {
      moveRow<kStores, bytes()>(plane + abi::wordInPlane(0, y), samples_ * abi::kPlaneWords, memoryAt(y), area_.left,
                                area_.right);
    }
  });
}

void Tile::load(const Target& target) {
  for (uint32_t sample = 0; sample < samples_; ++sample) {
    move<false>(target, target.surface, sample);
    if (target.firstWord != abi::kDepthWord || target.format->channels[0].bits != 24) continue;
    // A copy from a buffer may have left anything in the unused byte.
    for (uint32_t& depth : std::span(planeOf(abi::kDepthWord, sample), kTileSide * kTileSide)) depth &= 0xFFFFFF;
  }
}

void Tile::store(const Target& target, bool isFinal) {
  for (uint32_t sample = 0; sample < samples_; ++sample) move<true>(target, target.surface, sample, isFinal);
}

void Tile::fill(const Target& target, const ClearValue& value, const TileBox& box) {
  // What is outside the area is never stored, so the fast loop may fill it too, unless the area is tiny.
  const bool fillsPlanes = box == area_ && (box.right - box.left) * (box.bottom - box.top) > kTileSide * 4;
  for (uint32_t index = 0; index < target.words * samples_; ++index) {
    uint32_t* plane = planeOf(target.firstWord, index);
    const uint32_t word = value[index / samples_];
    if (fillsPlanes) {
      routines_.count(word, 0, kTileSide * kTileSide, plane);
      continue;
    }
    for (uint32_t y = box.top; y <= box.bottom; ++y) {
      for (uint32_t x = box.left; x <= box.right; ++x) plane[abi::wordInPlane(x, y)] = word;
    }
  }
}

void Tile::resolve(const Target& target) {
  routines_.averageBytes(planeOf(target.firstWord, 0), samples_);
  move<true>(target, *target.tileResolve, 0, true);
}

void Tile::clearMemory(const Target& target, const Surface& surface, uint32_t samples) const {
  const uint32_t bytes = target.format->bytes;
  std::array<std::byte, kTileSide * sizeof(ClearValue)> row;
  withTexelBytes(bytes, [&](auto size) {
    for (uint32_t x = 0; x < kTileSide; ++x) std::memcpy(&row[x * size()], target.clearWords.data(), size());
  });
  const size_t rowBytes = (area_.right + 1 - area_.left) * bytes;
  const bool streams = surface.isStreamed() && rowBytes == kTileSide * bytes;
  const __m128i texels = _mm_loadu_si128(reinterpret_cast<const __m128i*>(row.data()));
  for (uint32_t sample = 0; sample < samples; ++sample) {
    for (uint32_t y = area_.top; y <= area_.bottom; ++y) {
      std::byte* first = surface.at(place_.x + area_.left, place_.y + y, place_.layer, sample);
      if (streams) {
        for (size_t i = 0; i < rowBytes; i += sizeof texels)
          _mm_stream_si128(reinterpret_cast<__m128i*>(first + i), texels);
      } else {
        std::memcpy(first, row.data(), rowBytes);
      }
    }
  }
  if (streams) _mm_sfence();
}

}  // namespace lanewise::raster
