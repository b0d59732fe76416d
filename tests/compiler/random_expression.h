// The expressions of random programs, and the state in which they are evaluated.
#pragma once

#include <array>
#include <functional>
#include <random>
#include <span>
#include <string>
#include <vector>

namespace lanewise::test {

inline constexpr uint32_t kVariables = 6;
inline constexpr uint32_t kArrayWords = 9;
inline constexpr uint32_t kMaxLoopDepth = 8;

struct Invocation {
  uint32_t index = 0, x = 0, y = 0, group = 0, global = 0;
  std::array<uint32_t, kVariables> variables{};
  std::array<uint32_t, kArrayWords> array{};
  std::array<uint32_t, kMaxLoopDepth> counters{};
  std::span<const uint32_t> input;
  std::span<uint32_t> output;
};

/// GLSL of type uint, and its value.
struct Expression {
  std::string text;
  std::function<uint32_t(const Invocation&)> value;
};

class ExpressionMaker {
 public:
  explicit ExpressionMaker(uint32_t seed) : random_(seed) {}

  uint32_t below(uint32_t bound) { return random_() % bound; }
  Expression any(int depth = 2);
  Expression constant(uint32_t bound);
  /// The same for a whole workgroup.
  Expression uniform();
  /// Mostly of a shape that the compiler can see through, and often near or past the end of an array.
  Expression index();
  /// GLSL of type bool.
  Expression condition(bool isUniform = false);

  /// The counters of the loops around the expression, and those of them that are the same for a whole workgroup.
  std::vector<uint32_t> counters, uniformCounters;

 private:
  Expression builtIn();
  Expression counter(std::span<const uint32_t> choices);
  Expression combine(size_t op, const Expression& a, const Expression& b);
  Expression load();

  std::mt19937 random_;
};

}  // namespace lanewise::test
