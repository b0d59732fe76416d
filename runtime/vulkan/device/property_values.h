// The names that the properties of capabilities/ may use, beside those of limits.h and jit/abi.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <initializer_list>
#include <string>
#include <type_traits>

#include "jit/abi/acceleration_structure.h"
#include "jit/abi/heaps.h"
#include "jit/abi/primitive_stages.h"
#include "jit/abi/ray_frame.h"
#include "jit/compiler/digest.h"
#include "runtime/exec/dispatch.h"
#include "runtime/exec/settings.h"
#include "runtime/raster/draw_state.h"
#include "runtime/vulkan/commands/bind_point.h"
#include "runtime/vulkan/device/limits.h"

namespace lanewise::vulkan {

/// Khronos has assigned Lanewise neither a vendor ID nor a driver ID, and 0 is nobody's.
inline constexpr uint32_t kVendorId = 0;
inline constexpr uint32_t kDeviceId = 0;
inline constexpr auto kUnassignedDriverId = static_cast<VkDriverId>(0);
inline constexpr std::string_view kDriverName = "Lanewise";
inline constexpr std::array<uint32_t, 3> kVersion{LANEWISE_VERSION_NUMBERS};
inline constexpr uint32_t kDriverVersion = VK_MAKE_API_VERSION(0, kVersion[0], kVersion[1], kVersion[2]);

inline constexpr VkSubgroupFeatureFlags kSubgroupOperations =
    VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT | VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
    VK_SUBGROUP_FEATURE_BALLOT_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
    VK_SUBGROUP_FEATURE_CLUSTERED_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT | VK_SUBGROUP_FEATURE_ROTATE_BIT |
    VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT;

inline constexpr VkResolveModeFlags kIntegerResolveModes =
    VK_RESOLVE_MODE_SAMPLE_ZERO_BIT | VK_RESOLVE_MODE_MIN_BIT | VK_RESOLVE_MODE_MAX_BIT;

/// They are all the same arrangement of memory, so the host can copy in any.
inline constexpr std::array kImageLayouts{VK_IMAGE_LAYOUT_GENERAL,
                                          VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                          VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
                                          VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL,
                                          VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL,
                                          VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                                          VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL,
                                          VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL,
                                          VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL,
                                          VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL,
                                          VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL,
                                          VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL,
                                          VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL,
                                          VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL,
                                          VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                                          VK_IMAGE_LAYOUT_RENDERING_LOCAL_READ,
                                          VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                          VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT};

using Uuid = std::array<uint8_t, VK_UUID_SIZE>;

std::string deviceName(const exec::Settings& settings);
std::string driverInfo();
Uuid uuidOf(std::string_view text);
/// Drivers that share memory must lay it out alike. This differs between builds that may not.
Uuid driverUuid();
Uuid pipelineCacheUuid(const exec::Settings& settings);

/// Fills an array member, and pads it with zeros.
template <typename T, size_t N, typename Values = std::initializer_list<T>>
void assign(T (&member)[N], const Values& values) {
  std::fill(std::copy_n(values.begin(), std::min(values.size(), N), member), member + N, T{});
}

}  // namespace lanewise::vulkan
