// Every form of load and store against one lane at a time, in a buffer that ends at a page which may not be touched.
#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>
#include <random>

#include "tests/compiler/fenced_page.h"
#include "tests/compiler/run_kernel.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

using namespace ir;

/// Lane i is at (start + i % run * stride + i / run * pitch) elements, perhaps clamped, shifted or hidden from the
/// compiler.
struct Scenario {
  Type type;
  Access access;
  uint32_t run, stride, pitch, members;
  bool isStore, masked, clamped, opaque, basePerLane, pitchIsKnown;
  uint32_t shift;

  explicit Scenario(std::mt19937& random)
      : type(std::array{Type::I8, Type::I16, Type::F16, Type::I64, Type::F32, Type::I32, Type::I32}[random() % 7]),
        access{random() % 2 == 0 ? Space::Local : Space::Global, random() % 5 == 0 ? Bounds::Raw : Bounds::Checked},
        run(random() % 2 == 0 ? 64 : 4U << random() % 3),
        stride(std::array{0U, 1U, 1U, 1U, 2U, 3U, 4U, 4U, 7U, 8U, ~0U}[random() % 11]),
        pitch(random() % 20 == 0 ? 3000 : random() % 70),
        members(1 + random() % std::clamp(stride, 1U, 8U)),
        isStore(random() % 2 == 0),
        masked(random() % 2 == 0 || access.bounds == Bounds::Raw),
        clamped(random() % 5 == 0),
        opaque(random() % 5 == 0),
        basePerLane(random() % 10 == 0),
        pitchIsKnown(random() % 2 == 0),
        shift(random() % 4 == 0 ? 1 + random() % 2 : 0) {
    // Which member of which lane wins is not defined, so stores of several keep apart.
    if (isStore && members > 1) pitch += run * stride, clamped = false, shift = 0;
    if (isStore && stride == ~0U) members = 1;
  }

  uint32_t offset(uint32_t start, uint32_t lane, uint32_t member) const {
    const uint32_t index = start + lane % run * stride + lane / run * pitch;
    return (((clamped ? std::max<int32_t>(index, 0) : index) >> shift) + member) * bytesOf(type);
  }
};

/// Words that the kernel reads: the pitch, then a zero for each lane, then whether each lane is active.
using Controls = std::array<uint32_t, 1 + 2 * kMaxWidth>;

void emitScenario(Builder& b, const Scenario& s) {
  const UInt lane = laneIndex(b);
  const auto control = [&](UInt index) { return UInt(b, b.load(Type::I32, trusted(b, 3), index * 4)); };
  const UInt zero = control(lane + 1);
  const UInt pitch = s.pitchIsKnown ? UInt(b, b.i32(s.pitch)) : control({b, b.i32(0)});
  Int index(UInt(b, b.argument(4)).resize(Type::I32) + lane % s.run * s.stride + lane / s.run * pitch);
  if (s.clamped) index = max(index, 0);
  index = Int(UInt(index) >> s.shift);
  if (s.opaque) index += Int(zero);
  const UInt base(b, b.argument(1));
  const Memory memory{s.basePerLane ? base + zero.resize(Type::I64) : base, b.i32(FencedPage::kBytes), s.access};

  b.ifThen(s.masked ? (control(lane + 1 + kMaxWidth) != 0).value() : b.boolean(true), [&] {
    const auto inBuffer = [&](uint32_t member) { return (index + member) * bytesOf(s.type); };
    const auto inRows = [&](uint32_t member) { return (lane + member * kMaxWidth) * bytesOf(s.type); };
    Values values;
    for (uint32_t k = 0; k < s.members; ++k) {
      values.push_back(s.isStore ? b.load(s.type, trusted(b, 2), inRows(k)) : b.load(s.type, memory, inBuffer(k)));
    }
    for (uint32_t k = 0; k < s.members; ++k) {
      s.isStore ? b.store(memory, inBuffer(k), values[k]) : b.store(trusted(b, 2), inRows(k), values[k]);
    }
  });
}

