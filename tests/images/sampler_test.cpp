// Random images, samplers and lookups, against the sampler of reference.h.
#include <cmath>

#include "jit/stages/texel.h"
#include "tests/images/fixture.h"

namespace lanewise::test {
namespace {

using abi::Filter;
using ir::ImageAction;
using ir::ImageDim;
using ir::ImageOperand;

constexpr VkFormat kFormats[] = {VK_FORMAT_R8G8B8A8_UNORM,
                                 VK_FORMAT_B8G8R8A8_UNORM,
                                 VK_FORMAT_R8_UNORM,
                                 VK_FORMAT_R8G8_UNORM,
                                 VK_FORMAT_R8G8B8_UNORM,
                                 VK_FORMAT_R8G8B8A8_SRGB,
                                 VK_FORMAT_R8G8_SNORM,
                                 VK_FORMAT_R5G6B5_UNORM_PACK16,
                                 VK_FORMAT_R16G16B16_SNORM,
                                 VK_FORMAT_R16G16B16A16_SFLOAT,
                                 VK_FORMAT_R32G32B32A32_SFLOAT,
                                 VK_FORMAT_E5B9G9R9_UFLOAT_PACK32,
                                 VK_FORMAT_R16G16_SINT,
                                 VK_FORMAT_R32_UINT,
                                 VK_FORMAT_D16_UNORM,
                                 VK_FORMAT_D32_SFLOAT};

/// A random image, view, sampler and instruction. Coordinates and LODs are fractions whose weights 8 bits hold exactly.
class RandomSampling {
 public:
  explicit RandomSampling(unsigned seed) : random_(seed), format_(abi::formatOf(kFormats[seed % std::size(kFormats)])) {
    op_ = {.dim = static_cast<ImageDim>(below(4)), .texelType = stages::valueTypeOf(format_)};
    op_.arrayed = op_.dim != ImageDim::D3 && below(2) == 0;
    reference_.isCube = op_.dim == ImageDim::Cube;
    reference_.axes = reference_.isCube ? 2 : static_cast<unsigned>(op_.dim) + 1;
    if (reference_.axes == 2 && below(4) == 0) op_.action = ImageAction::Gather;
    compares_ = (format_.hasDepth() || format_.number == VK_FORMAT_R8_UNORM) && below(4) != 0;
    op_.component = compares_ ? 0 : below(4);
    hasOffset_ = !reference_.isCube && below(3) == 0;
    chooseImage();
    chooseSampler();
    while (lookups_.size() < 125) lookups_.push_back(chooseLookup(lookups_.size() < 64));
  }

  ImageCall call() const {
    ImageCall call{op_, {{abi::describeView(reference_.image, reference_.view), reference_.sampler}}};
    const auto add = [&](ImageOperand role, const auto& bitsOf) {
      Column& column = call.operands[role].emplace_back();
      for (const Lookup& lookup : lookups_) column.push_back(std::bit_cast<uint32_t>(bitsOf(lookup)));
    };
    for (unsigned i = 0; i < (reference_.isCube ? 3 : reference_.axes); ++i) {
      add(ImageOperand::Coordinate, [&](const Lookup& lookup) -> float { return lookup.coordinates[i]; });
      if (hasOffset_) add(ImageOperand::Offset, [&](const Lookup& lookup) { return lookup.offset[i]; });
    }
    if (op_.arrayed) add(ImageOperand::Coordinate, [](const Lookup& lookup) -> float { return lookup.layer; });
    if (compares_) add(ImageOperand::Reference, [](const Lookup& lookup) -> float { return *lookup.reference; });
    if (op_.action == ImageAction::Sample)
      add(ImageOperand::Lod, [](const Lookup& lookup) -> float { return lookup.lod; });
    return call;
  }

  double largestError(const std::vector<Column>& results) const {
    double largest = 0;
    for (size_t i = 0; i < lookups_.size(); ++i) {
      const std::optional<Color> expected = op_.action == ImageAction::Sample
                                                ? reference_.sample(lookups_[i])
                                                : reference_.gather(lookups_[i], op_.component);
      for (size_t c = 0; expected && c < results.size(); ++c) {
        const double error = std::abs(valueOf(results[c][i], format_) - (*expected)[c]);
        largest = std::isnan(error) ? INFINITY : std::max(largest, error);
      }
    }
    return largest;
  }

 private:
  uint32_t below(uint32_t limit) { return random_() % limit; }
  double between(int low, int high, int parts) {
    return low + static_cast<double>(below((high - low) * parts + 1)) / parts;
  }

