#include "command/compare/difference.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lanewise::compare {
namespace {

using namespace workload;

// A chaotic value may be this many times as far off as the largest slack at or beside it.
constexpr double kChaoticReach = 64;
// No more than this share of an output may be chaotic.
constexpr double kChaoticShare = 0.02;
// This many chaotic values among nine neighbours are a patch, which chance does not explain.
constexpr int kPatch = 7;

// The tolerance of one field, with nothing left open.
struct Limits {
  double distance = 0;  // In ULPs or steps.
  double absolute = 0;
};

double choose(std::optional<double> Tolerance::* limit, const Output& output, const Tolerance& overrides,
              double fallback) {
  return (overrides.*limit).value_or((output.tolerance.*limit).value_or(fallback));
}

double defaultAbsolute(const Field& field, const Output& output) {
  if (field.bits == 64) return 1e-12;
  if (!output.rasterized) return 1e-6;
  // Interpolation depends on how finely a driver snaps vertices, which moves results by far more than rounding does.
  return output.type.hasDepth ? 1e-4 : 1e-3;
}

Leeway leewayOf(const Output& output, const Tolerance& overrides) {
  return overrides.isStrict ? Leeway() : output.leeway;
}

Limits limitsOf(const Field& field, const Output& output, const Tolerance& overrides) {
  if (field.isInteger()) return {};
  const Leeway leeway = leewayOf(output, overrides);
  const auto bits = static_cast<int>(field.bits);
  if (field.isFloat()) {
    const int fraction = bits == 64 ? 52 : bits == 32 ? 23 : field.isBfloat ? 7 : bits == 16 ? 10 : bits - 5;
    // Whoever states one limit for floats does not mean a wide default of the other to hide differences.
    const bool isStated = overrides.ulps || overrides.absolute;
    return {choose(&Tolerance::ulps, output, overrides,
                   std::max(bits >= 32 ? 16.0 : 4.0, isStated ? 0 : std::ldexp(leeway.share, fraction))),
            choose(&Tolerance::absolute, output, overrides,
                   std::max(defaultAbsolute(field, output), isStated ? 0 : leeway.absolute))};
  }
  const double usual = bits >= 8 ? 2 : bits >= 4 ? 1 : 0;
  const double steps =
      choose(&Tolerance::steps, output, overrides, std::max(usual, std::ldexp(leeway.share, std::min(bits, 16))));
  // A step of a wider channel counts as that of a 16-bit one.
  return {field.bits > 16 ? std::ldexp(steps, static_cast<int>(field.bits) - 16) : steps};
}

double distanceBetween(const Field& field, uint64_t a, uint64_t b) {
  if (a == b) return 0;
  const uint64_t sign = uint64_t{1} << (field.bits - 1);
  if (field.isFloat()) {
    const bool nanA = std::isnan(field.decode(a)), nanB = std::isnan(field.decode(b));
    if (nanA || nanB) return nanA && nanB ? 0 : INFINITY;
    if (std::isinf(field.decode(a)) || std::isinf(field.decode(b))) return INFINITY;
  }
  // Maps the bits onto unsigned integers that are in the order of the values.
  const auto rank = [&](uint64_t raw) {
    if (field.numeric == Numeric::Float) return raw & sign ? sign - (raw ^ sign) : sign + raw;
    return field.isSigned() ? raw ^ sign : raw;
  };
  return static_cast<double>(std::max(rank(a), rank(b)) - std::min(rank(a), rank(b)));
}

bool agree(const Field& field, const Limits& limits, uint64_t a, uint64_t b) {
  return distanceBetween(field, a, b) <= limits.distance ||
         (field.isFloat() && std::abs(field.decode(a) - field.decode(b)) <= limits.absolute);
}

bool isWithin(const Field& field, uint64_t a, uint64_t b, double slack) {
  return std::isinf(slack) || (slack > 0 && std::abs(field.decode(a) - field.decode(b)) <= slack);
}

// In the sample programs, correct drivers differ at most four times as often in one direction as in the other.
constexpr uint64_t kOneSided = 20;

class Comparer {
 public:
  Comparer(const Output& output, std::span<const uint8_t> got, std::span<const uint8_t> expected, const Slack& slack,
           const Tolerance& overrides)
      : output_(output),
        fields_(output.type.fields),
        got_(got),
        expected_(expected),
        slack_(slack),
        overrides_(overrides) {
    for (const Field& field : fields_) limits_.push_back(limitsOf(field, output, overrides));
  }

