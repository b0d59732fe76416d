#include "tools/compare/difference.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lanewise::compare {
namespace {

using namespace workload;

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

Limits limitsOf(const Field& field, const Output& output, const Tolerance& overrides) {
  if (field.isInteger()) return {};
  if (field.isFloat()) {
    return {choose(&Tolerance::ulps, output, overrides, field.bits >= 32 ? 16 : 4),
            choose(&Tolerance::absolute, output, overrides, defaultAbsolute(field, output))};
  }
  const double steps = choose(&Tolerance::steps, output, overrides, field.bits >= 8 ? 2 : field.bits >= 4 ? 1 : 0);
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
    if (slack_.empty() && output_.undefinedChannels == 0 && std::ranges::equal(got_, expected_))
      return {.compared = values};
    result_.marks.resize(output_.count);
    for (uint64_t element = 0; element < output_.count; ++element) result_.marks[element] = compareElement(element);
    result_.compared = values - result_.excluded;
    if (result_.atEdges > 0) rejectThickEdges();

    const auto whole = static_cast<double>(output_.width > 0 ? output_.count : result_.compared);
    const bool edgesAllowed =
        static_cast<double>(result_.atEdges) <= whole * choose(&Tolerance::edges, output_, overrides_, 0.02);
    if (!edgesAllowed) {
      if (result_.differing == 0) result_.first = result_.worst = firstAtEdge_;
      result_.differing += std::exchange(result_.atEdges, 0);
      std::ranges::replace(result_.marks, Mark::Edge, Mark::Differs);
    }
    result_.acceptable =
        static_cast<double>(result_.differing) <= whole * choose(&Tolerance::outliers, output_, overrides_, 0);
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
      result_.marks[element] = Mark::Differs;
      --result_.atEdges;
      ++result_.differing;
      for (size_t i = 0; i < fields_.size(); ++i) {
        const uint64_t got = load(got_, element, i), expected = load(expected_, element, i);
        if (!agree(fields_[i], limits_[i], got, expected))
          note({element, i, got, expected, distanceBetween(fields_[i], got, expected)});
      }
    }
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
    return mark;
  }

  Mark compareValue(uint64_t element, size_t index) {
    const Field& field = fields_[index];
    const float slack = slack_.empty() ? 0 : slack_[element * fields_.size() + index];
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
    if (slack > 0 && std::abs(field.decode(got) - field.decode(expected)) <= slack) {
      ++result_.withinSlack;
      return Mark::Agrees;
    }
    if (output_.rasterized && isAmongNeighbours(got, expected_, element, index) &&
        isAmongNeighbours(expected, got_, element, index)) {
      if (firstAtEdge_.distance == 0) firstAtEdge_ = mismatch;
      return Mark::Edge;
    }
    note(mismatch);
    return Mark::Differs;
  }

  // Where an edge moves by less than a pixel, a pixel takes the value of a neighbour, or with multisampling, a mixture.
  bool isAmongNeighbours(uint64_t value, std::span<const uint8_t> image, uint64_t element, size_t index) const {
    const Field& field = fields_[index];
    const uint64_t width = output_.width, x = element % width, y = element / width;
    bool below = false, above = false;
    for (uint64_t row = y - (y > 0); row <= y + 1 && row < output_.count / width; ++row) {
      for (uint64_t column = x - (x > 0); column <= x + 1 && column < width; ++column) {
        const uint64_t neighbour = load(image, row * width + column, index);
        if (agree(field, limits_[index], value, neighbour)) return true;
        below |= !field.isInteger() && field.decode(neighbour) < field.decode(value);
        above |= field.decode(neighbour) > field.decode(value);
      }
    }
    return below && above;
  }

  const Output& output_;
  const std::vector<Field>& fields_;
  std::span<const uint8_t> got_, expected_;
  const Slack& slack_;
  const Tolerance& overrides_;
  std::vector<Limits> limits_;
  Mismatch firstAtEdge_;
  Difference result_;
};

}  // namespace

Difference compareOutput(const Output& output, std::span<const uint8_t> got, std::span<const uint8_t> expected,
                         const Slack& slack, const Tolerance& overrides) {
  return Comparer(output, got, expected, slack, overrides).run();
}

void widen(Slack& slack, const Output& output, std::span<const uint8_t> original, std::span<const uint8_t> probed,
           Probe::Kind kind) {
  if (std::ranges::equal(original, probed)) return;
  const std::vector<Field>& fields = output.type.fields;
  slack.resize(output.count * fields.size());
  for (uint64_t i = 0; i < slack.size(); ++i) {
    const Field& field = fields[i % fields.size()];
    const uint64_t offset = i / fields.size() * output.type.stride, a = field.load(&original[offset]),
                   b = field.load(&probed[offset]);
    if (distanceBetween(field, a, b) == 0) continue;
    // The two drivers may each be off by the allowed error, in opposite directions.
    const auto spread = static_cast<float>(2 * std::abs(field.decode(a) - field.decode(b)));
    if (kind == Probe::Kind::Rounding) {
      slack[i] = std::isnan(spread) ? INFINITY : std::max(slack[i], spread);
    } else if (!agree(field, limitsOf(field, output, {}), a, b)) {
      slack[i] = INFINITY;
    }
  }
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
