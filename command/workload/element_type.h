// The layout of one element of a buffer or one texel of an image, and access to the numbers in it.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lanewise::workload {

using Bytes = std::vector<uint8_t>;

enum class Numeric { Uint, Sint, Unorm, Snorm, Srgb, Float, Ufloat };

// A number as a user wrote it. Integers keep all 64 bits.
struct Number {
  double real = 0;
  std::optional<uint64_t> integer;

  static std::optional<Number> parse(std::string_view text);
  // The nearest integer, in two's complement.
  uint64_t rounded() const;
};

struct Field {
  uint32_t bitOffset = 0;
  uint32_t bits = 32;
  Numeric numeric = Numeric::Uint;
  uint32_t channel = 0;   // 0 to 3 for red, green, blue and alpha.
  std::string label;      // Follows the element's index in messages: ".y", "[2].x".
  bool isBfloat = false;  // A float of 16 bits that is the upper half of one of 32.

  bool isFloat() const { return numeric == Numeric::Float || numeric == Numeric::Ufloat; }
  bool isSigned() const { return numeric == Numeric::Sint || numeric == Numeric::Snorm; }
  bool isInteger() const { return numeric == Numeric::Uint || numeric == Numeric::Sint; }

  uint64_t load(const uint8_t* element) const;
  void store(uint8_t* element, uint64_t raw) const;

  // The stored number: a float's value, and the integer itself for every other kind.
  double decode(uint64_t raw) const;
  uint64_t encode(const Number& number) const;
  // What a shader reads: normalized kinds are scaled, and sRGB is made linear.
  double shaderValue(uint64_t raw) const;
  // The inverse, but that sRGB is stored as it is given.
  uint64_t encodeShaderValue(double value) const;
  std::string print(uint64_t raw) const;
};

struct ElementType {
  std::string name;
  VkFormat format = VK_FORMAT_UNDEFINED;  // Undefined for types that no image or vertex attribute can have.
  uint32_t stride = 0;
  std::vector<Field> fields;
  bool packed = false;                       // Scripts give the whole element as one integer.
  uint32_t blockWidth = 1, blockHeight = 1;  // More than one texel an element in compressed formats.
  // With both aspects, the stride and fields describe the depth. The stencil is a plane of bytes after it.
  bool hasDepth = false, hasStencil = false;

  bool isCompressed() const { return blockWidth > 1; }
  bool holdsIntegers() const { return fields[0].isInteger(); }
  bool hasByteChannels() const;
  // The fields as a script lists their values.
  std::vector<Field> literalFields() const;
};

// "R8G8B8A8_UNORM" and every other single-plane Vulkan format.
std::optional<ElementType> formatType(std::string_view name);

// The same texels in another format. Nothing unless it has the same channels, and they are of the same kinds: integers,
// sRGB or any other.
std::optional<Bytes> convert(std::span<const uint8_t> texels, const ElementType& from, const ElementType& to);

// A column-major matrix, a vector or a scalar, laid out by the std430 or std140 rules.
struct ShaderType {
  Numeric numeric = Numeric::Float;
  uint32_t bits = 32, rows = 1, columns = 1;
  bool array = false, std140 = false;
};
ElementType layOut(const ShaderType& type);

// "uint32", "vec3<float>", "mat2x4<double>[]", or a format's name.
std::optional<ElementType> parseType(std::string_view name, bool std140 = false);

}  // namespace lanewise::workload