  Difference run() {
    const uint64_t values = output_.count * fields_.size();
    if (slack_.values.empty() && output_.undefinedChannels == 0 && std::ranges::equal(got_, expected_))
      return {.compared = values};
    result_.marks.resize(output_.count);
    const bool isPlain = slack_.values.empty() && output_.undefinedChannels == 0;
    for (uint64_t element = 0, stride = output_.type.stride; element < output_.count; ++element) {
      if (!isPlain || std::memcmp(&got_[element * stride], &expected_[element * stride], stride) != 0)
        result_.marks[element] = compareElement(element);
    }
    result_.compared = values - result_.excluded;
    if (result_.atEdges > 0) rejectThickEdges();
    if (result_.chaotic > 0) rejectUnlikelyChaos();

    const auto whole = static_cast<double>(output_.width > 0 ? output_.count : result_.compared);
    const Leeway leeway = leewayOf(output_, overrides_);
    const bool isBiased = leeway.patch > 0 && leansOneWay(leeway.patch * leeway.patch);
    const bool edgesAllowed =
        static_cast<double>(result_.atEdges) <=
        whole * choose(&Tolerance::edges, output_, overrides_, isBiased ? 0 : std::max(0.02, leeway.edges));
    if (!edgesAllowed) {
      if (result_.differing == 0) result_.first = result_.worst = firstAtEdge_;
      result_.differing += std::exchange(result_.atEdges, 0);
      std::ranges::replace(result_.marks, Mark::Edge, Mark::Differs);
    }
    const bool areScattered = leeway.patch > 0 && !isBiased && result_.differing > 0 && largestPatch() < leeway.patch;
    result_.acceptable = static_cast<double>(result_.differing) <=
                         whole * choose(&Tolerance::outliers, output_, overrides_, areScattered ? leeway.outliers : 0);
    return std::move(result_);
  }

 private:
  uint64_t load(std::span<const uint8_t> bytes, uint64_t element, size_t field) const {
    return fields_[field].load(&bytes[element * output_.type.stride]);
  }

  // In a detailed image nearly any value lies between its neighbours. An edge is thin, though: some pixel beside it
  // agrees.
  void rejectThickEdges() {
    const uint64_t width = output_.width;
    for (uint64_t element = width; element + width < output_.count; ++element) {
      bool thick = result_.marks[element] == Mark::Edge && element % width > 0 && element % width + 1 < width;
      for (uint64_t i = 0; thick && i < 9; ++i)
        thick = result_.marks[element - width - 1 + i / 3 * width + i % 3] >= Mark::Edge;
      if (!thick) continue;
      --result_.atEdges;
      reject(element);
    }
  }

  // Drivers that round or sample differently make some pixels lighter and others darker. A fault tends to do one of the
  // two. It takes more than `fewest` pixels to tell.
  bool leansOneWay(uint64_t fewest) const {
    uint64_t lighter = 0, darker = 0;
    for (uint64_t element = 0; element < output_.count; ++element) {
      if (result_.marks[element] < Mark::Edge) continue;
      double change = 0;
      for (size_t i = 0; i < fields_.size(); ++i)
        change += fields_[i].decode(load(got_, element, i)) - fields_[i].decode(load(expected_, element, i));
      ++(change > 0 ? lighter : darker);
    }
    return std::max(lighter, darker) > fewest + kOneSided * std::min(lighter, darker);
  }

  // The side of the largest square of pixels that all differ.
  uint32_t largestPatch() const {
    std::vector<uint32_t> sides(output_.width + 1);  // Of the squares that end at each column, from 1 on.
    uint32_t largest = 0;
    for (uint64_t row = 0; row < output_.count; row += output_.width) {
      for (uint32_t x = 1, diagonal = 0; x <= output_.width; ++x) {
        const bool differs = result_.marks[row + x - 1] == Mark::Differs;
        diagonal = std::exchange(sides[x], differs ? std::min({diagonal, sides[x - 1], sides[x]}) + 1 : 0);
        largest = std::max(largest, sides[x]);
      }
    }
    return largest;
  }

