#include "tests/compiler/random_expression.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace lanewise::test {
namespace {

struct Operator {
  const char* format;
  uint32_t (*apply)(uint32_t, uint32_t);
};

int32_t asSigned(uint32_t value) { return static_cast<int32_t>(value); }

#define OPERATOR(format, expression) {format, [](uint32_t a, uint32_t b) -> uint32_t { return (expression); }}
/// The first ones keep an index small, and the very first keep its shape.
constexpr size_t kLinearOperators = 3;
constexpr size_t kIndexOperators = 11;
constexpr size_t kAnd = 3;
constexpr Operator kOperators[] = {
    OPERATOR("({} + {})", a + b),
    OPERATOR("({} - {})", a - b),
    OPERATOR("({} * ({} & 7u))", a*(b & 7)),
    OPERATOR("({} & {})", a& b),
    OPERATOR("({} | {})", a | b),
    OPERATOR("({} ^ {})", a ^ b),
    OPERATOR("min({}, {})", std::min(a, b)),
    OPERATOR("uint(max(int({}), int({})))", std::max(asSigned(a), asSigned(b))),
    OPERATOR("uint(int({}) >> ({} & 3u))", asSigned(a) >> (b & 3)),
    OPERATOR("({} % (({} & 127u) + 1u))", a % ((b & 127) + 1)),
    OPERATOR("uint(int({}) / int(({} & 63u) + 1u))", asSigned(a) / asSigned((b & 63) + 1)),
    OPERATOR("({} * {})", a* b),
    OPERATOR("({} << ({} & 31u))", a << (b & 31)),
    OPERATOR("({} >> ({} & 31u))", a >> (b & 31)),
    OPERATOR("({} / max({}, 1u))", a / std::max(b, 1U)),
    OPERATOR("uint(bitCount({} + {}))", std::popcount(a + b)),
    OPERATOR("uint(float({} & 1023u) * float({} & 255u) + 0.5)", (a & 1023) * (b & 255)),
};
constexpr Operator kComparisons[] = {
    OPERATOR("({} < {})", a < b),
    OPERATOR("(int({}) >= int({}))", asSigned(a) >= asSigned(b)),
    OPERATOR("(({} + {}) % 3u == 0u)", (a + b) % 3 == 0),
    OPERATOR("((({} ^ {}) & 1u) != 0u)", (a ^ b) & 1),
    OPERATOR("((({} - {}) & 31u) != 5u)", ((a - b) & 31) != 5),
};
#undef OPERATOR

Expression apply(const Operator& op, const Expression& a, const Expression& b) {
  return {fmt::format(fmt::runtime(op.format), a.text, b.text),
          [op, a = a.value, b = b.value](const Invocation& self) { return op.apply(a(self), b(self)); }};
}

}  // namespace

Expression ExpressionMaker::combine(size_t op, const Expression& a, const Expression& b) {
  return apply(kOperators[op], a, b);
}

Expression ExpressionMaker::constant(uint32_t bound) {
  const uint32_t value = below(3) == 0 ? (1U << below(std::bit_width(bound))) - below(2) : below(bound);
  return {fmt::format("{}u", value), [value](const Invocation&) { return value; }};
}

Expression ExpressionMaker::builtIn() {
  constexpr std::pair<const char*, uint32_t Invocation::*> kBuiltIns[] = {
      {"gl_LocalInvocationIndex", &Invocation::index},
      {"gl_LocalInvocationID.x", &Invocation::x},
      {"gl_LocalInvocationID.y", &Invocation::y},
      {"global", &Invocation::global}};
  const auto [name, field] = kBuiltIns[below(std::size(kBuiltIns))];
  return {name, [field](const Invocation& self) { return self.*field; }};
}

Expression ExpressionMaker::counter(std::span<const uint32_t> choices) {
  if (choices.empty()) return constant(8);
  const uint32_t depth = choices[below(choices.size())];
  return {fmt::format("i{}", depth), [depth](const Invocation& self) { return self.counters[depth]; }};
}

Expression ExpressionMaker::uniform() {
  const uint32_t word = below(16);
  switch (below(4)) {
    case 0: return {"gl_WorkGroupID.x", [](const Invocation& self) { return self.group; }};
    case 1:
      return {fmt::format("(words[{}] & 63u)", word), [word](const Invocation& self) { return self.input[word] & 63; }};
    case 2: return counter(uniformCounters);
    default: return constant(70);
  }
}

Expression ExpressionMaker::index() {
  Expression result = below(6) == 0 ? uniform() : below(6) == 0 ? combine(kAnd, any(1), constant(1024)) : builtIn();
  for (uint32_t steps = below(4); steps > 0; --steps) {
    const size_t op = below(2) == 0 ? below(kLinearOperators) : below(kIndexOperators);
    result = combine(op, result,
                     below(4) == 0   ? (below(2) == 0 ? builtIn() : counter(counters))
                     : below(2) == 0 ? uniform()
                                     : constant(200));
  }
  return result;
}

/// Adding `zero` keeps glslang from refusing a constant index that is out of bounds.
Expression ExpressionMaker::load() {
  const Expression where = index();
  const auto word = [](const Invocation& self, uint32_t i) { return i < self.input.size() ? self.input[i] : 0; };
  if (below(2) == 0) {
    return {fmt::format("words[zero + {}]", where.text),
            [=](const Invocation& self) { return word(self, where.value(self)); }};
  }
  // Several neighbouring words, at the stride of a vector or a structure.
  const uint32_t stride = 2 + below(5);
  const uint32_t chosen = 1 + below(31);
  std::string text = "(0u";
  for (uint32_t k = 0; k < 5; ++k) {
    if ((chosen >> k & 1) != 0)
      text += fmt::format(" + words[zero + {} * {}u + {}u] * {}u", where.text, stride, k, 2 * k + 1);
  }
  return {text + ")", [=](const Invocation& self) {
            uint32_t sum = 0;
            for (uint32_t k = 0; k < 5; ++k)
              sum += (chosen >> k & 1) * word(self, where.value(self) * stride + k) * (2 * k + 1);
            return sum;
          }};
}

Expression ExpressionMaker::condition(bool isUniform) {
  const Expression a = isUniform ? uniform() : below(3) == 0 ? builtIn() : any(1);
  const Expression b = isUniform || below(2) == 0 ? uniform() : any(0);
  return apply(kComparisons[below(std::size(kComparisons))], a, b);
}

Expression ExpressionMaker::any(int depth) {
  const uint32_t kind = depth > 0 ? below(14) : below(6);
  if (kind < 3) {
    const uint32_t which = below(kVariables);
    return {fmt::format("v{}", which), [which](const Invocation& self) { return self.variables[which]; }};
  }
  if (kind < 6) return kind == 3 ? builtIn() : kind == 4 ? uniform() : counter(counters);
  if (kind == 6 && depth > 1) return load();
  const Expression a = any(depth - 1);
  if (kind == 7) {
    return {fmt::format("array[{} % {}u]", a.text, kArrayWords),
            [a](const Invocation& self) { return self.array[a.value(self) % kArrayWords]; }};
  }
  const Expression b = any(depth - 1);
  if (kind != 8 || depth < 2) return combine(below(std::size(kOperators)), a, b);
  const Expression test = condition();
  return {fmt::format("({} ? {} : {})", test.text, a.text, b.text),
          [=](const Invocation& self) { return test.value(self) != 0 ? a.value(self) : b.value(self); }};
}

}  // namespace lanewise::test
