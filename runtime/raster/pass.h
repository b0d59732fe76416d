// What a rendering pass draws into, in the terms of dynamic rendering. Enumerators have Vulkan's values.
#pragma once

#include <algorithm>
#include <optional>

#include "jit/abi/graphics_state.h"
#include "runtime/exec/transfer.h"

namespace lanewise::raster {

inline constexpr uint32_t kMaxFramebufferSide = 16384;
inline constexpr uint32_t kMaxLayers = 2048;

/// Has the layout of VkRect2D.
struct Rect {
  int32_t x = 0;
  int32_t y = 0;
  uint32_t width = 0;
  uint32_t height = 0;
  bool operator==(const Rect&) const = default;
};

/// The bits of a VkClearColorValue. A depth (as a float) or a stencil value is the first element.
using ClearValue = std::array<uint32_t, 4>;

/// LOAD_OP_NONE is Load, and STORE_OP_NONE is Store: what no draw writes is left as it is.
enum class LoadOp : uint8_t { Load, Clear, DontCare };
enum class StoreOp : uint8_t { Store, DontCare };

/// The shape of a subresource's image has the format of the view.
struct Attachment {
  exec::Subresource target;  ///< An attachment whose image has no memory is unused.
  LoadOp load = LoadOp::Load;
  StoreOp store = StoreOp::Store;
  ClearValue clearValue{};
  std::optional<exec::Subresource> resolveTarget;
  exec::ResolveMode resolveMode = exec::ResolveMode::Average;

  bool isUsed() const { return target.image.memory != nullptr; }
};

/// The places in Pass::attachments that follow the colours.
inline constexpr uint32_t kDepthAttachment = abi::kMaxColorAttachments;
inline constexpr uint32_t kStencilAttachment = kDepthAttachment + 1;
inline constexpr uint32_t kAttachmentCount = kStencilAttachment + 1;

/// A bit for each of Pass::attachments.
using AttachmentSet = uint16_t;
inline constexpr AttachmentSet kAllAttachments = (1 << kAttachmentCount) - 1;

inline bool contains(AttachmentSet set, uint32_t attachment) { return (set >> attachment & 1) != 0; }

/// All attachments have the same number of samples.
struct Pass {
  std::array<Attachment, kAttachmentCount> attachments;
  Rect area;
  uint32_t layers = 1;    ///< Ignored if there is a view mask.
  uint32_t viewMask = 0;  ///< View n goes to layer n.
  /// Input attachments are read from memory, through their descriptors. Set this if one of them is also among
  /// `attachments`, so that its clear reaches memory before the first draw.
  bool readsOwnAttachments = false;
};

}  // namespace lanewise::raster