  // Chance puts a correct driver outside the slack about as often as it puts the probes there, and in scattered places.
  void rejectUnlikelyChaos() {
    const auto fields = static_cast<double>(output_.width > 0 ? 1 : fields_.size());
    const bool tooMany =
        chaoticValues_ > slack_.escapes ||
        static_cast<double>(result_.chaotic) > kChaoticShare * fields * static_cast<double>(output_.count);
    std::vector<uint64_t> rejected;
    for (uint64_t element = 0; element < output_.count; ++element) {
      if (result_.marks[element] != Mark::Chaotic) continue;
      int near = 0;
      forEachNeighbour(element, [&](uint64_t other) { near += result_.marks[other] == Mark::Chaotic; });
      if (tooMany || near >= kPatch) rejected.push_back(element);
    }
    result_.chaotic -= rejected.size();
    for (const uint64_t element : rejected) reject(element);
  }

  void reject(uint64_t element) {
    result_.marks[element] = Mark::Differs;
    if (output_.width > 0) ++result_.differing;
    for (size_t i = 0; i < fields_.size(); ++i) {
      const uint64_t got = load(got_, element, i), expected = load(expected_, element, i);
      if (output_.isUndefined(fields_[i]) || agree(fields_[i], limits_[i], got, expected) ||
          isWithin(fields_[i], got, expected, slackAt(element, i)))
        continue;
      if (output_.width == 0) ++result_.differing;
      note({element, i, got, expected, distanceBetween(fields_[i], got, expected)});
    }
  }

  // Visits the 3 by 3 pixels around one, or the nine elements of a buffer.
  template <class Visit>
  void forEachNeighbour(uint64_t element, Visit visit) const {
    const uint64_t width = output_.width > 0 ? output_.width : output_.count, reach = output_.width > 0 ? 1 : 4;
    const uint64_t x = element % width, y = element / width;
    for (uint64_t row = y - (y > 0); row <= y + 1 && row < output_.count / width; ++row) {
      for (uint64_t column = x - std::min(x, reach); column <= x + reach && column < width; ++column)
        visit(row * width + column);
    }
  }

  float slackAt(uint64_t element, size_t index) const {
    return slack_.values.empty() ? 0 : slack_.values[element * fields_.size() + index];
  }

  double largestSlackAround(uint64_t element, size_t index) const {
    float largest = 0;
    forEachNeighbour(element, [&](uint64_t other) {
      if (const float slack = slackAt(other, index); std::isfinite(slack)) largest = std::max(largest, slack);
    });
    return largest;
  }

  void note(const Mismatch& mismatch) {
    if (result_.first.distance == 0 || mismatch.element < result_.first.element) result_.first = mismatch;
    if (mismatch.distance > result_.worst.distance) result_.worst = mismatch;
  }

  Mark compareElement(uint64_t element) {
    Mark mark = Mark::Agrees;
    for (size_t i = 0; i < fields_.size(); ++i) {
      const Mark next = compareValue(element, i);
      if (output_.width == 0 && next == Mark::Differs) ++result_.differing;
      mark = std::max(mark, next);
    }
    if (output_.width > 0 && mark == Mark::Differs) ++result_.differing;
    if (mark == Mark::Edge) ++result_.atEdges;
    if (mark == Mark::Chaotic) ++result_.chaotic;
    return mark;
  }

