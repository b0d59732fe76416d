// What an `image` instruction does, and the order of its operands.
#pragma once

#include <compare>
#include <cstdint>

#include "jit/ir/access.h"
#include "jit/ir/type.h"

namespace lanewise::ir {

enum class ImageAction : uint8_t {
  Sample,        ///< Four results, or one with a reference.
  Gather,        ///< Four results.
  Fetch,         ///< Four results, from a sampled image or a uniform texel buffer.
  Read,          ///< Four results, from a storage image, a storage texel buffer or an input attachment.
  Write,         ///< No result.
  Atomic,        ///< One result.
  QuerySize,     ///< An i32 for each dimension (two for a cube), then the layers if arrayed.
  QueryLevels,   ///< One i32.
  QuerySamples,  ///< One i32.
  QueryLod,      ///< Two f32.
  QueryFormat,   ///< One i32: the view's VkFormat, or 0 for the null descriptor.
  QueryWritten,  ///< One i32: 0 if the descriptor was never written. That is the sampler's, if there is a sampler.
};

enum class ImageDim : uint8_t { D1, D2, D3, Cube, Buffer, Subpass };

/// The roles of the operands, in the order in which they stand. ImageOp::operands says how many each has.
enum class ImageOperand : uint8_t {
  Image,       ///< i64, from a `descriptor`; it may differ between lanes.
  Sampler,     ///< i64; the same as the image for a combined image sampler.
  Coordinate,  ///< f32 to sample, gather or query the level, else i32. The layer is last. Projection is done.
  Reference,   ///< f32
  Bias,        ///< f32
  Lod,         ///< f32 to sample, else i32. Sampling with neither this nor gradients takes derivatives in the quad.
  GradientX,   ///< f32
  GradientY,   ///< f32
  MinLod,      ///< f32
  Offset,      ///< i32 for each dimension, or eight for a gather with four offsets.
  Sample,      ///< i32
  Texel,       ///< Four to write. For an atomic, the value and the one to compare with.
  Count,
};

struct ImageOp {
  ImageAction action = ImageAction::Sample;
  ImageDim dim = ImageDim::D2;
  bool arrayed = false;
  bool multisampled = false;
  bool isVolatile = false;
  bool isSigned = false;       ///< Of an integer texel.
  Type texelType = Type::F32;  ///< F32, I32 or I64.
  AtomicOp atomic = AtomicOp::Add;
  uint8_t component = 0;   ///< To gather.
  uint8_t attachment = 0;  ///< The InputAttachmentIndex of a subpass input.
  uint16_t format = 0;     ///< The VkFormat that the shader declares, or 0.
  uint8_t operands[static_cast<size_t>(ImageOperand::Count)] = {};

  uint8_t& countOf(ImageOperand role) { return operands[static_cast<size_t>(role)]; }
  unsigned countOf(ImageOperand role) const { return operands[static_cast<size_t>(role)]; }
  unsigned firstOf(ImageOperand role) const {
    unsigned first = 0;
    for (size_t i = 0; i < static_cast<size_t>(role); ++i) first += operands[i];
    return first;
  }
  bool writes() const { return action == ImageAction::Write || action == ImageAction::Atomic; }
  bool isStorageAccess() const { return action == ImageAction::Read || writes(); }
  bool operator==(const ImageOp&) const = default;
};

}  // namespace lanewise::ir
