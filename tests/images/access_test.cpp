// The image instructions that take no sampler, and the choice between inlined and general code.
#include <cstring>

#include "jit/compiler/stage.h"
#include "jit/ir/typed.h"
#include "tests/images/fixture.h"

namespace lanewise::test {
namespace {

using ir::ImageAction;
using ir::ImageDim;
using ir::ImageOperand;
using ir::Type;

constexpr uint32_t kMinusOne = ~0U;

uint32_t wordAt(const std::byte* texel) {
  uint32_t word = 0;
  std::memcpy(&word, texel, sizeof word);
  return word;
}

struct RandomWords : TestImage {
  explicit RandomWords(const abi::ImageShape& shape) : TestImage(shape) {
    std::mt19937 random(shape.extent.width);
    randomize(random);
  }
};

TEST_CASE("a fetch outside the image, its layers or its levels gives zero, but one for a missing alpha") {
  const RandomWords image({VK_FORMAT_R32_UINT, {6, 4}, 2, 3});
  const ImageCall call{{.action = ImageAction::Fetch, .arrayed = true, .texelType = Type::I32},
                       {{image.describe()}},
                       {{ImageOperand::Coordinate,
                         {{5, 2, 3, kMinusOne, 0, 0, 0, 0}, {3, 1, 0, 0, 4, 0, 0, 0}, {2, 1, 0, 0, 0, 3, 0, 0}}},
                        {ImageOperand::Lod, {{0, 1, 1, 0, 0, 0, 2, kMinusOne}}}}};
  for (const Path path : {Path::Inlined, Path::General}) {
    const std::vector<Column> texels = run(call, path);
    CHECK(texels[0] == Column{wordAt(image.at(5, 3, 2)), wordAt(image.at(2, 1, 1, 1)), 0, 0, 0, 0, 0, 0});
    CHECK(texels[3] == Column(8, 1));
  }
}

TEST_CASE("neighbouring lanes read the right texels wherever they cross an edge or a clamp") {
  using namespace ir;
  const RandomWords image({VK_FORMAT_R32_UINT, {40, 6}});
  const abi::ImageDescriptor record = image.describe();
  for (const bool clamps : {false, true}) {
    // Lanes are two rows of eight, from the place in arguments 3 and 4.
    Function function({.width = 16});
    Builder b(function);
    Int x(UInt(b, b.argument(3)).resize(Type::I32) + laneIndex(b) % 8);
    const UInt y = UInt(b, b.argument(4)).resize(Type::I32) + laneIndex(b) / 8;
    if (clamps) x = clamp(x, 3, 30);
    stages::ImageInstruction read{b, {.action = ImageAction::Read, .texelType = Type::I32}, {}};
    read.replace(ImageOperand::Image, Values{b.argument(1)});
    read.replace(ImageOperand::Coordinate, Values{x, y});
    b.store({b.argument(2), nullptr, {.bounds = Bounds::Trusted}}, laneIndex(b) * 4,
            stages::inlineImage(read, {record.texels.state, {}}, nullptr)[0]);
    b.finish();
    const compiler::Kernel kernel = compiler::compile(std::move(function), "test", {.verify = true});

    for (const uint32_t left : {0U, 2U, 3U, 23U, 24U, 32U, 33U, kMinusOne, 0x7FFFFFFCU, 0x40000004U}) {
      for (const uint32_t top : {0U, 4U, 5U, kMinusOne}) {
        Column texels(16);
        kernel.run(nullptr, &record, reinterpret_cast<uint64_t>(texels.data()), left, top, 0);
        for (uint32_t lane = 0; lane < 16; ++lane) {
          const uint32_t column = clamps ? std::clamp(static_cast<int32_t>(left + lane % 8), 3, 30) : left + lane % 8;
          const uint32_t row = top + lane / 8;
          REQUIRE(texels[lane] == (column < 40 && row < 6 ? wordAt(image.at(column, row)) : 0));
        }
      }
    }
  }
}

TEST_CASE("a write changes its own sample, and nothing if it is outside") {
  const TestImage image({VK_FORMAT_R8_UINT, {3, 2}, 1, 1, 4});
  const Column values{7, 8, 9, 10};
  run({{.action = ImageAction::Write, .multisampled = true, .texelType = Type::I32, .format = VK_FORMAT_R8_UINT},
       {{image.describe()}},
       {{ImageOperand::Coordinate, {{2, 3, 0, 0}, {1, 0, kMinusOne, 0}}},
        {ImageOperand::Sample, {{3, 0, 1, 4}}},
        {ImageOperand::Texel, {values, values, values, values}}}});
  CHECK(image.color(2, 1, 0, 0, 3)[0] == 7);
  CHECK(std::ranges::count(image.bytes(), std::byte{0}) == image.bytes().size() - 1);
}

TEST_CASE("atomics on a texel buffer count every lane, and those outside it give zero") {
  std::array<uint32_t, 4> words{10, 20, 30, 40};
  const auto buffer = abi::describeTexelBuffer(reinterpret_cast<std::byte*>(words.data()), 13, VK_FORMAT_R32_UINT);
  const Column old = run(
      {{.action = ImageAction::Atomic, .dim = ImageDim::Buffer, .texelType = Type::I32, .format = VK_FORMAT_R32_UINT},
       {{{buffer}}},
       {{ImageOperand::Coordinate, {{1, 1, 1, 2, 3}}}, {ImageOperand::Texel, {{1, 1, 1, 5, 5}}}}})[0];
  CHECK(words == std::array<uint32_t, 4>{10, 23, 35, 40});
  CHECK(std::ranges::is_permutation(old, Column{20, 21, 22, 30, 0}));
}

TEST_CASE("a 32-bit fetch from a 64-bit texel gives its low word") {
  std::array<uint32_t, 4> words{3, 4, 5, 6};
  const auto buffer = abi::describeTexelBuffer(reinterpret_cast<std::byte*>(words.data()), 16, VK_FORMAT_R64_UINT);
  CHECK(run({{.action = ImageAction::Fetch, .dim = ImageDim::Buffer, .texelType = Type::I32},
             {{{buffer}}},
             {{ImageOperand::Coordinate, {{0, 1, 2}}}}}) ==
        std::vector<Column>{{3, 5, 0}, {0, 0, 0}, {0, 0, 0}, {1, 1, 1}});
}

TEST_CASE("a shader that declares a larger format than the view has stays inside the buffer") {
  std::array<uint32_t, 8> words{};
  const auto buffer = abi::describeTexelBuffer(reinterpret_cast<std::byte*>(words.data()), 16, VK_FORMAT_R32_UINT);
  const Column ones{1, 1, 1};
  run({{.action = ImageAction::Write,
        .dim = ImageDim::Buffer,
        .texelType = Type::I32,
        .format = VK_FORMAT_R32G32B32A32_UINT},
       {{{buffer}}},
       {{ImageOperand::Coordinate, {{0, 3, 4}}}, {ImageOperand::Texel, {ones, ones, ones, ones}}}});
  CHECK(words == std::array<uint32_t, 8>{1, 0, 0, 1, 0, 0, 0, 0});
}

TEST_CASE("each lane may name another view, a null one, or one past the end of the set") {
  const RandomWords wide({VK_FORMAT_R32_UINT, {4}});
  const RandomWords narrow({VK_FORMAT_R8_UINT, {5}});
  ImageCall call{{.action = ImageAction::Fetch, .dim = ImageDim::D1, .texelType = Type::I32},
                 {{wide.describe()}, {}, {narrow.describe()}},
                 {{ImageOperand::Coordinate, {{0, 1, 2, 3, 0}}}},
                 {2, 0, 1, 0, 5}};
  CHECK(run(call)[0] == Column{wordAt(narrow.at(0, 0)) & 255, wordAt(wide.at(1, 0)), 0, wordAt(wide.at(3, 0)), 0});
  call.op.action = ImageAction::QuerySize;
  call.operands = {{ImageOperand::Lod, {{0, 0, 0, 7, 0}}}};
  CHECK(run(call)[0] == Column{5, 4, 0, 1, 0});
}

TEST_CASE("queries describe the view, not the image") {
  const TestImage image({VK_FORMAT_R8_UNORM, {20, 20}, 5, 13});
  ImageCall call{
      {.action = ImageAction::QuerySize, .dim = ImageDim::Cube, .arrayed = true},
      {{abi::describeView(
          image.image(), {.format = VK_FORMAT_R8_UNORM, .firstLevel = 1, .levels = 3, .firstLayer = 1, .layers = 12})}},
      {{ImageOperand::Lod, {{1}}}}};
  CHECK(run(call) == std::vector<Column>{{5}, {5}, {2}});
  call.op.action = ImageAction::QueryLevels;
  call.operands.clear();
  CHECK(run(call) == std::vector<Column>{{3}});
}

TEST_CASE("a kernel is compiled for each bound state up to a limit, and then the general one serves") {
  ir::Shader shader{.function = ir::Function(), .stage = ir::Stage::Fragment};
  ir::Builder b(shader.function);
  stages::ImageInstruction fetch{b, {.action = ImageAction::Fetch, .dim = ImageDim::Buffer}, {}};
  fetch.replace(ImageOperand::Image, ir::Values{b.emit(ir::Op::Descriptor, Type::I64, {b.i32(0)})});
  fetch.replace(ImageOperand::Coordinate, ir::Values{b.i32(0)});
  b.image(fetch.op, fetch.args, fetch.resultTypes());
  b.finish();
  compiler::CompiledStage stage(std::move(shader), {{}}, {});

  abi::TexelBufferDescriptor record;
  abi::Bindings bindings;
  bindings.sets[0] = {.records = reinterpret_cast<const std::byte*>(&record), .recordBytes = sizeof record};
  const auto imagesFor = [&](uint8_t format) {
    record.state.format = format;
    ++record.width;
    return stage.imagesOf(bindings);
  };
  std::set<std::shared_ptr<const stages::BoundImages>> seen{nullptr};
  for (size_t format = 1; format <= compiler::CompiledStage::kMostSpecializations; ++format)
    CHECK(seen.insert(imagesFor(format)).second);
  CHECK(imagesFor(50) == nullptr);
  CHECK(imagesFor(3) != nullptr);
  CHECK(seen.contains(imagesFor(3)));
}

}  // namespace
}  // namespace lanewise::test
