// The guarantees that the specification's section Resource Memory Association gives, with those of maintenance4.
#include <bit>
#include <random>

#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

bool operator==(const VkMemoryRequirements& a, const VkMemoryRequirements& b) {
  return a.size == b.size && a.alignment == b.alignment && a.memoryTypeBits == b.memoryTypeBits;
}

/// The sides of a video image are even.
uint32_t stepOf(VkFormat format) {
  return format >= VK_FORMAT_G8B8G8R8_422_UNORM && format <= VK_FORMAT_G16_B16R16_2PLANE_444_UNORM ? 2 : 1;
}

struct Requirements : Gpu {
  VkMemoryRequirements of(const VkImageCreateInfo& info) const {
    const VkDeviceImageMemoryRequirements query{VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS, nullptr, &info};
    VkMemoryRequirements2 needs{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    vkGetDeviceImageMemoryRequirements(device, &query, &needs);
    return needs.memoryRequirements;
  }
  VkMemoryRequirements ofCreated(const VkImageCreateInfo& info) const {
    VkImage image = VK_NULL_HANDLE;
    REQUIRE_VK(vkCreateImage(device, &info, nullptr, &image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, image, &needs);
    vkDestroyImage(device, image, nullptr);
    return needs;
  }

  uint32_t below(uint32_t limit) { return random() % limit; }
  /// Padding changes near the powers of two.
  uint32_t sideUpTo(uint32_t limit) {
    const uint32_t power = 1U << below(std::bit_width(limit));
    return std::clamp(below(4) != 0 ? power - std::min(power, below(5)) : below(limit), 1U, limit);
  }

  /// False if there are no such images.
  bool chooseImage(VkFormat format, VkImageCreateInfo& info, VkExtent3D& largest) {
    const bool isCompressed = format >= VK_FORMAT_BC1_RGB_UNORM_BLOCK && format <= VK_FORMAT_EAC_R11G11_SNORM_BLOCK;
    constexpr VkImageCreateFlags kBlockViews =
        VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_BLOCK_TEXEL_VIEW_COMPATIBLE_BIT;
    info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .flags = isCompressed && below(2) != 0 ? kBlockViews : 0,
            .imageType = below(2) != 0 ? VK_IMAGE_TYPE_2D : static_cast<VkImageType>(below(3)),
            .format = format,
            .tiling = static_cast<VkImageTiling>(below(2)),
            .usage = below(4) != 0 ? VK_IMAGE_USAGE_SAMPLED_BIT : VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkImageFormatProperties limits;
    if (vkGetPhysicalDeviceImageFormatProperties(physicalDevice, format, info.imageType, info.tiling, info.usage,
                                                 info.flags, &limits) != VK_SUCCESS) {
      return false;
    }
    largest = limits.maxExtent;
    const uint32_t step = stepOf(format);
    const auto side = [&](uint32_t limit) { return std::min((sideUpTo(limit) + step - 1) / step * step, limit); };
    info.extent = {side(largest.width), side(std::min(largest.height, 128U)), sideUpTo(std::min(largest.depth, 4U))};
    info.arrayLayers = 1 + below(std::min(limits.maxArrayLayers, 4U));
    const uint32_t samples = 1U << below(4);
    info.samples = static_cast<VkSampleCountFlagBits>((limits.sampleCounts & samples) != 0 ? samples : 1);
    const uint32_t levels = std::bit_width(std::max({info.extent.width, info.extent.height, info.extent.depth}));
    info.mipLevels = info.samples != VK_SAMPLE_COUNT_1_BIT ? 1 : 1 + below(std::min(levels, limits.maxMipLevels));
    return true;
  }

  std::mt19937 random{5};
};

std::vector<VkFormat> coreFormats() {
  std::vector<VkFormat> formats;
  for (const auto& [first, last] :
       {std::pair(VK_FORMAT_R4G4_UNORM_PACK8, VK_FORMAT_ASTC_12x12_SRGB_BLOCK),
        std::pair(VK_FORMAT_G8B8G8R8_422_UNORM, VK_FORMAT_G16_B16_R16_3PLANE_444_UNORM),
        std::pair(VK_FORMAT_G8_B8R8_2PLANE_444_UNORM, VK_FORMAT_G16_B16R16_2PLANE_444_UNORM),
        std::pair(VK_FORMAT_A4R4G4B4_UNORM_PACK16, VK_FORMAT_A4B4G4R4_UNORM_PACK16)}) {
    for (int number = first; number <= last; ++number) formats.push_back(static_cast<VkFormat>(number));
  }
  return formats;
}

TEST_CASE_FIXTURE(Requirements, "a larger image never needs less memory, and needs what was foretold") {
  unsigned images = 0;
  for (const VkFormat format : coreFormats()) {
    CAPTURE(format);
    for (int i = 0; i < 40; ++i) {
      VkImageCreateInfo info;
      VkExtent3D largest;
      if (!chooseImage(format, info, largest)) continue;
      ++images;
      VkMemoryRequirements needs = of(info);
      REQUIRE(std::has_single_bit(needs.alignment));
      REQUIRE(needs.memoryTypeBits != 0);
      REQUIRE((needs == ofCreated(info)));
      const uint32_t step = stepOf(format);
      for (int growth = 0; growth < 16; ++growth) {
        const auto axis =
            std::array{&VkExtent3D::height, &VkExtent3D::depth, &VkExtent3D::width}[std::min(below(8), 2U)];
        if (info.extent.*axis + step > largest.*axis) continue;
        info.extent.*axis += step;
        CAPTURE(info.extent.width);
        const VkMemoryRequirements larger = of(info);
        REQUIRE(larger.size >= needs.size);
        REQUIRE(larger.memoryTypeBits == needs.memoryTypeBits);
        needs = larger;
      }
    }
  }
  CHECK(images > 4000);
}

TEST_CASE_FIXTURE(Requirements, "a compressed image needs at most one and a half times the size of its blocks") {
  for (const auto& [format, blockBytes] :
       {std::pair(VK_FORMAT_BC1_RGB_UNORM_BLOCK, 8), std::pair(VK_FORMAT_BC6H_UFLOAT_BLOCK, 16),
        std::pair(VK_FORMAT_BC7_SRGB_BLOCK, 16), std::pair(VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK, 8)}) {
    for (int i = 0; i < 300; ++i) {
      VkImageCreateInfo info;
      VkExtent3D largest;
      REQUIRE(chooseImage(format, info, largest));
      // Block-texel views need aligned rows and padding at the end, which outweigh the blocks of a tiny image.
      if (info.flags != 0 && info.extent.width < 512) continue;
      uint64_t blocks = 0;
      for (uint32_t level = 0; level < info.mipLevels; ++level) {
        const auto side = [&](uint32_t size) { return uint64_t{std::max(size >> level, 1U)}; };
        blocks += (side(info.extent.width) + 3) / 4 * ((side(info.extent.height) + 3) / 4) * side(info.extent.depth);
      }
      REQUIRE(of(info).size * 2 <= blocks * info.arrayLayers * blockBytes * 3);
    }
  }
}

TEST_CASE_FIXTURE(Requirements, "a buffer needs no more than its aligned size, and is aligned for every descriptor") {
  VkPhysicalDeviceProperties properties;
  vkGetPhysicalDeviceProperties(physicalDevice, &properties);
  const VkPhysicalDeviceLimits& limits = properties.limits;
  for (int i = 0; i < 50; ++i) {
    VkBufferCreateInfo info{.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = sideUpTo(1 << 28)};
    info.usage = 1 + below(VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT * 2 - 1);
    VkMemoryRequirements smaller{};
    for (int growth = 0; growth < 8; ++growth, ++info.size) {
      const VkDeviceBufferMemoryRequirements query{VK_STRUCTURE_TYPE_DEVICE_BUFFER_MEMORY_REQUIREMENTS, nullptr, &info};
      VkMemoryRequirements2 foretold{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
      vkGetDeviceBufferMemoryRequirements(device, &query, &foretold);
      VkMemoryRequirements needs;
      vkGetBufferMemoryRequirements(device, make(vkCreateBuffer, vkDestroyBuffer, info), &needs);
      REQUIRE((needs == foretold.memoryRequirements));
      REQUIRE(std::has_single_bit(needs.alignment));
      REQUIRE(needs.alignment >= std::max({limits.minTexelBufferOffsetAlignment, limits.minUniformBufferOffsetAlignment,
                                           limits.minStorageBufferOffsetAlignment}));
      REQUIRE(needs.size >= std::max(info.size, smaller.size));
      REQUIRE(needs.size <= (info.size + needs.alignment - 1) / needs.alignment * needs.alignment);
      if (growth != 0)
        REQUIRE((needs.alignment == smaller.alignment && needs.memoryTypeBits == smaller.memoryTypeBits));
      smaller = needs;
    }
  }
}

}  // namespace
}  // namespace lanewise::test
