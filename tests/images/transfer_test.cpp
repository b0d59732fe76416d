#include "runtime/exec/transfer.h"

#include <cstring>
#include <numeric>

#include "runtime/exec/workers.h"
#include "tests/images/fixture.h"

namespace lanewise::test {
namespace {

struct Transfers {
  exec::Workers workers{2};
  std::mt19937 random{4};
};

TEST_CASE_FIXTURE(Transfers, "a copy through a buffer with longer rows moves whole blocks, partial ones too") {
  TestImage source({VK_FORMAT_BC1_RGB_UNORM_BLOCK, {20, 20}, 2, 3});
  const TestImage target({VK_FORMAT_R32G32_UINT, {4, 4, 2}});
  source.randomize(random);
  std::vector<std::byte> buffer(2 * 3 * 5 * 8);
  exec::copyImageToBuffer(workers, {{source.image(), abi::Aspect::Color, 1, 1}, {4, 4, 0}, {6, 6}, 2},
                          {buffer.data(), 20, 12});
  workers.finish();
  CHECK(std::memcmp(&buffer[(15 + 5 + 1) * 8], source.at(2, 2, 2, 1), 8) == 0);
  exec::copyBufferToImage(workers, {buffer.data(), 5, 3}, {{target.image()}, {1, 2, 0}, {2, 2, 2}});
  workers.finish();
  for (const uint32_t x : {1, 2}) CHECK(std::memcmp(target.at(x, 3, 1), source.at(x, 2, 2, 1), 8) == 0);
  CHECK(target.color(3, 3, 1)[0] == 0);
}

TEST_CASE_FIXTURE(Transfers, "a large fill and copy reach every word and no more") {
  std::vector<uint32_t> words(300001);
  std::vector<uint32_t> copy(words.size());
  const auto bytesOf = [](std::vector<uint32_t>& vector) { return reinterpret_cast<std::byte*>(vector.data()); };
  exec::fillWords(workers, bytesOf(words), 4 * 300000, 0x01020304);
  workers.barrier();
  exec::copyBytes(workers, bytesOf(words), bytesOf(copy), 4 * words.size());
  workers.finish();
  CHECK(std::ranges::count(copy, 0x01020304) == 300000);
  CHECK(copy.back() == 0);
}

TEST_CASE_FIXTURE(Transfers, "a clear converts its value, and leaves the other aspect and the rest of the image") {
  const TestImage color({VK_FORMAT_R8G8B8_UNORM, {100, 3}, 1, 1, 4});
  exec::clearImage(workers, {{color.image()}, {1, 1, 0}, {98, 1}},
                   std::bit_cast<std::array<uint32_t, 4>>(std::array{1.0F, 0.2F, 0.4F, 0.0F}));
  workers.finish();
  CHECK(color.color(98, 1, 0, 0, 3) == Color{1, 0.2, 0.4, 1});
  CHECK(std::ranges::count(color.bytes(), std::byte{0}) == color.bytes().size() - 98 * 3 * 4);

  const TestImage depth({VK_FORMAT_D24_UNORM_S8_UINT, {5, 5}});
  exec::clearImage(workers, {{depth.image(), abi::Aspect::Stencil}, {}, {5, 5}}, {0x107});
  workers.finish();
  CHECK(std::ranges::count(depth.bytes(), std::byte{7}) == 25);
  CHECK(std::ranges::count(depth.bytes(), std::byte{0}) == depth.bytes().size() - 25);
}

TEST_CASE_FIXTURE(Transfers,
                  "a linear blit to half the size averages four texels, mirrored if the corners are swapped") {
  TestImage source({VK_FORMAT_R8G8B8A8_SRGB, {70, 6}, 1, 3});
  const TestImage target({VK_FORMAT_R32G32B32A32_SFLOAT, {36, 3}, 1, 2});
  source.randomize(random);
  exec::blitImage(workers, routines(),
                  {{source.image(), abi::Aspect::Color, 0, 1},
                   {target.image()},
                   {{{0, 0, 0}, {70, 6, 2}}},
                   {{{35, 0, 0}, {0, 3, 2}}},
                   abi::Filter::Linear});
  workers.finish();
  for (uint32_t i = 0; i < 35 * 3 * 2; ++i) {
    const uint32_t x = i % 35, y = i / 35 % 3, layer = i / 105;
    double sum = 0;
    for (uint32_t corner = 0; corner < 4; ++corner)
      sum += source.color(2 * x + corner % 2, 2 * y + corner / 2, layer + 1)[1];
    CHECK(std::abs(target.color(34 - x, y, layer)[1] - sum / 4) < 0x1p-13);
  }
  CHECK(target.color(35, 0) == Color{});
}

TEST_CASE_FIXTURE(Transfers, "a nearest blit stretches a volume in depth") {
  TestImage source({VK_FORMAT_R16_SINT, {2, 2, 2}});
  const TestImage target({VK_FORMAT_R32_SINT, {2, 2, 4}});
  source.randomize(random);
  exec::blitImage(workers, routines(),
                  {{source.image()}, {target.image()}, {{{0, 0, 2}, {2, 2, 0}}}, {{{0, 0, 0}, {2, 2, 4}}}});
  workers.finish();
  for (uint32_t z = 0; z < 4; ++z) CHECK(target.color(1, 1, z) == source.color(1, 1, 1 - z / 2));
}

TEST_CASE_FIXTURE(Transfers, "a resolve takes the first sample, or the average, the least or the greatest") {
  TestImage source({VK_FORMAT_D32_SFLOAT, {20, 3}, 1, 2, 4});
  const TestImage target({VK_FORMAT_D32_SFLOAT, {20, 3}, 1, 2});
  source.randomize(random);
  const auto resolved = [&](exec::ResolveMode mode) {
    exec::resolveImage(workers, routines(), {{source.image(), abi::Aspect::Depth}, {2, 1, 0}, {18, 2}, 2},
                       {target.image(), abi::Aspect::Depth}, {}, mode);
    workers.finish();
    return target.color(17, 1, 1)[0];
  };
  std::array<double, 4> samples{};
  for (uint32_t i = 0; i < 4; ++i) samples[i] = source.color(19, 2, 1, 0, i)[0];
  CHECK(resolved(exec::ResolveMode::SampleZero) == samples[0]);
  CHECK(resolved(exec::ResolveMode::Min) == std::ranges::min(samples));
  CHECK(resolved(exec::ResolveMode::Max) == std::ranges::max(samples));
  const double average = std::reduce(samples.begin(), samples.end()) / 4;
  CHECK(resolved(exec::ResolveMode::Average) == doctest::Approx(average).scale(0));
}

}  // namespace
}  // namespace lanewise::test
