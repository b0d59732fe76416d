// Clears and stores of a target of 4 MiB or more go past the caches, which has code of its own.
#include "tests/vulkan/fixture/drawing.h"

namespace lanewise::test {
namespace {

TEST_CASE_FIXTURE(Gpu, "a large target is cleared and drawn within the render area alone") {
  constexpr uint32_t kSide = 1024;
  const Image picture = image(VK_FORMAT_R32_UINT, kSide, kSide);
  const auto contains = [](const VkRect2D& box, uint32_t x, uint32_t y) {
    return x - box.offset.x < box.extent.width && y - box.offset.y < box.extent.height;
  };
  const VkRect2D drawn{{100, 131}, {300, 200}};
  for (const VkRect2D& area : {VkRect2D{{0, 0}, {kSide, kSide}}, VkRect2D{{37, 65}, {900, 830}}}) {
    upload(picture, buffer(Words(size_t{kSide} * kSide, 1)));
    Targets targets({picture});
    targets.area = area;
    targets.colors[0].clearValue.color.uint32[0] = 2;
    const char* place =
        "layout(location = 0) out uint c; void main() { c = uint(gl_FragCoord.y) << 10 | uint(gl_FragCoord.x); }";
    draw(*this, targets, graphicsPipeline(*this, layout(), targets, {.fragmentShader = place}),
         [&](VkCommandBuffer commands) {
           setViewportAndScissor(commands, drawn);
           vkCmdDraw(commands, 3, 1, 0, 0);
         });
    Words expected(size_t{kSide} * kSide);
    for (uint32_t i = 0; i < expected.size(); ++i) {
      expected[i] = contains(drawn, i % kSide, i / kSide) ? i : contains(area, i % kSide, i / kSide) ? 2 : 1;
    }
    CHECK(read(picture) == expected);
  }
}

}  // namespace
}  // namespace lanewise::test