void checkOnce(const compiler::Kernel& kernel, const Scenario& s, uint32_t start, bool allActive,
               std::mt19937& random) {
  static const FencedPage buffer;
  const uint32_t bytes = bytesOf(s.type);
  const auto isInside = [&](uint32_t offset) { return offset < FencedPage::kBytes; };
  std::vector<uint8_t> rows(s.members * kMaxWidth * bytes);
  std::ranges::generate(rows, std::ref(random));
  std::generate_n(buffer.data(), FencedPage::kBytes, std::ref(random));
  std::vector<uint8_t> expectedRows = rows;
  std::vector<uint8_t> expectedBuffer(buffer.data(), buffer.data() + FencedPage::kBytes);

  Controls controls{s.pitch};
  for (uint32_t lane = 0; lane < kernel.width; ++lane) {
    const bool valid = isInside(s.offset(start, lane, 0)) && isInside(s.offset(start, lane, s.members - 1));
    if (s.masked && ((!allActive && random() % 3 == 0) || (s.access.bounds == Bounds::Raw && !valid))) continue;
    controls[1 + kMaxWidth + lane] = 1;
    for (uint32_t k = 0; k < s.members; ++k) {
      uint8_t* row = &expectedRows[(k * kMaxWidth + lane) * bytes];
      if (!s.isStore) std::memset(row, 0, bytes);
      if (!isInside(s.offset(start, lane, k))) continue;
      uint8_t* element = &expectedBuffer[s.offset(start, lane, k)];
      std::memcpy(s.isStore ? element : row, s.isStore ? row : element, bytes);
    }
  }
  runKernel(kernel, buffer.data(), rows.data(), controls.data(), start);
  REQUIRE(std::ranges::equal(rows, expectedRows));
  REQUIRE(std::equal(expectedBuffer.begin(), expectedBuffer.end(), buffer.data()));
}

TEST_CASE("uniform loads that share a bounds test are each zero only if they are out of bounds") {
  std::mt19937 random(1);
  Scenario s(random);
  s.type = Type::F32, s.access = {}, s.run = kMaxWidth, s.stride = 0, s.members = 6, s.shift = 0;
  s.isStore = s.masked = s.clamped = s.opaque = s.basePerLane = false;
  const compiler::Kernel kernel = buildKernel({.width = 8}, [&](Builder& b) { emitScenario(b, s); });
  for (uint32_t back = 0; back < 8; ++back) {
    for (const uint32_t edge : {0U, FencedPage::kBytes / 4}) checkOnce(kernel, s, edge - back, true, random);
  }
}

TEST_CASE("four words that all lanes of a row share, or that follow each other, are accessed at any edge") {
  std::mt19937 random(2);
  for (const compiler::Options& options : targets()) {
    for (uint32_t form = 0; form < 3; ++form) {
      Scenario s(random);
      s.type = Type::F32, s.access = {}, s.stride = form == 0 ? 0 : 4, s.members = 4, s.shift = 0, s.pitch = 36;
      s.isStore = form == 2, s.clamped &= !s.isStore, s.opaque = s.basePerLane = false;
      INFO("form ", form, ", ", describe(options));
      const compiler::Kernel kernel = buildKernel(options, [&](Builder& b) { emitScenario(b, s); });
      const uint32_t flush = FencedPage::kBytes / 4 - s.offset(0, options.width - 1, s.members) / 4;
      for (const uint32_t start : {0U, ~0U, flush, flush + 1}) {
        for (const bool allActive : {true, false}) checkOnce(kernel, s, start, allActive, random);
      }
    }
  }
}

TEST_CASE("loads and stores of every shape touch exactly the elements that are active and in bounds") {
  const std::vector<compiler::Options> ways = targets();
  for (uint32_t seed = 0; seed < 600; ++seed) {
    std::mt19937 random(seed);
    const Scenario s(random);
    const compiler::Options& options = ways[seed % ways.size()];
    INFO("seed ", seed, ", ", describe(options));
    const compiler::Kernel kernel = buildKernel(options, [&](Builder& b) { emitScenario(b, s); });
    const uint32_t end = FencedPage::kBytes / bytesOf(s.type);
    const uint32_t flush = end - s.offset(0, options.width - 1, s.members) / bytesOf(s.type);
    for (const uint32_t start : {0U, 70U, ~0U, ~9U, flush, flush + 1, end - 3, end + 5}) {
      for (const bool allActive : {true, false})
        checkOnce(kernel, s, (start << s.shift) + s.shift / 2 * (seed % 3), allActive, random);
    }
  }
}

}  // namespace
}  // namespace lanewise::test
