// A pass's attachments as the tiles see them: where each is in memory, and where in a tile.
#pragma once

#include "runtime/raster/box.h"

namespace lanewise::raster {

/// One level of one aspect of an image, from a layer on.
struct Surface {
  Surface() = default;
  explicit Surface(const exec::Subresource& subresource);

  /// Calls `visit(region, texels)` on the regions of a rectangle, with the address of each one's first texel.
  template <typename Visit>
  void forEachRegion(const abi::TexelRect& rect, uint32_t layer, uint32_t sample, const Visit& visit) const {
    layout.forEachRegion(rect, firstLayer + layer, sample,
                         [&](const abi::ImageRegion& region) { visit(region, memory + region.offset); });
  }

  /// Whether the region's rows start cache lines, and the surface is so large that stores which replace whole lines had
  /// better go past the caches. That saves reading the lines first.
  bool isStreamed(const abi::ImageRegion& region) const;

  std::byte* memory = nullptr;
  abi::LevelLayout layout;
  uint32_t firstLayer = 0;
};

/// Whether tiles can average the samples of this format themselves.
bool resolvesInTile(const abi::Format& format);

struct RenderTarget {
  Surface surface;
  const abi::Format* format = nullptr;
  uint32_t firstWord = 0;  ///< In the tile's pixel.
  uint32_t words = 0;
  ClearValue clearWords{};
  bool isKept = false;  ///< Whether memory must hold it when the pass ends.
  /// Set if tiles resolve it. Other resolves are done from memory, after the pass.
  std::optional<Surface> tileResolve;
};

struct Framebuffer {
  Framebuffer() = default;
  explicit Framebuffer(const Pass& pass);

  bool has(uint32_t attachment) const { return contains(attachments, attachment); }
  /// With a view mask, the layers of the other views are not part of the pass.
  bool hasLayer(uint32_t layer) const { return viewMask == 0 || (viewMask >> layer & 1) != 0; }
  /// What a normalized depth of 1 is stored as; 0 for floats.
  uint32_t depthSteps() const;
  /// The words that a tile holds for a clear value.
  ClearValue pack(uint32_t attachment, ClearValue value) const;

  std::array<RenderTarget, kAttachmentCount> targets;
  AttachmentSet attachments = 0;
  AttachmentSet cleared = 0;
  uint32_t samples = 0;                   ///< 0 without attachments.
  uint32_t words = abi::kFirstColorWord;  ///< Of a tile's pixel.
  uint32_t viewMask = 0;
  Box area{};
  TileGrid grid;
};

}  // namespace lanewise::raster