  Mark compareValue(uint64_t element, size_t index) {
    const Field& field = fields_[index];
    const float slack = slackAt(element, index);
    const bool unwritten = output_.isUndefined(field);
    if (unwritten || std::isinf(slack)) {
      ++result_.excluded;
      return unwritten ? Mark::Agrees : Mark::Excluded;
    }
    const uint64_t got = load(got_, element, index), expected = load(expected_, element, index);
    const Mismatch mismatch{element, index, got, expected, distanceBetween(field, got, expected)};
    if (field.isFloat() && mismatch.distance <= limits_[index].distance)
      result_.largestUlps = std::max(result_.largestUlps, mismatch.distance);
    if (agree(field, limits_[index], got, expected)) return Mark::Agrees;
    if (isWithin(field, got, expected, slack)) {
      ++result_.withinSlack;
      return Mark::Agrees;
    }
    if (output_.rasterized && isAmongNeighbours(got, expected_, element, index) &&
        isAmongNeighbours(expected, got_, element, index)) {
      if (firstAtEdge_.distance == 0) firstAtEdge_ = mismatch;
      return Mark::Edge;
    }
    if (slack_.escapes > 0 && isWithin(field, got, expected, kChaoticReach * largestSlackAround(element, index))) {
      ++chaoticValues_;
      return Mark::Chaotic;
    }
    note(mismatch);
    return Mark::Differs;
  }

  // Where an edge moves by less than a pixel, a pixel takes the value of a neighbour, or with multisampling, a mixture.
  bool isAmongNeighbours(uint64_t value, std::span<const uint8_t> image, uint64_t element, size_t index) const {
    const Field& field = fields_[index];
    bool same = false, below = false, above = false;
    forEachNeighbour(element, [&](uint64_t other) {
      const uint64_t neighbour = load(image, other, index);
      same |= agree(field, limits_[index], value, neighbour);
      below |= !field.isInteger() && field.decode(neighbour) < field.decode(value);
      above |= field.decode(neighbour) > field.decode(value);
    });
    return same || (below && above);
  }

  const Output& output_;
  const std::vector<Field>& fields_;
  std::span<const uint8_t> got_, expected_;
  const Slack& slack_;
  const Tolerance& overrides_;
  std::vector<Limits> limits_;
  Mismatch firstAtEdge_;
  uint64_t chaoticValues_ = 0;
  Difference result_;
};

}  // namespace

Difference compareOutput(const Output& output, std::span<const uint8_t> got, std::span<const uint8_t> expected,
                         const Slack& slack, const Tolerance& overrides) {
  return Comparer(output, got, expected, slack, overrides).run();
}

uint64_t widen(Slack& slack, const Output& output, std::span<const uint8_t> original, std::span<const uint8_t> probed,
               Probe::Kind kind) {
  if (std::ranges::equal(original, probed)) return 0;
  const std::vector<Field>& fields = output.type.fields;
  slack.values.resize(output.count * fields.size());
  uint64_t uncovered = 0;
  for (uint64_t i = 0; i < slack.values.size(); ++i) {
    const Field& field = fields[i % fields.size()];
    const uint64_t offset = i / fields.size() * output.type.stride, a = field.load(&original[offset]),
                   b = field.load(&probed[offset]);
    if (distanceBetween(field, a, b) == 0) continue;
    float& value = slack.values[i];
    const bool covered = isWithin(field, a, b, value) || agree(field, limitsOf(field, output, {}), a, b);
    if (!covered) ++uncovered;
    // The two drivers may each be off by the allowed error, in opposite directions.
    const auto spread = static_cast<float>(2 * std::abs(field.decode(a) - field.decode(b)));
    if (kind != Probe::Kind::Undefined) {
      value = std::isnan(spread) ? INFINITY : std::max(value, spread);
    } else if (!covered) {
      value = INFINITY;
    }
  }
  return uncovered;
}

std::string describe(const Output& output, const Mismatch& mismatch) {
  const Field& field = output.type.fields[mismatch.field];
  const std::string place =
      output.width > 0 ? fmt::format("pixel ({}, {})", mismatch.element % output.width, mismatch.element / output.width)
                       : fmt::format("element [{}]", mismatch.element);
  const std::string ulps =
      field.isFloat() && std::isfinite(mismatch.distance) ? fmt::format(" ({:.0f} ULPs)", mismatch.distance) : "";
  return fmt::format("{}{}: got {}, expected {}{}", place, field.label, field.print(mismatch.got),
                     field.print(mismatch.expected), ulps);
}

}  // namespace lanewise::compare
