// VkSurfaceKHR.
#pragma once

#include <functional>
#include <mutex>

#include "runtime/vulkan/entry/object.h"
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

  /// Made on first use. The loader creates each surface in every driver and fails if one of them does, so a program
  /// that draws with its GPU must not depend on this driver's way to the window.
  wsi::Output& output();

 private:
  std::function<std::unique_ptr<wsi::Output>()> makeOutput_;
  std::mutex mutex_;
  std::unique_ptr<wsi::Output> output_;
};

}  // namespace lanewise::vulkan
