#include "command/compare/illustration.h"

#include <algorithm>

#include "command/workload/picture.h"

namespace lanewise::compare {
namespace {

using workload::Picture;

constexpr uint32_t kSideWhenAgreeing = 192, kSideWhenDiffering = 768;
// By Mark.
constexpr std::array<uint8_t, 4> kMarkColors[] = {
    {24, 26, 30, 255}, {70, 120, 220, 255}, {170, 100, 220, 255}, {240, 180, 40, 255}, {255, 60, 60, 255}};

Picture sized(const Picture& full, uint32_t step) {
  Picture small{(full.width - 1) / step + 1, (full.height - 1) / step + 1};
  small.rgba.resize(size_t{small.width} * small.height * 4);
  return small;
}

Picture shrink(const Picture& full, uint32_t step) {
  Picture small = sized(full, step);
  for (size_t y = 0; y < small.height; ++y) {
    for (size_t x = 0; x < small.width; ++x)
      std::copy_n(&full.rgba[(y * full.width + x) * step * 4], 4, &small.rgba[(y * small.width + x) * 4]);
  }
  return small;
}

// Small integers, such as counts, would all look black. Both pictures get the same gain.
void brighten(Picture& a, Picture& b) {
  constexpr int kDark = 64;
  int brightest = 1;
  for (size_t i = 0; i < a.rgba.size(); ++i) {
    if (i % 4 != 3) brightest = std::max<int>({brightest, a.rgba[i], b.rgba[i]});
  }
  for (size_t i = 0; brightest < kDark && i < a.rgba.size(); ++i) {
    if (i % 4 == 3) continue;
    for (Picture* picture : {&a, &b}) picture->rgba[i] *= UINT8_MAX / brightest;
  }
}

// A pixel of the map shows the worst mark among those that it stands for, so no difference is lost by shrinking.
Picture drawMap(const Picture& full, uint32_t step, std::span<const Mark> marks) {
  Picture map = sized(full, step);
  std::vector<Mark> worst(size_t{map.width} * map.height);
  for (size_t i = 0; i < marks.size(); ++i) {
    Mark& mark = worst[i / full.width / step * map.width + i % full.width / step];
    mark = std::max(mark, marks[i]);
  }
  for (size_t i = 0; i < worst.size(); ++i)
    std::ranges::copy(kMarkColors[static_cast<size_t>(worst[i])], &map.rgba[i * 4]);
  return map;
}

}  // namespace

std::array<std::string, 3> illustrate(const workload::Output& output, std::span<const uint8_t> got,
                                      std::span<const uint8_t> expected, const Difference& difference) {
  Picture tested = toPicture(output, got), reference = toPicture(output, expected);
  brighten(tested, reference);
  const uint32_t step =
      (std::max(tested.width, tested.height) - 1) / (difference.acceptable ? kSideWhenAgreeing : kSideWhenDiffering) +
      1;
  return {encodePng(shrink(tested, step)), encodePng(shrink(reference, step)),
          encodePng(drawMap(tested, step, difference.marks))};
}

}  // namespace lanewise::compare
