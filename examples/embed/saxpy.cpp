// Runs saxpy.comp, y += a * x, on two vectors. The build has compiled it into the array kSaxpySpirv.
#include <lanewise/compute.h>

#include <cstdio>
#include <numeric>
#include <vector>

#include "saxpy_spirv.h"

int main() try {
  constexpr uint32_t kCount = 1'000'000;
  std::vector<float> x(kCount);
  std::iota(x.begin(), x.end(), 0.0F);
  std::vector<float> y(kCount, 1);
  const float a[] = {2};

  const lanewise::ComputeShader saxpy(kSaxpySpirv);
  lanewise::Runtime runtime;
  runtime.dispatch(saxpy, {kCount / 64}, {{0, x}, {1, y}}, std::as_bytes(std::span(a)));

  std::printf("y = %.0f, %.0f, %.0f ... %.0f\n", y[0], y[1], y[2], y.back());
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
