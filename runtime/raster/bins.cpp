#include "runtime/raster/bins.h"

#include <utility>

#include "runtime/raster/edge.h"

namespace lanewise::raster {
namespace {

template <size_t kEdges>
bool mayTouchTile(const abi::Primitive& primitive, int32_t x, int32_t y) {
  return std::ranges::all_of(edgesOf<kEdges>(primitive), [&](const Edge& edge) {
    const int32_t innermostX = edge.perX > 0 ? x + abi::kTileSide : x;
    const int32_t innermostY = edge.perY > 0 ? y + abi::kTileSide : y;
    return edge.at(innermostX * abi::kSubPixels, innermostY * abi::kSubPixels) >= 0;
  });
}

}  // namespace

void Bins::reset(const TileGrid& grid, uint32_t tileBytes) {
  tileBytes_ = tileBytes;
  grid_ = grid;
  heads_.assign(grid.size(), 0);
}

void Bins::publish(uint32_t bin, uint32_t node) {
  const uint32_t other = std::atomic_ref(heads_[bin]).exchange(node, std::memory_order_relaxed);
  arena_.at<BinNode>(node).otherChunk = other;
  if (other == 0) arena_.lengthenSegment(tileBytes_);
}

std::vector<uint32_t> Bins::takeAfter(uint64_t chunk) {
  std::vector<uint32_t> taken(heads_.size());
  for (size_t bin = 0; bin < heads_.size(); ++bin) {
    for (uint32_t* link = &heads_[bin]; *link != 0;) {
      auto& node = arena_.at<BinNode>(*link);
      if (node.chunk > chunk) {
        const uint32_t offset = std::exchange(*link, node.otherChunk);
        node.otherChunk = std::exchange(taken[bin], offset);
      } else {
        link = &node.otherChunk;
      }
    }
  }
  return taken;
}

void Bins::list(uint32_t bin, std::vector<const BinNode*>& nodes) const {
  nodes.clear();
  for (uint32_t node = heads_[bin]; node != 0; node = nodes.back()->otherChunk) {
    nodes.push_back(&arena_.at<BinNode>(node));
  }
  std::ranges::sort(nodes, {}, &BinNode::chunk);
}

void Binner::beginChunk(uint64_t chunk) {
  chunk_ = chunk;
  for (const uint32_t bin : opened_) open_[bin] = nullptr;
  opened_.clear();
  open_.resize(bins_.grid().size());
}

BinNode* Binner::startNode(uint32_t bin) {
  const uint32_t offset = cursor_.take(sizeof(BinNode));
  auto& node = bins_.arena().at<BinNode>(offset);
  node.chunk = chunk_;
  node.next = 0;
  node.count = 0;
  if (open_[bin]) {
    open_[bin]->next = offset;
  } else {
    opened_.push_back(bin);
    bins_.publish(bin, offset);
  }
  return open_[bin] = &node;
}

template <typename Touches>
void Binner::addWhere(uint32_t primitive, const Box& box, uint32_t layer, const Touches& touches) {
  for (int32_t y = box.top & -abi::kTileSide; y <= box.bottom; y += abi::kTileSide) {
    for (int32_t x = box.left & -abi::kTileSide; x <= box.right; x += abi::kTileSide) {
      if (touches(x, y)) append(bins_.grid().indexOf(x, y, layer), {primitive, partInTile(box, x, y)});
    }
  }
}

void Binner::addToSeveral(uint32_t primitive, const Box& box, uint32_t layer) {
  addWhere(primitive, box, layer, [](int32_t, int32_t) { return true; });
}

void Binner::addLarge(uint32_t primitive, const Box& box, uint32_t layer) {
  if (std::min(box.right - box.left, box.bottom - box.top) < abi::kTileSide) return add(primitive, box, layer);
  const auto& record = bins_.arena().at<abi::Primitive>(primitive);
  const auto touches = (record.flags & abi::Primitive::kParallelogram) != 0 ? mayTouchTile<4> : mayTouchTile<3>;
  addWhere(primitive, box, layer, [&](int32_t x, int32_t y) { return touches(record, x, y); });
}

}  // namespace lanewise::raster
