// VkSurfaceKHR.
#pragma once

#include "runtime/vulkan/object.h"
#include "runtime/wsi/output.h"

struct VkWaylandSurfaceCreateInfoKHR;
struct VkXcbSurfaceCreateInfoKHR;
struct VkXlibSurfaceCreateInfoKHR;

namespace lanewise::vulkan {

struct Surface : Object {
  Surface(Instance&, const VkHeadlessSurfaceCreateInfoEXT& info);
  Surface(Instance&, const VkWaylandSurfaceCreateInfoKHR& info);
  Surface(Instance&, const VkXcbSurfaceCreateInfoKHR& info);
  Surface(Instance&, const VkXlibSurfaceCreateInfoKHR& info);

  std::unique_ptr<wsi::Output> output;
};

}  // namespace lanewise::vulkan
