#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "tests/operations/expressions.h"

namespace lanewise::test {
namespace {

using std::numbers::pi;
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct Format {
  int bits, fractionBits, minExponent;

  double ulp(double x) const {
    return std::ldexp(1, std::max(x == 0 ? minExponent : std::ilogb(x), minExponent) - fractionBits);
  }
  double largest() const { return std::ldexp(2 - std::ldexp(1, -fractionBits), 1 - minExponent); }
  double round(double x) const {
    if (bits == 64 || !std::isfinite(x)) return x;
    const double rounded = std::nearbyint(x / ulp(x)) * ulp(x);
    return std::abs(rounded) > largest() ? rounded * kInfinity : rounded;
  }
};
constexpr Format kHalf{16, 10, -14};
constexpr Format kSingle{32, 23, -126};
constexpr Format kDouble{64, 52, -1022};

using Function = double (*)(double x, double y, double z, const Format& f);
#define OF(expression)                                                                \
  []([[maybe_unused]] double x, [[maybe_unused]] double y, [[maybe_unused]] double z, \
     [[maybe_unused]] const Format& f) -> double { return (expression); }

struct Case {
  std::string glsl;
  Function exact;
  /// In ULP, or as an absolute error if it is negative. Without one, the result is `exact`, correctly rounded.
  Function bound = nullptr;
};

std::array<double, 3> operandsOf(const Row& row) { return std::bit_cast<std::array<double, 3>>(row); }

/// The error as a share of the bound.
double errorOf(const Case& each, const Row& row, double got, const Format& format) {
  const auto [x, y, z] = operandsOf(row);
  const double exact = each.exact(x, y, z, format);
  if (std::isnan(exact) || std::isnan(got)) return std::isnan(exact) && std::isnan(got) ? 0 : kInfinity;
  if (got == format.round(exact)) return each.bound || std::signbit(got) == std::signbit(exact) ? 0 : kInfinity;
  if (!each.bound || std::isinf(exact)) return kInfinity;
  const double bound = each.bound(x, y, z, format);
  return std::abs(got - exact) / (bound < 0 ? -bound : bound * format.ulp(exact));
}

void check(const Format& format, const std::vector<Row>& rows, const std::vector<Case>& cases,
           const std::string& prologue = {}) {
  Expressions shader{fmt::format(R"(#define T float{0}_t
    #define BITS {0}
    #define V2 f{0}vec2
    #define V3 f{0}vec3
    #define M(size) f{0}mat##size
    T x = T(uint64BitsToDouble(a)), y = T(uint64BitsToDouble(b)), z = T(uint64BitsToDouble(c));{1})",
                                 format.bits, prologue)};
  for (const Case& each : cases) shader.expressions.push_back("doubleBitsToUint64(double(" + each.glsl + "))");
  const Results results = evaluate(shader, rows);
  for (size_t k = 0; k < cases.size(); ++k) {
    std::pair<double, size_t> worst{0, 0};
    for (size_t i = 0; i < rows.size(); ++i) {
      worst = std::max(worst, {errorOf(cases[k], rows[i], std::bit_cast<double>(results[k][i]), format), i});
    }
    const auto [x, y, z] = operandsOf(rows[worst.second]);
    CHECK_MESSAGE(worst.first <= 1, fmt::format("{} of {} bits is worst at {}, {}, {}: {}", cases[k].glsl, format.bits,
                                                x, y, z, std::bit_cast<double>(results[k][worst.second])));
  }
}

std::vector<Row> edgeRows(const Format& f) {
  std::vector<uint64_t> values{std::bit_cast<uint64_t>(kNan)};
  const double normal = std::ldexp(1, f.minExponent);
  for (const double value :
       {0.0, f.ulp(0), normal - f.ulp(0), normal, 0.3, 0.5, 1.0, 1.5, 2.5, 100.25, 3e4, f.largest(), kInfinity}) {
    for (const double sign : {1, -1}) values.push_back(std::bit_cast<uint64_t>(sign * f.round(value)));
  }
  return allPairs(values);
}

/// Operands that `shape` makes from a number spread evenly over [-1, 1].
std::vector<Row> randomRows(const Format& format, double (*shape)(double), size_t count = 20000) {
  std::mt19937_64 random(count);
  std::vector<Row> rows(count);
  for (Row& row : rows) {
    for (uint64_t& operand : row) {
      operand = std::bit_cast<uint64_t>(format.round(shape(std::ldexp(static_cast<int64_t>(random()), -63))));
    }
  }
  return rows;
}

double exponentOf(double x) { return x == 0 || !std::isfinite(x) ? 0 : std::ilogb(x) + 1; }
double saturated(double x, double low, double high) {
  return std::isnan(x) ? 0 : std::clamp(std::trunc(x), low, high) + 0;
}
int wideExponent(double y, const Format& f) {
  return static_cast<int>(saturated(y, -300, 300)) * (f.bits == 64 ? 20 : 2);
}

TEST_CASE("exact float operations give IEEE 754's result for zeros, denormals, infinities and NaN") {
  const std::vector<Case> cases{
      {"x + y", OF(x + y)},
      {"x - y", OF(x - y)},
      {"x * y", OF(x * y)},
      {"x / y", OF(x / y)},
      {"-x", OF(-x)},
      {"abs(x)", OF(std::abs(x))},
      {"sqrt(x)", OF(std::sqrt(x))},
      {"floor(x)", OF(std::floor(x))},
      {"ceil(x)", OF(std::ceil(x))},
      {"trunc(x)", OF(std::trunc(x))},
      {"roundEven(x)", OF(std::nearbyint(x))},
      {"round(x)", OF(std::nearbyint(x))},
      {"fract(x)", OF(x - std::floor(x))},
      {"sign(x)", OF(std::isnan(x) ? 0 : std::copysign(x != 0 ? 1 : 0, x))},
      {"sign(-x)", OF(std::isnan(x) ? 0 : std::copysign(x != 0 ? 1 : 0, -x))},
      {"step(x, y)", OF(y < x ? 0 : 1)},
      {"min(x, y)", OF(x < y || std::isnan(y) ? x : y)},
      {"max(x, y)", OF(x > y || std::isnan(y) ? x : y)},
      {"clamp(x, y, z) + T(0)", OF(std::fmin(std::fmax(x, y), z) + 0)},
      {"max(T(1), x)", OF(std::fmax(1, x))},
      {"clamp(x, T(0.5), T(2))", OF(std::fmin(std::fmax(x, 0.5), 2))},
      {"mod(x, y)", OF(x - f.round(y * std::floor(f.round(x / y))))},
      {"unfused", OF(f.round(x * y) + z)},
      {"int(x < y) + 2 * int(x <= y) + 4 * int(x == y) + 8 * int(x != y) + 16 * int(x > y) + 32 * int(x >= y)",
       OF((x < y) + 2 * (x <= y) + 4 * (x == y) + 8 * (x != y) + 16 * (x > y) + 32 * (x >= y))},
      {"int(isnan(x)) + 2 * int(isinf(x))", OF(std::isnan(x) + 2 * std::isinf(x))},
      {"fraction", OF(std::modf(x, &y))},
      {"whole", OF(std::trunc(x))},
      {"significand", OF(std::ldexp(x, -exponentOf(x)))},
      {"exponent", OF(exponentOf(x))},
      {"ldexp(x, clamp(int(y), -300, 300) * (BITS == 64 ? 20 : 2))", OF(std::ldexp(x, wideExponent(y, f)))},
      {"T(int8_t(x))", OF(saturated(x, -128, 127))},
      {"T(uint16_t(x))", OF(saturated(x, 0, 65535))},
      {"T(int(x))", OF(saturated(x, -0x1p31, 0x1p31 - 1))},
      {"T(uint(x))", OF(saturated(x, 0, 0x1p32 - 1))},
      {"T(int64_t(x))", OF(saturated(x, -0x1p63, 0x1p63))},
      {"T(uint64_t(x))", OF(saturated(x, 0, 0x1p64))},
      {"float16_t(x)", OF(kHalf.round(x))},
      {"float(x)", OF(kSingle.round(x))},
  };
  for (const Format& format : {kHalf, kSingle, kDouble}) {
    check(format, edgeRows(format), cases,
          "T whole, fraction = modf(x, whole); int exponent; T significand = frexp(x, exponent);"
          "precise T unfused = x * y + z;");
  }
}

TEST_CASE("a vector over a scalar is as good as a division, even where the scalar's reciprocal is out of range") {
  check(kSingle, edgeRows(kSingle), {{"(V2(z, x) / y).y", OF(x / y), OF(1.5)}});
  check(kSingle, {std::bit_cast<Row>(std::array{0x1p-70, 0x1p-65, 0.0})},
        {{"inverse(M(2)(x, z, z, y))[0].x", OF(1 / x), OF(1.5)}});
}

TEST_CASE("a power of 0 and a packed NaN are numbers") {
  check(kSingle, edgeRows(kSingle),
        {{"pow(x, T(0))", OF(x != 0)},
         {"y == 0 ? pow(x, y) : 2", OF(y == 0 ? x != 0 : 2)},
         {"isnan(x) ? packSnorm2x16(V2(x)) | packSnorm4x8(vec4(x)) | packUnorm2x16(V2(x)) : 1", OF(!std::isnan(x))}});
}

TEST_CASE("a sum of a product is fused") {
  check(kSingle,
        randomRows(
            kSingle, [](double t) { return 4 * t; }, 500),
        {{"x * y + z", OF(std::fmaf(x, y, z))},
         {"z - x * y", OF(std::fmaf(-x, y, z))},
         {"(V2(x, y) * y - V2(z)).x", OF(std::fmaf(x, y, -z))},
         {"fma(x, y, z)", OF(std::fmaf(x, y, z))}});
}

// The bounds from here on are those of docs/shaders.md, and none is looser than Vulkan's.

double logBound(double x) { return x >= 0.5 && x <= 2 ? -0x1p-22 : 3; }

TEST_CASE("exponentials and logarithms of floats keep their bounds over the whole range") {
  check(kSingle, randomRows(kSingle, [](double t) { return 87 * t * t * t; }),
        {{"exp2(x)", OF(std::exp2(x)), OF(3)},
         {"exp(x)", OF(std::exp(x)), OF(3 + 2 * std::abs(x))},
         {"sinh(x)", OF(std::sinh(x)), OF(6 + 2 * std::abs(x))},
         {"cosh(x)", OF(std::cosh(x)), OF(4 + 2 * std::abs(x))},
         {"tanh(x)", OF(std::tanh(x)), OF(4)},
         {"asinh(x)", OF(std::asinh(x)), OF(std::abs(x) < 1 ? -0x1p-21 : 4)},
         {"atan(x)", OF(std::atan(x)), OF(16)},
         {"atan(x, y)", OF(std::atan2(x, y)), OF(16)}});
  check(kSingle, randomRows(kSingle, [](double t) { return std::exp2(126 * t * t * t * t * t); }),
        {{"log2(x)", OF(std::log2(x)), OF(logBound(x))},
         {"log(x)", OF(std::log(x)), OF(logBound(x))},
         {"inversesqrt(x)", OF(1 / std::sqrt(x)), OF(2)},
         {"acosh(x)", OF(std::acosh(x)), OF(x < 2 ? -0x1p-21 : 4)},
         {"asinh(x)", OF(std::asinh(x)), OF(x < 1 ? -0x1p-21 : 4)}});
}

TEST_CASE("sinh and cosh overflow where their formulas do") {
  const auto aroundTheLimit = [](double t) { return std::copysign(88 + std::ceil(std::abs(t) * 8) / 4, t); };
  check(kSingle, randomRows(kSingle, aroundTheLimit, 100),
        {{"isinf(sinh(x))", OF(std::abs(x) > 88.72)}, {"isinf(cosh(x))", OF(std::abs(x) > 88.72)}});
}

TEST_CASE("trigonometry and powers of floats keep their bounds") {
  check(kSingle, randomRows(kSingle, [](double t) { return 1e5 * std::pow(t, 9); }),
        {{"sin(x)", OF(std::sin(x)), OF(-0x1p-22)},
         {"cos(x)", OF(std::cos(x)), OF(-0x1p-21)},
         {"tan(x)", OF(std::tan(x)), OF(-0x1p-21 / std::pow(std::cos(x), 2))},
         {"radians(x)", OF(x * pi / 180), OF(2)},
         {"degrees(x)", OF(x * 180 / pi), OF(2)}});
  check(kSingle, randomRows(kSingle, [](double t) { return t; }),
        {{"asin(x)", OF(std::asin(x)), OF(8)},
         {"acos(x)", OF(std::acos(x)), OF(8)},
         {"atanh(x)", OF(std::atanh(x)), OF(std::abs(x) < 0.5 ? -0x1p-22 : 4)},
         {"pow(abs(x), 4 * y)", OF(std::pow(std::abs(x), 4 * y)), OF(4 + 4 * std::abs(4 * y * std::log2(std::abs(x))))},
         {"pow(x, 5)", OF(std::pow(x, 5)), OF(4)},
         {"(V3(x, z, 1) / y).y", OF(z / y), OF(1.5)}});
}

TEST_CASE("functions of halves are within one ULP") {
  const Function one = OF(1);
  check(kHalf,
        randomRows(
            kHalf, [](double t) { return 10 * t * t * t; }, 2000),
        {{"exp(x)", OF(std::exp(x)), one},
         {"log2(x)", OF(std::log2(x)), one},
         {"sin(x)", OF(std::sin(x)), one},
         {"cos(x)", OF(std::cos(x)), OF(-0x1p-11)},
         {"asin(x)", OF(std::asin(x)), one},
         {"acos(x)", OF(std::acos(x)), one},
         {"atan(x, y)", OF(std::atan2(x, y)), one},
         {"tanh(x)", OF(std::tanh(x)), one},
         {"inversesqrt(x)", OF(1 / std::sqrt(x)), one},
         {"length(V3(x, y, z))", OF(std::hypot(x, y, z)), one}});
}

double flushed(double x) { return std::abs(x) < 0x1p-126 ? 0 : x; }

TEST_CASE("elementary functions are sane at zeros, denormals, huge arguments, infinities and NaN") {
  const Function near = OF(256);
  check(kSingle, edgeRows(kSingle),
        {{"exp2(x)", OF(flushed(std::exp2(x))), near},
         {"exp(x)", OF(flushed(std::exp(x))), near},
         {"log2(x)", OF(std::log2(x < 0 ? x : flushed(x))), near},
         {"log(x)", OF(std::log(x < 0 ? x : flushed(x))), near},
         {"pow(0, abs(x) + 1)", OF(std::pow(0, std::abs(x) + 1))},
         {"exp2(floor(x))", OF(flushed(std::exp2(std::floor(x))))},
         {"abs(sin(x)) <= 1 && abs(cos(x)) <= 1", OF(std::isfinite(x))},
         {"cos(x - x) + sin(x - x) + log(x - x + 1)", OF(x - x + 1)},
         {"asin(x)", OF(std::asin(x)), near},
         {"acos(x)", OF(std::acos(x)), near},
         {"atan(x, y)", OF(std::atan2(x, y)), near},
         {"sinh(x)", OF(std::sinh(x)), near},
         {"cosh(x)", OF(std::cosh(x)), near},
         {"tanh(x)", OF(std::tanh(x)), near},
         {"asinh(x)", OF(std::asinh(x)), OF(-1e-4)},
         {"acosh(x)", OF(std::acosh(x)), near},
         {"atanh(x)", OF(std::atanh(x)), OF(-1e-6)}});
}

double smoothStep(double t) { return t * t * (3 - 2 * t); }
double refracted(double cosine, double eta, double incident, double normal) {
  return eta * incident - (eta * cosine + std::sqrt(1 - eta * eta * (1 - cosine * cosine))) * normal;
}

TEST_CASE("geometric functions and matrix products follow their formulas at every width") {
  const Function close = OF(-32 * f.ulp(1));
  const std::vector<Case> cases{
      {"mix(x, y, z)", OF(x * (1 - z) + y * z), close},
      {"smoothstep(T(-0.5), T(0.75), x)", OF(smoothStep(std::clamp((x + 0.5) / 1.25, 0.0, 1.0))), close},
      {"dot(u, v)", OF(x * y + y * z + z * x), close},
      {"distance(u, v)", OF(std::hypot(x - y, y - z, z - x)), close},
      {"length(x)", OF(std::abs(x))},
      {"normalize(u).y", OF(y / std::hypot(x, y, z)), close},
      {"cross(u, v).y", OF(z * y - x * x), close},
      {"faceforward(u, V3(1, 0, 0), v).z", OF(y < 0 ? z : -z)},
      {"reflect(u, v).x", OF(x - 2 * (x * y + y * z + z * x) * y), close},
      {"refract(u, V3(0, 1, 0), T(0.5)).y", OF(refracted(y, 0.5, y, 1)), close},
      {"refract(u * T(0.25), V3(0, 1, 0), T(2)).x", OF(0)},
      {"(M(2x3)(u, v) * V2(x, 2))[2]", OF(z * x + x * 2), close},
      {"(u * M(2x3)(u, v))[1]", OF(x * y + y * z + z * x), close},
      {"(M(2x3)(u, v) * transpose(M(2x3)(v, u)))[2][1]", OF(y * x + z * z), close},
      {"outerProduct(u, V2(y, 3))[0][2]", OF(z * y)},
      {"determinant(M(2)(x, y, z, 1))", OF(x - y * z), close},
      {"determinant(M(3)(u, v, V3(0, 0, 1)))", OF(x * z - y * y), close},
      {"determinant(M(4)(0, x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 1, 1, 1, 1))", OF(-x * y * z), close},
      {"inverse(M(2)(2, y, z, 1))[1][0]", OF(-z / (2 - y * z)), close},
      {"(inverse(m) * m)[1][1]", OF(1), close},
      {"(inverse(m) * m)[3][2]", OF(0), close},
  };
  for (const Format& format : {kHalf, kSingle, kDouble}) {
    check(format,
          randomRows(
              format, [](double t) { return t; }, 200),
          cases, "V3 u = V3(x, y, z), v = u.yzx; M(4) m = M(4)(4, u, x, 4, y, z, v, 4, z, y, 4, x);");
  }
}

double normalized(double x, double least, double scale) {
  return std::nearbyint(kSingle.round(std::clamp(x, least, 1.0) * scale));
}

TEST_CASE("packing rounds and clamps each field, and unpacking scales it back") {
  check(kSingle,
        randomRows(
            kSingle, [](double t) { return 1.2 * t; }, 500),
        {{"packUnorm4x8(vec4(x, y, z, 0))",
          OF(normalized(x, 0, 255) + 256 * normalized(y, 0, 255) + 65536 * normalized(z, 0, 255))},
         {"int(packSnorm2x16(vec2(x, y))) >> 16", OF(normalized(y, -1, 32767) + 0)},
         {"unpackUnorm4x8(packUnorm4x8(vec4(x, y, z, x))).z", OF(normalized(z, 0, 255) / 255)},
         {"unpackSnorm4x8(packSnorm4x8(vec4(x, y, z, x))).y", OF(normalized(y, -1, 127) / 127 + 0)},
         {"unpackUnorm2x16(packUnorm2x16(vec2(x, y))).y", OF(normalized(y, 0, 65535) / 65535)},
         {"unpackSnorm2x16(packSnorm2x16(vec2(x, y))).x", OF(normalized(x, -1, 32767) / 32767 + 0)},
         {"unpackSnorm4x8(0x80u + uint(a & 1)).x", OF(-1)},
         {"packHalf2x16(vec2(x, -2)) >> 16", OF(0xC000)},
         {"unpackHalf2x16(packHalf2x16(vec2(x, y))).y", OF(kHalf.round(y))},
         {"packDouble2x32(unpackDouble2x32(double(x)) ^ uvec2(0, 1u << 31))", OF(-x)}});
}

}  // namespace
}  // namespace lanewise::test
