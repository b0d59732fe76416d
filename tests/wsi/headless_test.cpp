#include "tests/wsi/chain.h"

namespace lanewise::test {
namespace {

TEST_CASE_FIXTURE(Gpu, "a headless surface takes any size, and its images go round in turn") {
  Chain chain(*this, headlessSurface(*this));
  CHECK(chain.surfaceExtent() == Words{UINT32_MAX, UINT32_MAX});
  for (const VkExtent2D extent : {VkExtent2D{5, 3}, VkExtent2D{70, 90}}) {
    chain.resize(extent);
    for (uint32_t frame = 0; frame < 5; ++frame) {
      CHECK(chain.show(frame) == VK_SUCCESS);
      CHECK(chain.index == frame % 2);
    }
  }
}

}  // namespace
}  // namespace lanewise::test
