// Draws with the Renderer into plain memory, with no driver in between.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstring>
#include <deque>
#include <random>

#include "command/shader/source.h"
#include "jit/abi/sampler_descriptor.h"
#include "jit/compiler/graphics.h"
#include "jit/compiler/image_routines.h"
#include "runtime/exec/workers.h"
#include "runtime/raster/renderer.h"

namespace lanewise::test {

using Vec4 = std::array<float, 4>;
using Bytes4 = std::array<uint8_t, 4>;

/// Locations 0 and 1.
struct Vertex {
  Vec4 position;
  Vec4 color;
};

/// These pass the colour on.
extern const char* const kPlainVertex;
extern const char* const kPlainFragment;

inline constexpr abi::Blend kAdd{
    true, {abi::BlendFactor::One, abi::BlendFactor::One}, {abi::BlendFactor::One, abi::BlendFactor::One}};

/// Compiles GLSL that lacks its #version line.
shader::Spirv glsl(shader::Stage stage, std::string_view text);

inline raster::ClearValue clearTo(const Vec4& value) { return std::bit_cast<raster::ClearValue>(value); }

/// The specification's standard locations of 1, 4 or 8 samples, in sixteenths of a pixel.
inline std::vector<std::array<int64_t, 2>> standardSamples(uint32_t samples) {
  if (samples == 1) return {{8, 8}};
  if (samples == 4) return {{6, 2}, {14, 6}, {2, 10}, {10, 14}};
  return {{9, 5}, {7, 11}, {13, 9}, {5, 3}, {3, 13}, {1, 7}, {11, 15}, {15, 1}};
}

class Picture {
 public:
  Picture(const abi::ImageShape& shape, abi::Aspect aspect);

  exec::Subresource subresource() const { return {{shape_, memory_.data()}, aspect_}; }
  template <typename Texel>
  Texel& at(uint32_t x, uint32_t y, uint32_t layer = 0, uint32_t sample = 0) const {
    return *reinterpret_cast<Texel*>(memory_.data() + layout_.offsetOf(x, y, layer, sample));
  }
  std::vector<std::byte> bytes() const { return {memory_.data(), memory_.data() + memory_.size()}; }

 private:
  abi::ImageShape shape_;
  abi::Aspect aspect_;
  abi::LevelLayout layout_;
  exec::HostMemory memory_;
};

struct SceneOptions {
  uint32_t width = 16;
  uint32_t height = 16;
  uint32_t samples = 1;
  uint32_t layers = 1;
  unsigned threads = 1;
  compiler::Options compiler{.verify = true};
};

class Scene {
 public:
  explicit Scene(const SceneOptions& options = {});
  ~Scene() { workers_.abandon(); }

  /// The attachment is cleared and stored.
  Picture& attach(uint32_t attachment, VkFormat format, const raster::ClearValue& clear = {});
  Picture& attachResolve(uint32_t attachment);
  /// GLSL without its #version line. An empty fragment shader is left out.
  void useShaders(std::string_view vertex, std::string_view fragment);
  void useShaders(std::span<const frontend::Source> sources);
  /// Set 0 has a storage buffer at binding 0, and an image with a nearest sampler at binding 1.
  void bindBuffer(std::span<uint32_t> words);
  void bindImage(const Picture& picture);

  /// A vertex at window coordinates.
  Vertex at(float x, float y, const Vec4& color = {1, 1, 1, 1}, float depth = 0, float w = 1) const;
  /// Draws with the current state. The vertices are kept until the scene ends.
  void draw(std::vector<Vertex> vertices, uint32_t instances = 1);
  void draw(std::vector<Vertex> vertices, const raster::Draw& draw);
  /// One clockwise triangle that covers the picture.
  void drawAll(const Vec4& color = {1, 1, 1, 1}, float depth = 0);
  /// Begins the pass if need be.
  raster::Renderer& renderer();
  void finish();

  /// The number of pixels for which `holds(x, y)` does not.
  template <typename Holds>
  uint32_t exceptionsTo(const Holds& holds) const {
    uint32_t count = 0;
    for (uint32_t y = 0; y < options_.height; ++y) {
      for (uint32_t x = 0; x < options_.width; ++x) count += holds(x, y) ? 0 : 1;
    }
    return count;
  }

  raster::Pass pass;
  raster::DrawState state;
  abi::Bindings bindings;

 private:
  struct Records {
    abi::BufferDescriptor buffer;
    abi::ImageDescriptor image;
    abi::SamplerDescriptor sampler = abi::describeSampler({.maxLod = 100});
  };

  SceneOptions options_;
  exec::Workers workers_;
  compiler::ImageRoutines routines_;
  raster::Renderer renderer_;
  Records records_;
  std::deque<Picture> pictures_;
  std::deque<compiler::GraphicsProgram> programs_;
  std::deque<std::vector<Vertex>> vertices_;
  bool isInPass_ = false;
};

template <typename Index>
raster::Draw indexedDraw(const std::vector<Index>& indices) {
  return {
      .indices = {reinterpret_cast<const std::byte*>(indices.data()), indices.size() * sizeof(Index), sizeof(Index)},
      .count = static_cast<uint32_t>(indices.size())};
}

/// The same numbers with every standard library.
class Random {
 public:
  explicit Random(uint32_t seed) : engine_(seed) {}
  uint32_t below(uint32_t end) { return engine_() % end; }
  float between(float low, float high) { return low + (high - low) * static_cast<float>(below(1 << 24)) / (1 << 24); }
  Vec4 color() { return {between(0, 1), between(0, 1), between(0, 1), between(0, 1)}; }

 private:
  std::mt19937 engine_;
};

inline bool isNear(double value, double expected, double tolerance = 1e-4) {
  return std::abs(value - expected) <= tolerance;
}
inline bool isNear(const Vec4& value, const Vec4& expected, double tolerance = 1e-4) {
  return std::ranges::equal(value, expected, [&](float a, float b) { return isNear(a, b, tolerance); });
}

}  // namespace lanewise::test
