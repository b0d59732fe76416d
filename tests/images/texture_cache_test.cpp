// Sampling without the cache is the reference here. blocks_test.cpp holds that to the decoders, and those to the book.
#include "runtime/exec/texture_cache.h"

#include <sys/mman.h>

#include <bit>
#include <cstring>
#include <thread>

#include "runtime/exec/machine.h"
#include "runtime/exec/transfer.h"
#include "runtime/exec/workers.h"
#include "tests/images/fixture.h"

namespace lanewise::test {
namespace {

using exec::TextureCache;
using ir::ImageOperand;
constexpr abi::Aspect kColor = abi::Aspect::Color;
constexpr uint64_t kAmple = 64 << 20;

/// Chunks grow with pages, so the tests that count them grow too.
uint64_t scaledBytes(uint64_t bytes) { return bytes * (exec::pageBytes() / 4096); }
uint32_t scaledSide(uint32_t side) { return side << std::countr_zero(scaledBytes(1)) / 2; }

struct Texture {
  Texture(TextureCache& cache, const abi::ImageShape& shape, unsigned seed = 1,
          TextureCache::Writers writers = TextureCache::Writers::Transfers)
      : plain(shape), cached(cache.add(plain.image(), writers)), image{shape, plain.image().memory, cached.get()} {
    std::mt19937 random(seed);
    plain.randomize(random);
  }

  /// Whether the call gives the same with the cache as without.
  bool agrees(ImageCall call, const abi::ViewInfo& view, Path path = Path::General) const {
    call.records.resize(1);
    call.records[0].view = abi::describeView(image, view);
    const std::vector<Column> sampled = run(call, path);
    call.records[0].view = abi::describeView(plain.image(), view);
    return sampled == run(call, Path::General);
  }
  bool agrees(const ImageCall& call) const { return agrees(call, plain.wholeView()); }

  /// Asks for a chunk as a kernel would, for 64 texels.
  bool request(uint32_t chunk) const {
    std::array<uint32_t, ir::kMaxWidth> chunks;
    chunks.fill(chunk);
    return cached->request(cached.get(), chunks.data(), 1, ~uint64_t{0}) != 0;
  }
  uint32_t chunkCount() const { return ((plain.bytes().size() - 1) >> cached->chunkShift) + 1; }
  /// As the operating system counts them.
  uint64_t residentBytes() const {
    const uint64_t page = exec::pageBytes();
    uint64_t bytes = 0;
    for (uint64_t at = 0; at + page <= plain.bytes().size() * abi::bandScale(plain.format()); at += page) {
      // One byte of each, since an emulator answers for the pages of its host.
      unsigned char state = 0;
      REQUIRE(mincore(cached->texels + at, 1, &state) == 0);
      bytes += (state & 1) != 0 ? page : 0;
    }
    return bytes;
  }

