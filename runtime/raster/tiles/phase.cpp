#include "runtime/raster/tiles/phase.h"

namespace lanewise::raster {
namespace {

/// Each band of a tile reads the whole bin, so a tile is cut only as far as it takes to give each worker this many.
constexpr uint32_t kJobsPerWorker = 4;

uint32_t bandHeightFor(uint32_t drawnTiles, unsigned workers) {
  uint32_t height = abi::kTileSide;
  while (height > abi::kBlockSide && drawnTiles * (abi::kTileSide / height) < kJobsPerWorker * (workers - 1)) {
    height /= 2;
  }
  return height;
}

std::vector<TileRows> cutIntoBands(const Segment& segment, std::span<const TileRows> tiles, uint32_t height) {
  std::vector<TileRows> bands;
  for (const TileRows& tile : tiles) {
    const TilePlace place = segment.framebuffer.grid.placeOf(tile.bin);
    const TileBox area = partInTile(segment.framebuffer.area, place.x, place.y);
    // A small picture is done before another thread could wake.
    const bool isSmall = (area.right + 1 - area.left) * (area.bottom + 1 - area.top) <= abi::kTileSide * 16;
    const uint32_t step = isSmall || segment.bins.isEmpty(tile.bin) ? abi::kTileSide : height;
    for (uint32_t top = area.top / step * step; top <= area.bottom; top += step) {
      bands.push_back({tile.bin, tile.owedClears, static_cast<uint8_t>(top), static_cast<uint8_t>(top + step - 1)});
    }
  }
  return bands;
}

}  // namespace

uint32_t TilePhase::listTiles(const Segment& segment, std::vector<TileRows>& tiles) {
  const Framebuffer& framebuffer = segment.framebuffer;
  const bool settles = segment.end != SegmentEnd::Full;
  const bool resolves = segment.end == SegmentEnd::Pass &&
                        std::ranges::any_of(framebuffer.targets, [](const auto& each) { return !!each.tileResolve; });
  const uint32_t perLayer = framebuffer.grid.columns * framebuffer.grid.rows;
  uint32_t drawn = 0;
  for (uint32_t layer = 0; layer < framebuffer.grid.layers; ++layer) {
    for (uint32_t bin = layer * perLayer; bin < (layer + 1) * perLayer && framebuffer.hasLayer(layer); ++bin) {
      AttachmentSet& owed = owedClears_[bin];
      const bool isDrawn = !segment.bins.isEmpty(bin);
      if (!isDrawn && !resolves && !(settles && owed != 0)) continue;
      tiles.push_back({bin, owed});
      owed = settles ? 0 : owed & ~segment.drawList.used;
      drawn += isDrawn ? 1 : 0;
    }
  }
  return drawn;
}

exec::Ticket TilePhase::start(const Segment& segment) {
  std::vector<TileRows> jobs;
  const uint32_t height = bandHeightFor(listTiles(segment, jobs), workers_.count());
  if (height < abi::kTileSide && !segment.drawList.traits.needsWholeTiles) jobs = cutIntoBands(segment, jobs, height);
  const exec::TaskPlan plan{static_cast<uint32_t>(jobs.size()), workers_.lastTask(), /*keepsNearby=*/true};
  return workers_.start(plan, [this, segment, jobs = std::move(jobs)](uint32_t index, exec::Worker& worker) {
    draw(segment, jobs[index], worker);
  });
}

void TilePhase::drawHere(const Segment& segment, exec::Worker& worker) {
  std::vector<TileRows> tiles;
  listTiles(segment, tiles);
  for (const TileRows& tile : tiles) draw(segment, tile, worker);
}

void TilePhase::draw(const Segment& segment, const TileRows& rows, exec::Worker& worker) {
  std::unique_ptr<TileWorker>& own = own_[worker.index()];
  if (!own) own = std::make_unique<TileWorker>(routines_);
  own->render(segment, rows, worker);
}

}  // namespace lanewise::raster
