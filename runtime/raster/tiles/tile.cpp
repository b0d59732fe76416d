#include "runtime/raster/tiles/tile.h"

#include <cstring>
#include <utility>

#include "target/cpu.h"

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

/// The whole rows of quads that the box touches.
std::span<uint32_t> rowsOf(uint32_t* plane, const TileBox& box) {
  return {plane + box.top / 2 * 2 * kTileSide, plane + (box.bottom / 2 + 1) * 2 * kTileSide};
}

}  // namespace

void Tile::moveTo(const Framebuffer& framebuffer, const TilePlace& place, uint8_t top, uint8_t bottom) {
  place_ = place;
  area_ = partInTile(framebuffer.area, place.x, place.y);
  area_.top = std::max(area_.top, top);
  area_.bottom = std::min(area_.bottom, bottom);
  samples_ = framebuffer.samples;
  const size_t bytes = size_t{framebuffer.words} * abi::kMaxSamples * abi::kPlaneBytes;
  if (memory_.size() < bytes) memory_ = exec::HostMemory(bytes);
}

abi::TexelRect Tile::rectInMemory() const {
  const auto span = [](uint32_t first, uint32_t last) { return last < first ? 0 : last + 1 - first; };
  return {static_cast<uint32_t>(place_.x + area_.left), static_cast<uint32_t>(place_.y + area_.top),
          span(area_.left, area_.right), span(area_.top, area_.bottom)};
}

template <bool kStores>
void Tile::move(const RenderTarget& target, const Surface& surface, uint32_t sample, bool mayStream) const {
  uint32_t* plane = planeOf(target.firstWord, sample);
  const uint32_t wordStride = samples_ * abi::kPlaneWords;
  const uint32_t bytes = target.format->bytes;
  surface.forEachRegion(rectInMemory(), place_.layer, sample, [&](const abi::ImageRegion& region, std::byte* texels) {
    const uint32_t left = region.x - place_.x;
    const uint32_t top = region.y - place_.y;
    // Whole rows of quads move as vectors, and what is left a texel at a time.
    uint32_t row = 0;
    if (region.columns == kTileSide && top % 2 == 0) {
      const bool streams = mayStream && bytes == 4 && surface.isStreamed(region);
      const auto& moves = kStores ? routines_.storeQuadRows : routines_.loadQuadRows;
      const MoveQuadRows moveRows = streams ? routines_.streamQuadRows : moves.at(std::countr_zero(bytes));
      moveRows(plane + top * kTileSide, wordStride, texels, region.rowStride, region.rows / 2);
      if (streams) target::finishStreaming();
      row = region.rows / 2 * 2;
    }
    withTexelBytes(bytes, [&](auto size) {
      for (; row < region.rows; ++row) {
        moveRow<kStores, size()>(plane + abi::wordInPlane(0, top + row), wordStride, texels + row * region.rowStride,
                                 left, left + region.columns - 1);
      }
    });
  });
}

void Tile::load(const RenderTarget& target) {
  for (uint32_t sample = 0; sample < samples_; ++sample) {
    move<false>(target, target.surface, sample);
    if (target.firstWord != abi::kDepthWord || target.format->channels[0].bits != 24) continue;
    // A copy from a buffer may have left anything in the unused byte.
    for (uint32_t& depth : rowsOf(planeOf(abi::kDepthWord, sample), area_)) depth &= 0xFFFFFF;
  }
}

void Tile::store(const RenderTarget& target, bool isFinal) {
  for (uint32_t sample = 0; sample < samples_; ++sample) move<true>(target, target.surface, sample, isFinal);
}

void Tile::store(const Framebuffer& framebuffer, AttachmentSet attachments, const TileBox& box) {
  const TileBox whole = std::exchange(area_, {std::max(box.left, area_.left), std::max(box.top, area_.top),
                                              std::min(box.right, area_.right), std::min(box.bottom, area_.bottom)});
  for (uint32_t index = 0; index < kAttachmentCount; ++index) {
    if (contains(attachments, index)) store(framebuffer.targets[index], false);
  }
  area_ = whole;
}

void Tile::fill(const RenderTarget& target, const ClearValue& value, const TileBox& box) {
  // What is outside the area is never stored, so the fast loop may fill it too, unless the area is tiny.
  const bool fillsPlanes = box == area_ && (box.right - box.left) * (box.bottom - box.top) > kTileSide * 4;
  for (uint32_t index = 0; index < target.words * samples_; ++index) {
    uint32_t* plane = planeOf(target.firstWord, index);
    const uint32_t word = value[index / samples_];
    if (fillsPlanes) {
      const std::span rows = rowsOf(plane, area_);
      routines_.count(word, 0, rows.size(), rows.data());
      continue;
    }
    for (uint32_t y = box.top; y <= box.bottom; ++y) {
      for (uint32_t x = box.left; x <= box.right; ++x) plane[abi::wordInPlane(x, y)] = word;
    }
  }
}

void Tile::resolve(const RenderTarget& target) {
  const std::span rows = rowsOf(planeOf(target.firstWord, 0), area_);
  routines_.averageBytes(rows.data(), rows.size(), samples_);
  move<true>(target, *target.tileResolve, 0, true);
}

void Tile::clearMemory(const RenderTarget& target, const Surface& surface, uint32_t samples) const {
  const uint32_t bytes = target.format->bytes;
  std::array<std::byte, kTileSide * sizeof(ClearValue)> row;
  withTexelBytes(bytes, [&](auto size) {
    for (uint32_t x = 0; x < kTileSide; ++x) std::memcpy(&row[x * size()], target.clearWords.data(), size());
  });
  bool hasStreamed = false;
  const auto clear = [&](const abi::ImageRegion region, std::byte* texels) {
    const size_t rowBytes = size_t{region.columns} * bytes;
    const bool streams = region.columns == kTileSide && surface.isStreamed(region);
    for (uint32_t y = 0; y < region.rows; ++y) {
      if (streams) {
        target::streamFill(texels + y * region.rowStride, rowBytes, row.data());
      } else {
        std::memcpy(texels + y * region.rowStride, row.data(), rowBytes);
      }
    }
    hasStreamed |= streams;
  };
  for (uint32_t sample = 0; sample < samples; ++sample)
    surface.forEachRegion(rectInMemory(), place_.layer, sample, clear);
  if (hasStreamed) target::finishStreaming();
}

}  // namespace lanewise::raster