  TestImage plain;
  std::unique_ptr<exec::CachedTexture> cached;
  abi::Image image;
};

/// Trilinear samples all over an image.
ImageCall samplesOf(ir::ImageOp op, float lastLod, unsigned seed = 2) {
  std::mt19937 random(seed);
  const auto column = [&](float low, float high) {
    std::vector<float> values(1000);
    std::ranges::generate(values, [&] { return low + (high - low) * static_cast<float>(random() % 4096) / 4096; });
    return floats(values);
  };
  ImageCall call{op, {{}}};
  constexpr auto kLinear = abi::Filter::Linear;
  call.records[0].sampler = abi::describeSampler({.state = {kLinear, kLinear, kLinear}, .maxLod = 16});
  call.operands[ImageOperand::Coordinate] = {column(-1, 1), column(-1, 1)};
  if (op.arrayed || op.dim != ir::ImageDim::D2) call.operands[ImageOperand::Coordinate].push_back(column(-1, 2));
  if (op.action == ir::ImageAction::Sample) call.operands[ImageOperand::Lod] = {column(-1, lastLod)};
  return call;
}

TEST_CASE("every compressed format samples the same through the cache, which holds only what was sampled") {
  TextureCache cache(kAmple);
  for (const abi::Format& format : abi::allFormats()) {
    if (!format.isCompressed() || format.numeric == abi::Numeric::Srgb) continue;
    CAPTURE(format.name);
    const Texture texture(cache, {format.number, {scaledSide(270), scaledSide(133)}, 9, 3});
    CHECK(cache.usedBytes() == 0);
    abi::ViewInfo tail = texture.plain.wholeView();
    tail.firstLevel = 3, tail.levels = 6, tail.firstLayer = 1, tail.layers = 2;
    CHECK(texture.agrees(samplesOf({.arrayed = true}, 6), tail));
    const uint64_t ofTail = cache.usedBytes();
    CHECK(ofTail > 0);
    CHECK(texture.agrees(samplesOf({.arrayed = true}, 3)));
    CHECK(cache.usedBytes() > 3 * ofTail);
  }
}

// No result shows this on a CPU that keeps loads in order, or in an emulator on one.
TEST_CASE("a sample has an acquire fence, which orders cached texels after their valid bits") {
  TextureCache cache(kAmple);
  const Texture texture(cache, {VK_FORMAT_BC1_RGB_UNORM_BLOCK, {256, 256}});
  ImageCall call = samplesOf({}, 0);
  call.records[0].view = abi::describeView(texture.image, texture.plain.wholeView());
  std::string listing;
  run(call, Path::Inlined, 16,
      {.trace = [&](std::string_view, const std::string& text) { listing = text; }, .traced = "wide"});
  CHECK(listing.find("fence [acquire") != std::string::npos);
}

TEST_CASE("cubes, volumes, gathers, fetches and views of other formats read the same through the cache") {
  TextureCache cache(kAmple);
  const Texture cube(cache, {VK_FORMAT_BC7_UNORM_BLOCK, {70, 70}, 4, 6});
  CHECK(cube.agrees(samplesOf({.dim = ir::ImageDim::Cube}, 4)));
  CHECK(cube.agrees(samplesOf({.action = ir::ImageAction::Gather, .arrayed = true}, 0)));
  const Texture volume(cache, {VK_FORMAT_BC1_RGB_UNORM_BLOCK, {90, 50, 21}, 3});
  CHECK(volume.agrees(samplesOf({.dim = ir::ImageDim::D3}, 3), volume.plain.wholeView(), Path::Inlined));

  std::vector<Column> places(2);
  for (uint32_t i = 0; i < 1000; ++i) places[0].push_back(i * 7 % 300), places[1].push_back(i % 140);
  const ImageCall fetch{{.action = ir::ImageAction::Fetch}, {}, {{ImageOperand::Coordinate, places}}};
  for (const auto& [stored, viewed] : {std::pair(VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_FORMAT_BC1_RGB_SRGB_BLOCK),
                                       std::pair(VK_FORMAT_BC5_SNORM_BLOCK, VK_FORMAT_BC5_UNORM_BLOCK)}) {
    const Texture texture(cache, {stored, {270, 133}});
    CHECK(
        texture.agrees(fetch, {.format = static_cast<uint32_t>(viewed), .swizzle = {abi::Swizzle::A}}, Path::Inlined));
  }
}

TEST_CASE("copies into a cached texture show at once, and a blit reads through the cache") {
  TextureCache cache(kAmple);
  exec::Workers workers(2);
  const abi::ImageShape shape{VK_FORMAT_BC3_UNORM_BLOCK, {512, 256}, 2, 2};
  const Texture texture(cache, shape);
  const Texture other(cache, shape, 2);
  const auto blitted = [&](const abi::Image& source) {
    const TestImage target({VK_FORMAT_R8G8B8A8_UNORM, {256, 128}, 1, 2});
    const std::array<exec::Offset, 2> corners{{{}, {256, 128, 2}}};
    workers.barrier();
    exec::blitImage(workers, routines(), {{source, kColor, 1}, {target.image()}, corners, corners});
    workers.finish();
    return target.bytes();
  };
  const auto first = blitted(texture.image);
  CHECK(cache.usedBytes() > 0);
  exec::copyImage(workers, {{other.image}, {}, {64, 72}, 2}, {texture.image, kColor, 1}, {192, 28, 0});
  const auto second = blitted(texture.image);
  CHECK((second != first && second == blitted(texture.plain.image())));
  exec::copyBufferToImage(workers, {other.image.memory}, {{texture.image, kColor, 1, 1}, {4, 124, 0}, {4, 4}});
  const auto third = blitted(texture.image);
  CHECK((third != second && third == blitted(texture.plain.image())));
}

TEST_CASE("a working set larger than the cache samples the same on several threads, and stays within the bound") {
  const uint64_t capacity = scaledBytes(256 << 10);
  TextureCache cache(capacity);
  const Texture texture(cache, {VK_FORMAT_BC7_UNORM_BLOCK, {scaledSide(500), scaledSide(500)}, 3});
  for (unsigned round = 0; round < 3; ++round) {
    std::vector<std::jthread> threads;
    for (unsigned i = 0; i < 3; ++i) {
      threads.emplace_back([&, i] { CHECK(texture.agrees(samplesOf({}, 3, round * 3 + i))); });
    }
    threads.clear();
    CHECK(cache.usedBytes() > capacity / 2);
    CHECK(cache.usedBytes() <= capacity);
    cache.evict();
  }
}

TEST_CASE("chunks that are no longer sampled give their memory to those that are, and those in use stay") {
  TextureCache cache(scaledBytes(1 << 20));
  const Texture kept(cache, {VK_FORMAT_BC7_UNORM_BLOCK, {scaledSide(250), scaledSide(250)}});
  const Texture old(cache, {VK_FORMAT_BC7_UNORM_BLOCK, {scaledSide(500), scaledSide(500)}}, 2);
  const Texture recent(cache, {VK_FORMAT_BC7_UNORM_BLOCK, {scaledSide(330), scaledSide(330)}}, 3);
  const auto refusalsOf = [](const Texture& texture) {
    unsigned refusals = 0;
    for (uint32_t i = 0; i < 20 * texture.chunkCount(); ++i) refusals += texture.request(i / 20) ? 0 : 1;
    return refusals;
  };
  CHECK(refusalsOf(kept) == 0);
  CHECK(refusalsOf(old) > 0);
  const uint64_t before = old.residentBytes();
  CHECK(refusalsOf(recent) > 0);
  for (uint64_t frame = 0; frame < scaledBytes(100); ++frame) {  // Each may evict a fixed number of bytes.
    cache.evict();
    refusalsOf(recent);
    REQUIRE(refusalsOf(kept) == 0);
    REQUIRE(kept.residentBytes() + old.residentBytes() + recent.residentBytes() <= scaledBytes(1 << 20));
  }
  CHECK(refusalsOf(recent) == 0);
  CHECK(old.residentBytes() < before / 2);
  for (const Texture* texture : {&kept, &old, &recent}) CHECK(texture->agrees(samplesOf({}, 0)));
}

TEST_CASE("textures take no more address space than the cache is given, and give it back") {
  const abi::ImageShape shape{VK_FORMAT_BC1_RGB_UNORM_BLOCK, {256, 256}};
  TextureCache cache(kAmple, 400 << 10);  // One takes about 256 KiB.
  std::optional<Texture> first(std::in_place, cache, shape);
  CHECK(first->cached != nullptr);
  CHECK(Texture(cache, shape).cached == nullptr);
  first.reset();
  CHECK(Texture(cache, shape).cached != nullptr);
}

}  // namespace
}  // namespace lanewise::test
