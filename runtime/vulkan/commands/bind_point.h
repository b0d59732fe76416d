// The kinds of pipeline that a command buffer keeps separate bindings for.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>

namespace lanewise::vulkan {

enum class BindPoint : uint8_t { Graphics, Compute };

struct BindPointInfo {
  BindPoint point;
  VkPipelineBindPoint name;  ///< No index: an extension's value is above a billion.
  VkShaderStageFlags stages;
};

inline constexpr std::array kBindPoints{
    BindPointInfo{BindPoint::Graphics, VK_PIPELINE_BIND_POINT_GRAPHICS, VK_SHADER_STAGE_ALL_GRAPHICS},
    BindPointInfo{BindPoint::Compute, VK_PIPELINE_BIND_POINT_COMPUTE, VK_SHADER_STAGE_COMPUTE_BIT},
};

template <typename T>
class PerBindPoint {
 public:
  T& operator[](BindPoint point) { return values_[static_cast<size_t>(point)]; }
  const T& operator[](BindPoint point) const { return values_[static_cast<size_t>(point)]; }

 private:
  std::array<T, kBindPoints.size()> values_{};
};

}  // namespace lanewise::vulkan
