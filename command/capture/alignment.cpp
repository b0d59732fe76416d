#include "command/capture/alignment.h"

#include <algorithm>

namespace lanewise::capture {
namespace {

constexpr size_t kLookAhead = 32, kTwinReach = 4;

bool areAlike(const Step& a, const Step& b) {
  const auto sizeOf = [](const Output& output) { return std::pair(output.width, output.elements); };
  return a.frame == b.frame && a.kind == b.kind && a.label == b.label &&
         std::ranges::equal(a.outputs, b.outputs, {}, sizeOf, sizeOf);
}

bool hasTwin(const Step& step, std::span<const Step> others) {
  return std::ranges::any_of(others.first(std::min(others.size(), kTwinReach)),
                             [&](const Step& other) { return areAlike(step, other) && step.shaders == other.shaders; });
}

}  // namespace

std::span<const Step>& Alignment::candidatesFor(const Step& step) {
  const auto own = std::ranges::equal_range(reference_, step.device, {}, &Step::device);
  std::span<const Step>& left = left_.try_emplace(step.device, own.begin(), own.end()).first->second;
  while (!left.empty() && left[0].frame < step.frame) left = left.subspan(1);
  return left;
}

const Step* Alignment::pair(std::span<const Step> steps) {
  const Step& step = steps[0];
  std::span<const Step>& left = candidatesFor(step);
  for (size_t i = 0; i < std::min(left.size(), kLookAhead); ++i) {
    const Step& partner = left[i];
    if (!areAlike(step, partner)) continue;
    if (step.shaders != partner.shaders && (hasTwin(step, left.subspan(i)) || hasTwin(partner, steps))) continue;
    left = left.subspan(i + 1);
    return &partner;
  }
  return nullptr;
}

}  // namespace lanewise::capture
