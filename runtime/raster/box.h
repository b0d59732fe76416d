// Rectangles of pixels, and the grid of tiles over a pass.
#pragma once

#include "jit/abi/graphics.h"
#include "runtime/raster/pass.h"

namespace lanewise::raster {

/// All four sides are inside the box.
template <typename Coordinate>
struct BoxOf {
  Coordinate left;
  Coordinate top;
  Coordinate right;
  Coordinate bottom;
  bool operator==(const BoxOf&) const = default;
};
using Box = BoxOf<int32_t>;
using TileBox = BoxOf<uint8_t>;  ///< From a tile's corner.

inline bool isEmpty(const Box& box) { return box.left > box.right || box.top > box.bottom; }

inline Box intersect(const Box& a, const Box& b) {
  return {std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right), std::min(a.bottom, b.bottom)};
}

inline Box boxOf(const Rect& rect) {
  const auto last = [](int64_t first, int64_t size) {
    return int32_t(std::min<int64_t>(first + size, kMaxFramebufferSide) - 1);
  };
  return {std::max(rect.x, 0), std::max(rect.y, 0), last(rect.x, rect.width), last(rect.y, rect.height)};
}

/// The part of a box that is in the tile with the given corner. The two overlap.
inline TileBox partInTile(const Box& box, int32_t x, int32_t y) {
  const auto within = [](int32_t offset) { return static_cast<uint8_t>(std::clamp(offset, 0, abi::kTileSide - 1)); };
  return {within(box.left - x), within(box.top - y), within(box.right - x), within(box.bottom - y)};
}

struct TilePlace {
  int32_t x = 0;  ///< In pixels.
  int32_t y = 0;
  uint32_t layer = 0;
};

/// Numbers the tiles that the render area touches, by layer, row and column.
struct TileGrid {
  TileGrid() = default;
  TileGrid(const Box& area, uint32_t layerCount)
      : firstColumn(area.left / abi::kTileSide),
        firstRow(area.top / abi::kTileSide),
        columns(isEmpty(area) ? 0 : area.right / abi::kTileSide - firstColumn + 1),
        rows(isEmpty(area) ? 0 : area.bottom / abi::kTileSide - firstRow + 1),
        layers(layerCount) {}

  uint32_t size() const { return columns * rows * layers; }
  uint32_t indexOf(uint32_t x, uint32_t y, uint32_t layer) const {
    return (layer * rows + y / abi::kTileSide - firstRow) * columns + x / abi::kTileSide - firstColumn;
  }
  TilePlace placeOf(uint32_t index) const {
    return {int32_t(index % columns + firstColumn) * abi::kTileSide,
            int32_t(index / columns % rows + firstRow) * abi::kTileSide, index / columns / rows};
  }

  uint32_t firstColumn = 0;
  uint32_t firstRow = 0;
  uint32_t columns = 0;
  uint32_t rows = 0;
  uint32_t layers = 0;
};

}  // namespace lanewise::raster
