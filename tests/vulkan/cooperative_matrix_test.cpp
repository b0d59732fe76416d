#include <algorithm>
#include <numeric>

#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

/// Also checks that a list with too little room is cut short.
template <typename Properties>
std::vector<Properties> listOf(VkResult (*list)(VkPhysicalDevice, uint32_t*, Properties*), const Gpu& gpu,
                               VkStructureType type) {
  uint32_t count = 0;
  REQUIRE_VK(list(gpu.physicalDevice, &count, nullptr));
  REQUIRE(count > 1);
  std::vector<Properties> all(count, Properties{type});
  uint32_t fewer = count - 1;
  CHECK(list(gpu.physicalDevice, &fewer, all.data()) == VK_INCOMPLETE);
  CHECK(all.back().scope == 0);
  REQUIRE_VK(list(gpu.physicalDevice, &count, all.data()));
  return all;
}

TEST_CASE_FIXTURE(Gpu, "every listed size of cooperative matrix is a multiple of a listed granularity") {
  const auto sizes = listOf(EXTENSION_FUNCTION(*this, vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR), *this,
                            VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR);
  const auto steps =
      listOf(EXTENSION_FUNCTION(*this, vkGetPhysicalDeviceCooperativeMatrixFlexibleDimensionsPropertiesNV), *this,
             VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_FLEXIBLE_DIMENSIONS_PROPERTIES_NV);
  for (const VkCooperativeMatrixPropertiesKHR& size : sizes) {
    CHECK(size.scope == VK_SCOPE_SUBGROUP_KHR);
    CHECK(std::ranges::any_of(steps, [&](const VkCooperativeMatrixFlexibleDimensionsPropertiesNV& step) {
      return step.AType == size.AType && step.BType == size.BType && step.CType == size.CType &&
             step.ResultType == size.ResultType && step.saturatingAccumulation == size.saturatingAccumulation &&
             size.MSize % step.MGranularity == 0 && size.NSize % step.NGranularity == 0 &&
             size.KSize % step.KGranularity == 0;
    }));
  }
}

TEST_CASE_FIXTURE(Gpu, "a cooperative matrix is loaded and stored through a device address") {
  Words numbers(64);
  std::iota(numbers.begin(), numbers.end(), 0);
  const Buffer data = buffer(numbers);
  const Buffer address = buffer(std::vector{addressOf(data.handle)});
  const Layout one = layout({kStorage});
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    #extension GL_EXT_buffer_reference : require
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    layout(local_size_x = 32) in;
    layout(buffer_reference) buffer Far { uint words[]; };
    layout(binding = 0) buffer Address { Far far; };
    void main() {
      coopmat<uint, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator> m;
      coopMatLoad(m, far.words, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
      coopMatStore(m + m, far.words, 0, 8, gl_CooperativeMatrixLayoutColumnMajor);
    })",
                                                  "vulkan1.3");
  runCompute(computePipeline(one, stage(shader::Stage::Compute, words)), one, setOf(one, {address}));
  for (uint32_t i = 0; i < 64; ++i) numbers[i] = 2 * (i % 8 * 8 + i / 8);
  CHECK(data.values() == numbers);
}

}  // namespace
}  // namespace lanewise::test
