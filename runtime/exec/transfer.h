// Copies, fills, clears, blits and resolves. Each starts a task that follows the workers' last barrier.
#pragma once

#include "jit/abi/image_layout.h"
#include "jit/abi/sampler_descriptor.h"

namespace lanewise::compiler {
class ImageRoutines;
}

namespace lanewise::exec {

class Workers;

/// In texels.
struct Offset {
  int32_t x = 0;
  int32_t y = 0;
  int32_t z = 0;
};

/// One aspect of one level, from a layer on.
struct Subresource {
  abi::Image image;
  abi::Aspect aspect = abi::Aspect::Color;
  uint32_t level = 0;
  uint32_t firstLayer = 0;
};

/// A box of a subresource. Its slices are the layers times the depth, since one of the two is always 1.
struct ImageBox {
  Subresource subresource;
  Offset offset;
  abi::Extent extent;
  uint32_t layers = 1;
};

/// Texels in a buffer, as VkBufferImageCopy describes them: a length of 0 means tightly packed.
struct BufferTexels {
  std::byte* memory = nullptr;
  uint32_t rowLength = 0;
  uint32_t imageHeight = 0;
};

/// Each box is given by opposite corners, whose order can mirror it. Layers count as slices.
struct Blit {
  Subresource source;
  Subresource target;
  std::array<Offset, 2> sourceCorners;
  std::array<Offset, 2> targetCorners;
  abi::Filter filter = abi::Filter::Nearest;
};

/// The values are those of VkResolveModeFlagBits. Integer formats always take sample zero for an average.
enum class ResolveMode : uint8_t { SampleZero = 1, Average = 2, Min = 4, Max = 8 };

/// From the first of a box's texels in a buffer to the end of the last. It saturates.
uint64_t bytesIn(const BufferTexels& buffer, const ImageBox& box);

void copyBytes(Workers& workers, const std::byte* source, std::byte* target, uint64_t bytes);
/// `bytes` is a multiple of 4.
void fillWords(Workers& workers, std::byte* target, uint64_t bytes, uint32_t word);

void copyBufferToImage(Workers& workers, const BufferTexels& source, const ImageBox& target);
void copyImageToBuffer(Workers& workers, const ImageBox& source, const BufferTexels& target);
/// The formats have blocks of the same size. Each of the target's samples gets the same sample of the source, or its
/// only one.
void copyImage(Workers& workers, const ImageBox& source, const Subresource& target, Offset targetOffset);

/// Clears every sample. `value` is the bits of a VkClearColorValue; a depth or stencil value is its first element.
void clearImage(Workers& workers, const ImageBox& box, const std::array<uint32_t, 4>& value);

void blitImage(Workers& workers, compiler::ImageRoutines& routines, const Blit& blit);
/// To resolve through a view of another format, give both images that format.
void resolveImage(Workers& workers, compiler::ImageRoutines& routines, const ImageBox& source,
                  const Subresource& target, Offset targetOffset, ResolveMode mode = ResolveMode::Average);

}  // namespace lanewise::exec
