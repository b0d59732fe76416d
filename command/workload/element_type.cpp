#include "command/workload/element_type.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

#include "command/registry/registry.h"

namespace lanewise::workload {
namespace {

uint64_t lowBits(uint32_t count) { return UINT64_MAX >> (64 - count); }
int64_t signExtend(uint64_t raw, uint32_t bits) { return static_cast<int64_t>(raw << (64 - bits)) >> (64 - bits); }

struct NamedNumeric {
  std::string_view name;
  Numeric numeric;
  uint32_t bits = 0;
};

constexpr NamedNumeric kFormatSuffixes[] = {
    {"UINT", Numeric::Uint},    {"SINT", Numeric::Sint},    {"USCALED", Numeric::Uint},
    {"SSCALED", Numeric::Sint}, {"UNORM", Numeric::Unorm},  {"SNORM", Numeric::Snorm},
    {"SRGB", Numeric::Srgb},    {"SFLOAT", Numeric::Float}, {"UFLOAT", Numeric::Ufloat}};

constexpr NamedNumeric kScalars[] = {
    {"int8", Numeric::Sint, 8},    {"int16", Numeric::Sint, 16},  {"int32", Numeric::Sint, 32},
    {"int64", Numeric::Sint, 64},  {"uint8", Numeric::Uint, 8},   {"uint16", Numeric::Uint, 16},
    {"uint32", Numeric::Uint, 32}, {"uint64", Numeric::Uint, 64}, {"float16", Numeric::Float, 16},
    {"float", Numeric::Float, 32}, {"double", Numeric::Float, 64}};

// Reads "A2B10G10R10": in a packed format the first component is the most significant, otherwise the first in memory.
void addComponents(ElementType& type, std::string_view components, Numeric numeric) {
  uint32_t used = 0;
  for (const char *at = components.data(), *end = at + components.size(); at < end;) {
    const char letter = *at;
    uint32_t bits = 0;
    at = std::from_chars(at + 1, end, bits).ptr;
    const uint32_t offset = type.packed ? type.stride * 8 - used - bits : used;
    used += bits;
    const auto channel = static_cast<uint32_t>(std::string_view("RGBA").find(letter));
    if (channel > 3) continue;
    const bool linearAlpha = numeric == Numeric::Srgb && letter == 'A';
    type.fields.push_back({offset, bits, linearAlpha ? Numeric::Unorm : numeric, channel, {'.', "rgba"[channel]}});
  }
}

ElementType withDepthStencil(ElementType type) {
  const std::string& name = type.name;
  type.hasStencil = name.ends_with("S8_UINT");
  type.hasDepth = name != "S8_UINT";
  type.packed = false;
  if (name.starts_with("D32")) {
    type.fields = {{0, 32, Numeric::Float}};
  } else if (type.hasDepth) {
    type.fields = {{0, name.starts_with("D16") ? 16u : 24u, Numeric::Unorm}};
  } else {
    type.fields = {{0, 8, Numeric::Uint}};
  }
  type.stride = std::bit_ceil(type.fields[0].bits) / 8;
  return type;
}

}  // namespace

std::optional<Number> Number::parse(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  const bool negative = text.starts_with('-');
  std::string_view digits = text.substr(negative);
  const bool hex = digits.starts_with("0x");
  if (hex) digits.remove_prefix(2);
  const char* end = text.data() + text.size();
  uint64_t integer = 0;
  if (auto [stop, error] = std::from_chars(digits.data(), end, integer, hex ? 16 : 10);
      stop == end && error == std::errc()) {
    return Number{(negative ? -1.0 : 1.0) * static_cast<double>(integer), negative ? -integer : integer};
  }
  double real = 0;
  if (auto [stop, error] = std::from_chars(text.data(), end, real); stop == end && error == std::errc())
    return Number{real};
  return std::nullopt;
}

uint64_t Number::rounded() const { return integer ? *integer : static_cast<uint64_t>(std::llround(real)); }

uint64_t Field::load(const uint8_t* element) const {
  uint64_t word = 0;
  std::memcpy(&word, element + bitOffset / 8, (bitOffset % 8 + bits + 7) / 8);
  return word >> bitOffset % 8 & lowBits(bits);
}

void Field::store(uint8_t* element, uint64_t raw) const {
  const uint32_t shift = bitOffset % 8, size = (shift + bits + 7) / 8;
  uint64_t word = 0;
  std::memcpy(&word, element + bitOffset / 8, size);
  word = (word & ~(lowBits(bits) << shift)) | (raw & lowBits(bits)) << shift;
  std::memcpy(element + bitOffset / 8, &word, size);
}

double Field::decode(uint64_t raw) const {
  if (!isFloat()) return isSigned() ? static_cast<double>(signExtend(raw, bits)) : static_cast<double>(raw);
  if (bits == 64) return std::bit_cast<double>(raw);
  if (bits == 32) return std::bit_cast<float>(static_cast<uint32_t>(raw));
  if (isBfloat) return std::bit_cast<float>(static_cast<uint32_t>(raw << 16));
  // The unsigned 10- and 11-bit floats are halves without the sign and the low mantissa bits.
  return std::bit_cast<_Float16>(static_cast<uint16_t>(bits == 16 ? raw : raw << (15 - bits)));
}

uint64_t Field::encode(const Number& number) const {
  if (!isFloat()) return number.rounded() & lowBits(bits);
  if (bits == 64) return std::bit_cast<uint64_t>(number.real);
  const auto single = static_cast<float>(number.real);
  const auto word = std::bit_cast<uint32_t>(single);
  if (bits == 32) return word;
  if (isBfloat) return (word + 0x7FFF + (word >> 16 & 1)) >> 16;  // To the nearest, and from a tie to the even one.
  // Amber rounds halves towards zero, and the expectations of existing scripts rest on that.
  const auto nearest = static_cast<_Float16>(single);
  const uint64_t half = std::bit_cast<uint16_t>(nearest) - (std::abs(static_cast<float>(nearest)) > std::abs(single));
  return bits == 16 ? half : half >> (15 - bits) & lowBits(bits);
}

double Field::shaderValue(uint64_t raw) const {
  const double value = decode(raw);
  if (isFloat() || isInteger()) return value;
  if (numeric == Numeric::Snorm) return std::max(value / static_cast<double>(lowBits(bits - 1)), -1.0);
  const double unit = value / static_cast<double>(lowBits(bits));
  if (numeric == Numeric::Unorm) return unit;
  return unit <= 0.04045 ? unit / 12.92 : std::pow((unit + 0.055) / 1.055, 2.4);
}

uint64_t Field::encodeShaderValue(double value) const {
  if (isFloat() || isInteger()) return encode({value});
  return encode({std::clamp(value, isSigned() ? -1.0 : 0.0, 1.0) * static_cast<double>(lowBits(bits - isSigned()))});
}

std::string Field::print(uint64_t raw) const {
  if (!isFloat()) return isSigned() ? std::to_string(signExtend(raw, bits)) : std::to_string(raw);
  return bits == 64 ? fmt::format("{}", decode(raw)) : fmt::format("{}", static_cast<float>(decode(raw)));
}

bool ElementType::hasByteChannels() const {
  return std::ranges::all_of(fields, [](const Field& field) { return field.bits == 8; });
}

std::vector<Field> ElementType::literalFields() const { return packed ? std::vector{Field{0, stride * 8}} : fields; }

std::optional<ElementType> formatType(std::string_view name) {
  const registry::Format* row = registry::find(registry::formats(), name);
  if (!row) return std::nullopt;
  ElementType type{.name = std::string(name),
                   .format = row->format,
                   .stride = row->blockBytes,
                   .packed = name.find("_PACK") != std::string_view::npos,
                   .blockWidth = row->blockWidth,
                   .blockHeight = row->blockHeight};
  if (type.format >= VK_FORMAT_D16_UNORM && type.format <= VK_FORMAT_D32_SFLOAT_S8_UINT) return withDepthStencil(type);
  if (type.isCompressed() || type.format == VK_FORMAT_E5B9G9R9_UFLOAT_PACK32) {
    // Texels of these formats do not split into independent numbers, so they are plain words.
    for (uint32_t bit = 0; bit < type.stride * 8; bit += 32) type.fields.push_back({bit, 32});
    return type;
  }
  const std::string_view components = name.substr(0, name.find('_')), rest = name.substr(components.size() + 1);
  const auto* suffix = registry::find<NamedNumeric>(kFormatSuffixes, rest.substr(0, rest.find('_')));
  if (!suffix) return std::nullopt;
  addComponents(type, components, suffix->numeric);
  return type;
}

std::optional<Bytes> convert(std::span<const uint8_t> texels, const ElementType& from, const ElementType& to) {
  if (from.fields.size() != to.fields.size()) return std::nullopt;
  Bytes converted(texels.size() / from.stride * to.stride);
  for (const Field& target : to.fields) {
    const auto source = std::ranges::find(from.fields, target.channel, &Field::channel);
    if (source == from.fields.end()) return std::nullopt;
    const bool isSame = source->numeric == target.numeric && source->bits == target.bits;
    const auto isScaled = [](const Field& field) { return !field.isInteger() && field.numeric != Numeric::Srgb; };
    if (!isSame && !(isScaled(*source) && isScaled(target))) return std::nullopt;
    for (size_t i = 0; i < converted.size() / to.stride; ++i) {
      const uint64_t raw = source->load(&texels[i * from.stride]);
      target.store(&converted[i * to.stride], isSame ? raw : target.encodeShaderValue(source->shaderValue(raw)));
    }
  }
  return converted;
}

ElementType layOut(const ShaderType& shape) {
  const auto* scalar = std::ranges::find_if(
      kScalars, [&](const NamedNumeric& row) { return row.numeric == shape.numeric && row.bits == shape.bits; });
  uint32_t columnBytes = std::bit_ceil(shape.rows) * shape.bits / 8;
  if (shape.std140 && (shape.array || shape.columns > 1)) columnBytes = std::max(columnBytes, 16u);
  ElementType type{.name = std::string(scalar->name), .stride = columnBytes * shape.columns};
  for (uint32_t column = 0; column < shape.columns; ++column) {
    for (uint32_t row = 0; row < shape.rows; ++row) {
      std::string label = shape.columns > 1 ? fmt::format("[{}]", column) : "";
      if (shape.rows > 1) label += {'.', "xyzw"[row]};
      type.fields.push_back({column * columnBytes * 8 + row * shape.bits, shape.bits, shape.numeric, row, label});
    }
  }
  if (shape.columns > 1) {
    type.name = fmt::format("mat{}x{}<{}>", shape.columns, shape.rows, type.name);
    return type;
  }
  if (shape.rows > 1) type.name = fmt::format("vec{}<{}>", shape.rows, type.name);
  std::string format;
  for (uint32_t row = 0; row < shape.rows; ++row) format += fmt::format("{}{}", "RGBA"[row], shape.bits);
  const auto* suffix = std::ranges::find(kFormatSuffixes, shape.numeric, &NamedNumeric::numeric);
  if (const auto* row = registry::find(registry::formats(), fmt::format("{}_{}", format, suffix->name)))
    type.format = row->format;
  return type;
}

std::optional<ElementType> parseType(std::string_view name, bool std140) {
  if (auto format = formatType(name)) return format;
  ShaderType shape{.array = name.ends_with("[]"), .std140 = std140};
  if (shape.array) name.remove_suffix(2);
  const auto dimension = [&](size_t at) { return name[at] >= '2' && name[at] <= '4'; };
  if (name.size() > 5 && name.starts_with("vec") && dimension(3) && name[4] == '<' && name.ends_with('>')) {
    shape.rows = name[3] - '0';
    name = name.substr(5, name.size() - 6);
  } else if (name.size() > 7 && name.starts_with("mat") && dimension(3) && name[4] == 'x' && dimension(5) &&
             name[6] == '<' && name.ends_with('>')) {
    shape.columns = name[3] - '0';
    shape.rows = name[5] - '0';
    name = name.substr(7, name.size() - 8);
  }
  const auto* scalar = registry::find<NamedNumeric>(kScalars, name);
  if (!scalar) return std::nullopt;
  shape.numeric = scalar->numeric;
  shape.bits = scalar->bits;
  return layOut(shape);
}

}  // namespace lanewise::workload