  void chooseImage() {
    const uint32_t faces = reference_.isCube ? 6 : 1;
    abi::ImageShape shape{format_.number, {1 + below(31)}};
    if (reference_.axes > 1) shape.extent.height = reference_.isCube ? shape.extent.width : 1 + below(31);
    if (reference_.axes > 2) shape.extent.depth = 1 + below(9);
    shape.levels = 1 + below(std::bit_width(shape.extent.width));
    abi::ViewInfo& view = reference_.view;
    view = {.format = format_.number, .is3D = reference_.axes == 3, .firstLevel = below((shape.levels + 1) / 2)};
    view.levels = shape.levels - view.firstLevel;
    view.firstLayer = view.is3D ? 0 : below(3);
    view.layers = faces * (op_.arrayed ? 1 + below(3) : 1);
    shape.layers = view.firstLayer + view.layers;
    if (!compares_ && below(3) == 0)
      std::ranges::generate(view.swizzle, [&] { return static_cast<abi::Swizzle>(below(7)); });
    if (op_.action == ImageAction::Sample && below(8) == 0) view.minLod = between(0, shape.levels - 1, 4);
    image_.emplace(shape).randomize(random_);
    reference_.image = image_->image();
  }

  void chooseSampler() {
    abi::SamplerDescriptor sampler{.lodBias = static_cast<float>(between(-1, 1, 4)),
                                   .minLod = below(4) == 0 ? 0.75F : 0,
                                   .maxLod = std::array{0.75F, 2.5F, 1000.0F, 1000.0F}[below(4)]};
    if (sampler.minLod == 0 && below(8) == 0) sampler.maxLod = 0.25F;
    abi::SamplerState& state = sampler.state;
    for (Filter* filter : {&state.magFilter, &state.minFilter, &state.mipFilter}) {
      *filter = format_.isInteger() || below(4) == 0 ? Filter::Nearest : Filter::Linear;
    }
    for (abi::AddressMode& mode : state.address) mode = static_cast<abi::AddressMode>(below(5));
    state.compare = static_cast<abi::Comparison>(below(8));
    if (!compares_ && below(6) == 0) state.reduction = static_cast<abi::Reduction>(1 + below(2));
    for (uint32_t& channel : sampler.border) {
      channel = format_.isInteger() ? below(100) : std::bit_cast<uint32_t>(static_cast<float>(between(0, 1, 16)));
    }
    reference_.sampler = abi::describeSampler(sampler);
  }

  /// Whole batches that keep away from the edges take another path than those that do not.
  Lookup chooseLookup(bool central) {
    Lookup lookup{.layer = between(-1, 4, 2), .lod = central ? between(-1, 1, 8) : between(-1, 5, 8)};
    for (double& coordinate : lookup.coordinates) {
      coordinate = (central ? 0.375 + between(0, 1, 8) / 4 : between(-3, 3, 32)) + 1.0 / 64;
      if (reference_.isCube) coordinate = central ? between(-1, 1, 4) / 4 : (between(-16, 15, 1) + 0.5) / 16;
    }
    if (reference_.isCube) lookup.coordinates[below(3)] = below(2) == 0 ? 1 : -1;
    if (hasOffset_ && !central) std::ranges::generate(lookup.offset, [&] { return between(-32, 31, 1); });
    if (compares_) lookup.reference = between(-1, 2, 16);
    return lookup;
  }

  std::mt19937 random_;
  const abi::Format& format_;
  ir::ImageOp op_;
  bool compares_ = false;
  bool hasOffset_ = false;
  std::optional<TestImage> image_;
  ReferenceSampler reference_;
  std::vector<Lookup> lookups_;
};

TEST_CASE("sampling and gathering agree with the specification's equations") {
  for (unsigned seed = 0; seed < 160; ++seed) {
    CAPTURE(seed);
    const RandomSampling sampling(seed);
    CHECK(sampling.largestError(run(sampling.call(), Path::Inlined, 8)) < 0x1p-13);
  }
}

TEST_CASE("the general and the inlined sampler give the same bits at any width") {
  for (unsigned seed = 1000; seed < 1016; ++seed) {
    CAPTURE(seed);
    const RandomSampling sampling(seed);
    CHECK(run(sampling.call(), Path::General, 8 << seed % 4) == run(sampling.call(), Path::Inlined, 8));
  }
}

TEST_CASE("no coordinate, offset or LOD takes a sample outside the image") {
  const Column wild = floats({NAN, INFINITY, -INFINITY, 3e38F, -3e38F, 2147483648.0F, -8388609.0F, -1e-30F, 1, 0, -1});
  for (unsigned seed = 2000; seed < 2032; ++seed) {
    CAPTURE(seed);
    const RandomSampling sampling(seed);
    ImageCall call = sampling.call();
    std::mt19937 random(seed);
    for (auto& [role, columns] : call.operands) {
      for (Column& column : columns) std::ranges::generate(column, [&] { return wild[random() % wild.size()]; });
    }
    // Between two runs, only what surrounds the texels changes.
    const std::vector<Column> before = run(call, Path::General);
    abi::TexelBufferDescriptor& texels = call.records[0].view.texels;
    std::vector<std::byte> moved(texels.bytes + (2 << 20), std::byte{0x55});
    std::copy_n(texels.base, texels.bytes - abi::kImageOverrun, &moved[1 << 20]);
    texels.base = &moved[1 << 20];
    CHECK(run(call, Path::General) == before);
  }
}

}  // namespace
}  // namespace lanewise::test
