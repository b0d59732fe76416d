// The probes that move each inexact result by the error that Vulkan allows it.
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <bit>

#include "command/bare/probe_writer.h"
#include "command/workload/random.h"

namespace lanewise::bare {
namespace {

using spirv::Id;

struct Error {
  double ulps = 0, absolute = 0;
};

struct Inexact {
  std::initializer_list<uint32_t> instructions;
  Error error;
};

// From "Precision of Individual Operations" in the Vulkan specification. Where it derives a bound from a formula,
// these are that formula's error at arguments of ordinary size.
const Inexact kGlslErrors[] = {
    {{GLSLstd450Sin, GLSLstd450Cos}, {0, 0x1p-11}},
    {{GLSLstd450Tan}, {8192, 0x1p-10}},
    {{GLSLstd450Asin, GLSLstd450Acos, GLSLstd450Atan, GLSLstd450Atan2}, {4096, 0x1p-21}},
    {{GLSLstd450Log, GLSLstd450Log2}, {3, 0x1p-21}},
    {{GLSLstd450Exp, GLSLstd450Exp2, GLSLstd450Pow}, {32}},
    {{GLSLstd450Sinh, GLSLstd450Cosh, GLSLstd450Tanh, GLSLstd450Asinh, GLSLstd450Acosh, GLSLstd450Atanh},
     {32, 0x1p-20}},
    {{GLSLstd450Sqrt, GLSLstd450InverseSqrt, GLSLstd450Length, GLSLstd450Distance, GLSLstd450Normalize,
      GLSLstd450SmoothStep, GLSLstd450Refract, GLSLstd450Radians, GLSLstd450Degrees},
     {4}}};
constexpr Error kDivision{2.5};
constexpr Error kProduct{1};   // It is not rounded if the driver fuses it with a sum.
constexpr Error kAnyOrder{4};  // Of a sum or product of many terms, whose order is the driver's choice.

bool hasManyTerms(spv::Op op) {
  return op == spv::OpDot || op == spv::OpMatrixTimesVector || op == spv::OpVectorTimesMatrix ||
         op == spv::OpGroupNonUniformFAdd || op == spv::OpGroupNonUniformFMul;
}

// The error of an inverse or a determinant grows with how nearly singular the matrix is. Moving one of its elements
// shows that, where moving the result would not.
void disturbMatrix(ProbeWriter& writer, spirv::Instruction& in, int choice) {
  const Id matrix = writer.types.typeOf(in[2]), scalar = writer.types.scalar(writer.types.part(matrix, 0));
  const uint32_t place = static_cast<uint32_t>(choice) % writer.types.length(matrix);
  const double factor = 1 + kAnyOrder.ulps * (writer.types.bits(scalar) == 16 ? 0x1p-10 : 0x1p-23);
  const Id element = writer.emit(spv::OpCompositeExtract, scalar, {in[2], place, place});
  const Id moved = writer.emit(spv::OpFMul, scalar, {element, writer.splat(scalar, factor)});
  in.operands[2] = writer.emit(spv::OpCompositeInsert, matrix, {moved, in[2], place, place});
  ++writer.sites;
}

Error allowedError(const ProbeWriter& writer, const spirv::Instruction& in) {
  const bool fusible = (in.op == spv::OpFMul || in.op == spv::OpVectorTimesScalar) &&
                       !writer.shader.module.decoration(in.result, spv::DecorationNoContraction);
  Error error = in.op == spv::OpFDiv ? kDivision : hasManyTerms(in.op) ? kAnyOrder : fusible ? kProduct : Error{};
  for (const Inexact& row : kGlslErrors) {
    if (std::ranges::count(row.instructions, writer.glslInstruction(in)) > 0) error = row.error;
  }
  return error;
}

bool computesFloats(const ProbeWriter& writer, const spirv::Instruction& in) {
  const bool real = writer.isArithmetic(in.type) && writer.types.kind(writer.types.scalar(in.type)) == spv::OpTypeFloat;
  return real && (in.op == spv::OpExtInst || (in.op >= spv::OpFNegate && in.op <= spv::OpDot) || hasManyTerms(in.op));
}

// A result x may be anywhere up to x * (1 + relative) + absolute.
struct Drift {
  double relative = 0, absolute = 0;
};

Drift allowedDrift(const ProbeWriter& writer, const spirv::Instruction& in) {
  if (!computesFloats(writer, in)) return {};
  const Error error = allowedError(writer, in);
  const uint32_t bits = writer.types.bits(writer.types.scalar(in.type));
  // Half precision, whether stated or allowed, may be rounded to at any step.
  if (bits == 16 || writer.shader.module.decoration(in.result, spv::DecorationRelaxedPrecision))
    return {std::clamp(error.ulps, 1.0, 5.0) * 0x1p-10, error.absolute > 0 ? 0x1p-7 : 0};
  // Of a double, only sums and products must be more precise than those of a float.
  const bool fullDouble = bits == 64 && in.op != spv::OpExtInst && in.op != spv::OpFDiv;
  return {error.ulps * (fullDouble ? 0x1p-52 : 0x1p-23), error.absolute};
}

// Sums are rounded correctly, but a driver may reorder them or fuse them with a product.
bool isReorderableSum(const ProbeWriter& writer, const spirv::Instruction& in) {
  const uint32_t glsl = writer.glslInstruction(in);
  return (in.op == spv::OpFAdd || in.op == spv::OpFSub || glsl == GLSLstd450Fma || glsl == GLSLstd450FMix ||
          glsl == GLSLstd450Cross || glsl == GLSLstd450Reflect) &&
         !writer.shader.module.decoration(in.result, spv::DecorationNoContraction);
}

// A number from -1 to 1 for each component of `value`, which depends only on its bits and the seed. It is 0 for a value
// with a short mantissa, such as a whole number, since that is unlikely to have been rounded.
Id emitNoise(ProbeWriter& writer, Id value, Id type, uint32_t seed) {
  spirv::Editor& editor = writer.editor;
  const uint32_t length = writer.types.length(type);
  const Id words = editor.vectorType(editor.uintType(), length), floats = editor.vectorType(editor.floatType(), length);
  const auto constant = [&](uint32_t bits) {
    const Id one = editor.uintConstant(bits);
    return length == 0 ? one : editor.declare(spv::OpConstantComposite, words, std::vector(length, one));
  };
  const Id single = floats == type ? value : writer.emit(spv::OpFConvert, floats, {value});
  const Id bits = writer.emit(spv::OpBitcast, words, {single});
  // A square depends on the value in no linear way, so the noise of nearby values is unrelated.
  const Id mixed = writer.emit(spv::OpIMul, words, {bits, constant(seed * 2 + 1)});
  const Id hash = writer.emit(spv::OpIMul, words, {mixed, writer.emit(spv::OpBitwiseOr, words, {mixed, constant(1)})});
  const uint32_t lastBits = writer.types.bits(writer.types.scalar(type)) == 16 ? 0xf << 13 : 0xff;
  const Id low = writer.emit(spv::OpBitwiseAnd, words, {bits, constant(lastBits)});
  const Id rounded = writer.emit(spv::OpINotEqual, writer.boolsLike(type), {low, constant(0)});
  const Id kept = writer.emit(spv::OpSelect, words, {rounded, hash, constant(0)});
  const Id scale = writer.emit(spv::OpBitcast, floats, {constant(std::bit_cast<uint32_t>(0x1p-31f))});
  const Id noise = writer.emit(spv::OpFMul, floats, {writer.emit(spv::OpConvertSToF, floats, {kept}), scale});
  return floats == type ? noise : writer.emit(spv::OpFConvert, type, {noise});
}

}  // namespace

// Errors that all lean one way cancel in a difference, such as the gradient of a distance field. These do not.
std::optional<shader::Spirv> probeNoise(const spirv::Reflection& shader, int choice) {
  ProbeWriter writer(shader);
  workload::Random random(choice);
  writer.rewriteFunctions([&](spirv::Instruction in) {
    Drift drift = allowedDrift(writer, in);
    if (drift.relative == 0 && computesFloats(writer, in) && isReorderableSum(writer, in))
      drift.relative = writer.types.bits(writer.types.scalar(in.type)) == 64 ? 0x1p-52 : 0x1p-23;
    if (drift.relative == 0 && drift.absolute == 0) return writer.code.push_back(std::move(in));
    const Id exact = writer.emitRenamed(in);
    const Id noise = emitNoise(writer, exact, in.type, static_cast<uint32_t>(random.integer(0, UINT32_MAX)));
    const auto times = [&](double factor) {
      return writer.emit(spv::OpFMul, in.type, {noise, writer.splat(in.type, factor)});
    };
    const Id error = writer.emit(spv::OpFMul, in.type, {exact, times(drift.relative)});
    const Id whole = drift.absolute == 0 ? error : writer.emit(spv::OpFAdd, in.type, {error, times(drift.absolute)});
    // An infinity has no noise, and the product of the two would be NaN.
    const Id moved = writer.emit(spv::OpFAdd, in.type, {exact, whole});
    const Id noisy = writer.emit(spv::OpFOrdNotEqual, writer.boolsLike(in.type), {noise, writer.splat(in.type, 0)});
    writer.code.push_back({spv::OpSelect, in.type, in.result, {noisy, moved, exact}});
  });
  return writer.finish();
}

// The choices move every result up, every result down, and results up and down by turns.
std::optional<shader::Spirv> probeRounding(const spirv::Reflection& shader, int choice) {
  ProbeWriter writer(shader);
  writer.rewriteFunctions([&](spirv::Instruction in) {
    const uint32_t glsl = writer.glslInstruction(in);
    if (glsl == GLSLstd450MatrixInverse || glsl == GLSLstd450Determinant) disturbMatrix(writer, in, choice);
    const Drift drift = allowedDrift(writer, in);
    if (drift.relative == 0 && drift.absolute == 0) return writer.code.push_back(std::move(in));
    const double sign = choice == 1 || (choice == 2 && writer.sites % 2 == 1) ? -1 : 1;
    const Id scaled =
        writer.emit(spv::OpFMul, in.type, {writer.emitRenamed(in), writer.splat(in.type, 1 + sign * drift.relative)});
    writer.code.push_back({spv::OpFAdd, in.type, in.result, {scaled, writer.splat(in.type, sign * drift.absolute)}});
  });
  return writer.finish();
}

}  // namespace lanewise::bare
