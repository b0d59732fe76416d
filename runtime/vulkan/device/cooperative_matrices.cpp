// The types and sizes of cooperative matrices that the device lists.
#include "jit/ir/matrix.h"
#include "runtime/vulkan/device/instance.h"

namespace lanewise::vulkan {
namespace {

struct Types {
  VkComponentTypeKHR left;
  VkComponentTypeKHR right;
  VkComponentTypeKHR sum;
  bool saturates = false;
};

/// The last must neither saturate nor have factors of 32 bits: the conformance tests crash on a list that ends so.
constexpr Types kTypes[] = {
    {VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR},
    {VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT16_KHR},
    {VK_COMPONENT_TYPE_BFLOAT16_KHR, VK_COMPONENT_TYPE_BFLOAT16_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR},
    {VK_COMPONENT_TYPE_FLOAT32_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR, VK_COMPONENT_TYPE_FLOAT32_KHR},
    {VK_COMPONENT_TYPE_SINT8_KHR, VK_COMPONENT_TYPE_SINT8_KHR, VK_COMPONENT_TYPE_SINT32_KHR},
    {VK_COMPONENT_TYPE_UINT8_KHR, VK_COMPONENT_TYPE_UINT8_KHR, VK_COMPONENT_TYPE_UINT32_KHR},
    {VK_COMPONENT_TYPE_SINT8_KHR, VK_COMPONENT_TYPE_SINT8_KHR, VK_COMPONENT_TYPE_SINT32_KHR, true},
    {VK_COMPONENT_TYPE_UINT8_KHR, VK_COMPONENT_TYPE_UINT8_KHR, VK_COMPONENT_TYPE_UINT32_KHR, true},
    {VK_COMPONENT_TYPE_UINT8_KHR, VK_COMPONENT_TYPE_SINT8_KHR, VK_COMPONENT_TYPE_SINT32_KHR},
};

struct Shape {
  uint32_t side;  ///< M and N.
  uint32_t floatDepth;
  uint32_t byteDepth;
  bool hasHalfSums;
};

/// Programs take the first that suits them, so the fastest comes first. They also take sums of halves to be faster than
/// sums of floats, which here they are not.
constexpr Shape kShapes[] = {{32, 16, 32, false}, {16, 16, 16, true}, {8, 8, 8, true}};

template <typename Properties>
void describe(Properties& properties, const Types& types) {
  properties.AType = types.left;
  properties.BType = types.right;
  properties.CType = properties.ResultType = types.sum;
  properties.saturatingAccumulation = types.saturates ? VK_TRUE : VK_FALSE;
  properties.scope = VK_SCOPE_SUBGROUP_KHR;
}

}  // namespace

void api::getPhysicalDeviceCooperativeMatrixProperties(PhysicalDevice&,
                                                       Enumeration<VkCooperativeMatrixPropertiesKHR>& listed) {
  for (const Shape& shape : kShapes) {
    for (const Types& types : kTypes) {
      if (types.sum == VK_COMPONENT_TYPE_FLOAT16_KHR && !shape.hasHalfSums) continue;
      const bool hasBytes = types.sum == VK_COMPONENT_TYPE_SINT32_KHR || types.sum == VK_COMPONENT_TYPE_UINT32_KHR;
      VkCooperativeMatrixPropertiesKHR& properties = listed.next();
      describe(properties, types);
      properties.MSize = properties.NSize = shape.side;
      properties.KSize = hasBytes ? shape.byteDepth : shape.floatDepth;
    }
  }
}

void api::getPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV(
    PhysicalDevice&, Enumeration<VkCooperativeMatrixFlexibleDimensionsPropertiesNV>& listed) {
  for (const Types& types : kTypes) {
    VkCooperativeMatrixFlexibleDimensionsPropertiesNV& properties = listed.next();
    describe(properties, types);
    properties.MGranularity = properties.NGranularity = properties.KGranularity = ir::kMatrixGranularity;
    properties.workgroupInvocations = 0;
  }
}

}  // namespace lanewise::vulkan
