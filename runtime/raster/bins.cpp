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

void Bins::publish(uint32_t bin, uint32_t run) {
  const uint32_t other = std::atomic_ref(heads_[bin]).exchange(run, std::memory_order_relaxed);
  arena_.at<BinRun>(run).otherChunk = other;
  if (other == 0) arena_.lengthenSegment(tileBytes_);
}

void Bins::dropAfter(uint64_t chunk) {
  for (uint32_t& head : heads_) {
    for (uint32_t* link = &head; *link != 0;) {
      auto& run = arena_.at<BinRun>(*link);
      if (run.chunk > chunk) {
        *link = run.otherChunk;
      } else {
        link = &run.otherChunk;
      }
    }
  }
}

void Bins::take(uint32_t bin, std::vector<const BinRun*>& runs) {
  runs.clear();
  if (heads_[bin] == 0) return;
  for (uint32_t run = std::exchange(heads_[bin], 0); run != 0; run = runs.back()->otherChunk) {
    runs.push_back(&arena_.at<BinRun>(run));
  }
  std::ranges::sort(runs, {}, &BinRun::chunk);
}

void Binner::beginChunk(uint64_t chunk) {
  chunk_ = chunk;
  for (const uint32_t bin : opened_) open_[bin] = nullptr;
  opened_.clear();
  open_.resize(bins_.grid().size());
}

BinRun* Binner::startRun(uint32_t bin) {
  const uint32_t offset = cursor_.take(sizeof(BinRun));
  auto& run = bins_.arena().at<BinRun>(offset);
  run.chunk = chunk_;
  run.next = 0;
  run.count = 0;
  if (open_[bin]) {
    open_[bin]->next = offset;
  } else {
    opened_.push_back(bin);
    bins_.publish(bin, offset);
  }
  return open_[bin] = &run;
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
