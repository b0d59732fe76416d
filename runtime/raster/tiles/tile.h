// A worker's tile, and the moves between it and the attachments in memory. jit/abi/graphics.h has its layout.
#pragma once

#include "runtime/raster/framebuffer.h"
#include "runtime/raster/simd/routines.h"

namespace lanewise::raster {

/// Only the part that is in the render area, and between the rows `top` and `bottom`, is ever loaded or stored.
class Tile {
 public:
  explicit Tile(const Routines& routines) : routines_(routines) {}

  void moveTo(const Framebuffer& framebuffer, const TilePlace& place, uint8_t top, uint8_t bottom);
  uint32_t* words() const { return reinterpret_cast<uint32_t*>(memory_.data()); }
  const TileBox& area() const { return area_; }

  void load(const RenderTarget& target);
  void fill(const RenderTarget& target, const ClearValue& value, const TileBox& box);
  /// `isFinal` says that the pass has neither read this memory nor will.
  void store(const RenderTarget& target, bool isFinal);
  /// Stores a part of each of these attachments.
  void store(const Framebuffer& framebuffer, AttachmentSet attachments, const TileBox& box);
  /// Averages the samples into the resolve target, and loses them.
  void resolve(const RenderTarget& target);
  /// Writes the target's clear value straight to memory.
  void clearMemory(const RenderTarget& target, const Surface& surface, uint32_t samples) const;

 private:
  uint32_t* planeOf(uint32_t word, uint32_t sample) const {
    return words() + (word * samples_ + sample) * abi::kPlaneWords;
  }
  /// The area, in the coordinates of the attachments.
  abi::TexelRect rectInMemory() const;
  template <bool kStores>
  void move(const RenderTarget& target, const Surface& surface, uint32_t sample, bool mayStream = false) const;

  const Routines& routines_;
  exec::HostMemory memory_;
  TilePlace place_;
  TileBox area_{};
  uint32_t samples_ = 0;
};

}  // namespace lanewise::raster
