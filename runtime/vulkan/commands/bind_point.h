// The kinds of pipeline that a command buffer keeps separate bindings for.
#pragma once

#include <vulkan/vulkan_core.h>

#include <array>

namespace lanewise::vulkan {

enum class BindPoint : uint8_t { Graphics, Compute, RayTracing };

inline constexpr VkShaderStageFlags kMeshStages = VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
inline constexpr VkShaderStageFlags kGraphicsStages = VK_SHADER_STAGE_ALL_GRAPHICS | kMeshStages;
inline constexpr VkShaderStageFlags kRayStages = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_INTERSECTION_BIT_KHR |
                                                 VK_SHADER_STAGE_ANY_HIT_BIT_KHR | VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR |
                                                 VK_SHADER_STAGE_MISS_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR;

struct BindPointInfo {
  BindPoint point;
  VkPipelineBindPoint name;  ///< No index: an extension's value is above a billion.
  VkShaderStageFlags stages;
};

inline constexpr std::array kBindPoints{
    BindPointInfo{BindPoint::Graphics, VK_PIPELINE_BIND_POINT_GRAPHICS, kGraphicsStages},
    BindPointInfo{BindPoint::Compute, VK_PIPELINE_BIND_POINT_COMPUTE, VK_SHADER_STAGE_COMPUTE_BIT},
    BindPointInfo{BindPoint::RayTracing, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, kRayStages},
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
