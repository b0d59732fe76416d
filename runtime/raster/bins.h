// Which primitives touch each tile. A chunk writes nodes of its own, and a tile sorts its nodes by chunk, so drawing
// order is kept without a lock.
#pragma once

#include <span>
#include <vector>

#include "runtime/raster/arena.h"
#include "runtime/raster/box.h"

namespace lanewise::raster {

struct BinEntry {
  uint32_t primitive;
  TileBox box;  ///< Bounds the primitive, and applies the scissor.
};

struct BinNode {
  uint64_t chunk;
  uint32_t otherChunk;  ///< The first node of the chunk that reached the bin before this one, or 0.
  uint32_t next;        ///< The node that continues this one, or 0.
  uint32_t count;
  std::array<BinEntry, 29> entries;
};

/// The most primitives that a meshlet may have, so that its entries stay bounded even if each touches every tile.
inline uint32_t mostPrimitivesOver(const TileGrid& grid) { return (1 << 21) / std::max(grid.columns * grid.rows, 1U); }

class Bins {
 public:
  explicit Bins(Arena& arena) : arena_(arena) {}

  void reset(const TileGrid& grid, uint32_t tileBytes);
  const TileGrid& grid() const { return grid_; }
  Arena& arena() const { return arena_; }

  /// Any thread may add a chunk's first node.
  void publish(uint32_t bin, uint32_t node);
  /// Takes out the nodes of all later chunks, and gives the first of each bin.
  std::vector<uint32_t> takeAfter(uint64_t chunk);
  /// Puts those in place of all that it has.
  void replace(std::vector<uint32_t> heads) { heads_ = std::move(heads); }
  bool isEmpty(uint32_t bin) const { return heads_[bin] == 0; }
  /// Gives the first node of each chunk, in drawing order.
  void list(uint32_t bin, std::vector<const BinNode*>& nodes) const;

 private:
  Arena& arena_;
  TileGrid grid_;
  uint32_t tileBytes_ = 0;
  std::vector<uint32_t> heads_;
};

/// One worker's writer of nodes.
class Binner {
 public:
  explicit Binner(Bins& bins) : bins_(bins), cursor_(bins.arena()) {}

  void beginSegment() { cursor_.reset(); }
  void beginChunk(uint64_t chunk);

  /// Adds a primitive to every tile that its box touches.
  [[gnu::always_inline]] void add(uint32_t primitive, const Box& box, uint32_t layer) {
    if (((box.left ^ box.right) | (box.top ^ box.bottom)) >= abi::kTileSide) return addToSeveral(primitive, box, layer);
    const auto within = [](int32_t coordinate) { return static_cast<uint8_t>(coordinate & (abi::kTileSide - 1)); };
    append(bins_.grid().indexOf(box.left, box.top, layer),
           {primitive, {within(box.left), within(box.top), within(box.right), within(box.bottom)}});
  }
  /// Likewise, but leaves out the tiles that are wholly outside an edge.
  void addLarge(uint32_t primitive, const Box& box, uint32_t layer);

 private:
  [[gnu::always_inline]] void append(uint32_t bin, BinEntry entry) {
    BinNode* node = open_[bin];
    if (!node || node->count == node->entries.size()) node = startNode(bin);
    node->entries[node->count++] = entry;
  }
  BinNode* startNode(uint32_t bin);
  void addToSeveral(uint32_t primitive, const Box& box, uint32_t layer);
  template <typename Touches>
  void addWhere(uint32_t primitive, const Box& box, uint32_t layer, const Touches& touches);

  Bins& bins_;
  ArenaCursor cursor_;
  uint64_t chunk_ = 0;
  std::vector<BinNode*> open_;  ///< This chunk's last node in each bin.
  std::vector<uint32_t> opened_;
};

}  // namespace lanewise::raster
