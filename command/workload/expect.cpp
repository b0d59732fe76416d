#include "command/workload/expect.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <compare>

#include "command/workload/picture.h"

namespace lanewise::workload {
namespace {

// AmberScript's margins where a script gives none.
constexpr Margin kValueMargin{1e-6, true}, kPixelMargin{0.002, false};

Margin marginFor(const std::vector<Margin>& margins, size_t component, Margin fallback) {
  if (margins.size() == 1) return margins[0];
  return component < margins.size() ? margins[component] : fallback;
}

bool within(double actual, double expected, Margin margin) {
  if (actual == expected || (std::isnan(actual) && std::isnan(expected))) return true;
  return std::abs(actual - expected) <= (margin.percent ? margin.amount / 100 * std::abs(expected) : margin.amount);
}

std::partial_ordering order(const Field& field, uint64_t actual, uint64_t expected) {
  if (field.isFloat()) return field.decode(actual) <=> field.decode(expected);
  // Flipping the sign bit puts signed integers in the order of unsigned ones.
  const uint64_t bias = field.isSigned() ? uint64_t{1} << (field.bits - 1) : 0;
  return (actual ^ bias) <=> (expected ^ bias);
}

bool holds(const ExpectValues& expect, const Field& field, uint64_t actual, const Number& value) {
  const uint64_t expected = field.encode(value);
  if (!expect.margins.empty()) {
    const double exact = field.isFloat() ? value.real : field.decode(expected);
    return actual == expected ||
           within(field.decode(actual), exact, marginFor(expect.margins, field.channel, kValueMargin));
  }
  const bool equal =
      field.isFloat() ? within(field.decode(actual), field.decode(expected), kValueMargin) : actual == expected;
  switch (expect.comparator) {
    case Comparator::Equal: return equal;
    case Comparator::NotEqual: return !equal;
    case Comparator::Less: return std::is_lt(order(field, actual, expected));
    case Comparator::LessOrEqual: return std::is_lteq(order(field, actual, expected));
    case Comparator::Greater: return std::is_gt(order(field, actual, expected));
    case Comparator::GreaterOrEqual: return std::is_gteq(order(field, actual, expected));
  }
  return false;
}

// Scripts give a channel that is not an integer on a scale of 0 to 255.
double scriptScale(const Field& field) { return field.isInteger() ? 1 : 255; }

bool pixelMatches(const ExpectPixels& expect, const ElementType& type, const uint8_t* pixel) {
  return std::ranges::all_of(type.fields, [&](const Field& field) {
    if (field.channel >= expect.color.size()) return true;
    const Margin margin = marginFor(expect.margins, field.channel, kPixelMargin);
    return within(field.shaderValue(field.load(pixel)), expect.color[field.channel] / scriptScale(field), margin);
  });
}

std::string printPixel(const ElementType& type, const uint8_t* pixel) {
  std::vector<std::string> channels;
  for (const Field& field : type.fields) {
    channels.resize(std::max<size_t>(channels.size(), field.channel + 1));
    channels[field.channel] = fmt::format("{:g}", field.shaderValue(field.load(pixel)) * scriptScale(field));
  }
  return fmt::to_string(fmt::join(channels, " "));
}

// Calls visit(element, field, a, b) for each pair of raw values.
template <class Visit>
void forEachPair(Snapshot a, Snapshot b, Visit visit) {
  const ElementType& type = a.resource.type;
  for (uint64_t i = 0; i < a.bytes.size() / type.stride; ++i) {
    for (const Field& field : type.fields) {
      visit(i, field, field.load(&a.bytes[i * type.stride]), field.load(&b.bytes[i * type.stride]));
    }
  }
}

std::optional<std::string> firstInequality(Snapshot actual, Snapshot other) {
  std::string first;
  uint64_t count = 0;
  forEachPair(actual, other, [&](uint64_t i, const Field& field, uint64_t a, uint64_t b) {
    if (a == b || count++ > 0) return;
    const uint32_t width = actual.resource.shape.width;
    const std::string place = width > 0 ? fmt::format("({}, {})", i % width, i / width) : fmt::format("[{}]", i);
    first = fmt::format("{}{}{}: expected {} as in {}, got {}", actual.resource.name, place, field.label,
                        field.print(b), other.resource.name, field.print(a));
  });
  if (count == 0) return std::nullopt;
  return fmt::format("{} ({} values differ)", first, count);
}

double rootMeanSquare(Snapshot actual, Snapshot other) {
  double sum = 0, count = 0;
  forEachPair(actual, other, [&](uint64_t, const Field& field, uint64_t a, uint64_t b) {
    sum += std::pow(field.decode(a) - field.decode(b), 2);
    ++count;
  });
  return std::sqrt(sum / count);
}

// The earth mover's distance between the histograms of the channel where it is largest, from 0 to 1.
double histogramDistance(Snapshot actual, Snapshot other) {
  std::array<std::array<double, 256>, 4> surplus{};
  forEachPair(actual, other, [&](uint64_t, const Field& field, uint64_t a, uint64_t b) {
    ++surplus[field.channel][a];
    --surplus[field.channel][b];
  });
  double largest = 0;
  for (const auto& bins : surplus) {
    double carried = 0, work = 0;
    for (const double bin : bins) work += std::abs(carried += bin);
    largest = std::max(largest, work / static_cast<double>(bins.size() * actual.resource.elementCount()));
  }
  return largest;
}

// Compares red, green and blue as `lanewise run --images` would write them.
std::optional<std::string> firstUnlikePixel(Snapshot actual, Snapshot reference, double steps) {
  const Resource &image = actual.resource, &file = reference.resource;
  const uint32_t width = image.shape.width;
  const uint64_t count = width == 0 ? 0 : image.elementsBeforeLevel(1);
  if (image.type.isCompressed() || width != file.shape.width || count != file.elementCount()) {
    return fmt::format("{} is not an uncompressed image of the size of {}, which is {}x{}", image.name, file.name,
                       file.shape.width, file.shape.height);
  }
  const Picture picture = toPicture({.type = image.type, .count = count, .width = width}, actual.bytes);
  std::string first;
  uint64_t differing = 0;
  for (uint64_t i = 0; i < count; ++i) {
    const auto got = std::span(picture.rgba).subspan(i * 4, 3), expected = reference.bytes.subspan(i * 4, 3);
    if (std::ranges::equal(got, expected, [&](int a, int b) { return std::abs(a - b) <= steps; }) || differing++ > 0)
      continue;
    first = fmt::format("{}({}, {}): expected {} as in {}, got {}", image.name, i % width, i / width,
                        fmt::join(expected, " "), file.name, fmt::join(got, " "));
  }
  if (differing == 0) return std::nullopt;
  return fmt::format("{} ({} of {} pixels differ)", first, differing, count);
}

}  // namespace

Resource referenceImage(const std::string& path) {
  Picture picture = readPng(path);
  return {
      path, *formatType("R8G8B8A8_UNORM"), {.width = picture.width, .height = picture.height}, std::move(picture.rgba)};
}

std::optional<std::string> check(const ExpectValues& expect, Snapshot actual) {
  constexpr std::string_view kRelations[] = {"", "anything but ", "less than ", "at most ", "more than ", "at least "};
  const ElementType& type = actual.resource.type;
  const std::vector<Field> fields = type.literalFields();
  const auto start = std::ranges::find(fields, expect.byteOffset % type.stride * 8, &Field::bitOffset);
  if (start == fields.end()) return fmt::format("no value of a {} starts at byte {}", type.name, expect.byteOffset);
  size_t index = expect.byteOffset / type.stride * fields.size() + (start - fields.begin());
  for (const Number& value : expect.values) {
    const uint64_t element = index / fields.size();
    const Field& field = fields[index++ % fields.size()];
    if (element >= actual.resource.elementCount()) {
      return fmt::format("{} has only {} bytes, and the values go past them", actual.resource.name,
                         actual.bytes.size());
    }
    const uint64_t raw = field.load(&actual.bytes[element * type.stride]);
    if (!holds(expect, field, raw, value)) {
      return fmt::format("{}[{}]{}: expected {}{}, got {}", actual.resource.name, element, field.label,
                         kRelations[static_cast<size_t>(expect.comparator)], field.print(field.encode(value)),
                         field.print(raw));
    }
  }
  return std::nullopt;
}

std::optional<std::string> check(const ExpectPixels& expect, Snapshot actual) {
  const Resource& image = actual.resource;
  if (image.type.isCompressed()) return fmt::format("{} is compressed: sample it into another image first", image.name);
  const uint64_t right = uint64_t{expect.x} + expect.width, bottom = uint64_t{expect.y} + expect.height;
  if (right > image.shape.width || bottom > image.shape.height) {
    return fmt::format("the rectangle reaches outside {}, which is {}x{}", image.name, image.shape.width,
                       image.shape.height);
  }
  std::string first;
  uint64_t count = 0;
  for (uint64_t y = expect.y; y < bottom; ++y) {
    for (uint64_t x = expect.x; x < right; ++x) {
      const uint8_t* pixel = &actual.bytes[(y * image.shape.width + x) * image.type.stride];
      if (pixelMatches(expect, image.type, pixel) || count++ > 0) continue;
      first = fmt::format("{}({}, {}): expected {}, got {}", image.name, x, y, fmt::join(expect.color, " "),
                          printPixel(image.type, pixel));
    }
  }
  if (count == 0) return std::nullopt;
  return fmt::format("{} ({} of {} pixels differ)", first, count, uint64_t{expect.width} * expect.height);
}

std::optional<std::string> check(const ExpectSimilar& expect, Snapshot actual, Snapshot other) {
  const Resource &a = actual.resource, &b = other.resource;
  if (expect.measure == ExpectSimilar::Measure::Picture) return firstUnlikePixel(actual, other, expect.limit);
  if (actual.bytes.size() != other.bytes.size()) {
    return fmt::format("{} has {} bytes, but {} has {}", a.name, actual.bytes.size(), b.name, other.bytes.size());
  }
  if (expect.measure == ExpectSimilar::Measure::Bytes) return firstInequality(actual, other);
  const bool histogram = expect.measure == ExpectSimilar::Measure::Histogram;
  if (histogram && !a.type.hasByteChannels()) {
    return fmt::format("histograms need 8-bit channels, but {} is {}", a.name, a.type.name);
  }
  const double distance = histogram ? histogramDistance(actual, other) : rootMeanSquare(actual, other);
  if (distance <= expect.limit) return std::nullopt;
  return fmt::format("the {} between {} and {}: expected at most {}, got {:g}",
                     histogram ? "histogram distance" : "root mean square error", a.name, b.name, expect.limit,
                     distance);
}

}  // namespace lanewise::workload
