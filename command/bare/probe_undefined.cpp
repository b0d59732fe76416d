// The probe that puts a value of its own wherever SPIR-V or Vulkan leaves a result undefined.
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "command/bare/probe_writer.h"

namespace lanewise::bare {
namespace {

using spirv::Id;
using spirv::Instruction;

// Small enough to bound a loop. As integers, the last two differ in every bit.
constexpr double kStandIns[kChoices] = {0, 21.25, -22.25};
constexpr uint32_t kLongestFilledArray = 4096;

// Triangles have no point coordinate, and the supplied vertex shader writes no distances.
constexpr spv::BuiltIn kUnsetInputs[] = {spv::BuiltInPointCoord, spv::BuiltInClipDistance, spv::BuiltInCullDistance};

class UndefinedProbe : ProbeWriter {
 public:
  UndefinedProbe(const spirv::Reflection& reflection, int choice) : ProbeWriter(reflection), choice_(choice) {}

  std::optional<shader::Spirv> write() {
    for (Instruction& in : std::exchange(editor.globals, {})) {
      if (in.op == spv::OpUndef) defineGlobal(in);
      editor.globals.push_back(std::move(in));
    }
    rewriteFunctions([this](Instruction in) { rewrite(std::move(in)); });
    return finish();
  }

 private:
  // A constant of the type with this choice's value in every scalar, or 0 if the type can have no constant.
  Id standIn(Id type) {
    if (isArithmetic(type)) return splat(type, kStandIns[choice_]);
    const uint32_t length = types.length(type);
    const bool fixed = types.kind(type) != spv::OpTypeArray ||
                       shader.module.definition(shader.module.definition(type)[1]).op == spv::OpConstant;
    if (length == 0 || length > kLongestFilledArray || !fixed) return 0;
    std::vector<Id> parts;
    for (uint32_t i = 0; i < length; ++i)
      parts.push_back(i == 0 || types.kind(type) == spv::OpTypeStruct ? standIn(types.part(type, i)) : parts[0]);
    return std::ranges::count(parts, 0) > 0 ? 0 : editor.declare(spv::OpConstantComposite, type, parts);
  }

  void defineGlobal(Instruction& undefined) {
    const Id constant = standIn(undefined.type);
    if (constant == 0) return;
    const Instruction& model = *std::ranges::find(editor.globals, constant, &Instruction::result);
    undefined = {model.op, model.type, undefined.result, model.operands};
    ++sites;
  }

  bool fillVariable(Id pointer, Id type) {
    const Id value = standIn(type);
    if (value == 0) return false;
    code.push_back({spv::OpStore, 0, 0, {pointer, value}});
    ++sites;
    return true;
  }

  bool hasInitializer(Id variable) const { return shader.module.definition(variable).operands.size() > 1; }

  void fillGlobals() {
    for (const Id variable : shader.variables(spv::StorageClassPrivate)) {
      if (!hasInitializer(variable)) fillVariable(variable, types.valueType(variable));
    }
    for (const Id variable : shader.variables(spv::StorageClassOutput)) {
      if (hasInitializer(variable)) continue;
      for (const spirv::Leaf& leaf : shader.outputLeaves(variable)) {
        fillVariable(editor.emitAccess(code, spv::StorageClassOutput, variable, leaf.type, leaf.path), leaf.type);
      }
    }
    bool shared = false;
    for (const Id variable : shader.variables(spv::StorageClassWorkgroup)) {
      if (!hasInitializer(variable)) shared |= fillVariable(variable, types.valueType(variable));
    }
    if (!shared) return;
    const Id scope = editor.uintConstant(spv::ScopeWorkgroup);
    const Id order =
        editor.uintConstant(spv::MemorySemanticsAcquireReleaseMask | spv::MemorySemanticsWorkgroupMemoryMask);
    code.push_back({spv::OpControlBarrier, 0, 0, {scope, scope, order}});
  }

  // A function's variables open its first block, and nothing else may stand among them.
  void fillAfterVariables(const Instruction& in) {
    if (in.op == spv::OpFunction) {
      function_ = in.result;
      inPrologue_ = true;
    } else if (in.op == spv::OpVariable && !hasInitializer(in.result)) {
      locals_.push_back(in.result);
    }
    constexpr spv::Op kPrologue[] = {
        spv::OpFunction, spv::OpFunctionParameter, spv::OpLabel, spv::OpVariable, spv::OpLine, spv::OpNoLine};
    const bool debugInfo = in.op == spv::OpExtInst && glslInstruction(in) == 0;
    if (!inPrologue_ || debugInfo || std::ranges::count(kPrologue, in.op) > 0) return;
    inPrologue_ = false;
    for (const Id local : std::exchange(locals_, {})) fillVariable(local, types.valueType(local));
    if (function_ == shader.entry.function) fillGlobals();
  }

  void rewrite(Instruction in) {
    fillAfterVariables(in);
    if (in.op == spv::OpAccessChain || in.op == spv::OpInBoundsAccessChain) moveStrayIndices(in);
    if (in.op == spv::OpVectorExtractDynamic || in.op == spv::OpVectorInsertDynamic) {
      in.operands.back() = indexWithin(in.operands.back(), types.length(types.typeOf(in[0])));
    }
    if (in.type != 0 && isAlwaysUndefined(in) && standIn(in.type) != 0) {
      emitRenamed(in);
      code.push_back({spv::OpCopyObject, in.type, in.result, {standIn(in.type)}});
    } else if (const Id condition = isArithmetic(in.type) ? whenUndefined(in) : 0; condition != 0) {
      const Id result = emitRenamed(in);
      code.push_back({spv::OpSelect, in.type, in.result, {condition, standIn(in.type), result}});
    } else {
      code.push_back(std::move(in));
    }
  }

  // An index past the end may reach any element, so each choice sends it to another.
  Id indexWithin(Id index, uint32_t length) {
    if (length == 0 || types.constant(index)) return index;
    const Id type = types.typeOf(index);
    const uint32_t elsewhere[kChoices] = {0, length - 1, length / 2};
    ++sites;
    return emit(spv::OpSelect, type,
                {test(spv::OpUGreaterThanEqual, index, length), splat(type, elsewhere[choice_]), index});
  }

  void moveStrayIndices(Instruction& chain) {
    Id type = types.pointee(types.typeOf(chain[0]));
    for (size_t i = 1; i < chain.operands.size(); ++i) {
      const uint32_t member = types.constant(chain[i]).value_or(0);
      const bool descriptors = i == 1 && shader.module.decoration(chain[0], spv::DecorationBinding);
      if (!descriptors) chain.operands[i] = indexWithin(chain[i], types.length(type));
      type = types.part(type, member);
    }
  }

  // Besides what is undefined outright: the order of atomics, and the make-up of subgroups outside compute shaders.
  bool isAlwaysUndefined(const Instruction& in) const {
    const bool compute = shader.entry.model == spv::ExecutionModelGLCompute;
    if (in.op == spv::OpUndef || spirv::isAtomic(in.op) || in.op == spv::OpReadClockKHR) return true;
    if (in.op >= spv::OpGroupNonUniformElect && in.op <= spv::OpGroupNonUniformLogicalXor) return !compute;
    if (in.op >= spv::OpSubgroupBallotKHR && in.op <= spv::OpSubgroupReadInvocationKHR) return !compute;
    if (in.op != spv::OpLoad || compute) return false;
    return std::ranges::any_of(shader.origins(in[0]), [&](Id variable) {
      const std::optional<spv::BuiltIn> builtIn = shader.builtIn(variable);
      if (!builtIn || shader.storageOf(variable) != spv::StorageClassInput) return false;
      return std::ranges::count(kUnsetInputs, *builtIn) > 0 || *builtIn == spv::BuiltInSubgroupSize ||
             *builtIn == spv::BuiltInSubgroupLocalInvocationId ||
             (*builtIn >= spv::BuiltInSubgroupEqMask && *builtIn <= spv::BuiltInSubgroupLtMask);
    });
  }

  Id relate(spv::Op op, Id a, Id b) { return emit(op, boolsLike(types.typeOf(a)), {a, b}); }
  Id test(spv::Op op, Id value, double bound) { return relate(op, value, splat(types.typeOf(value), bound)); }
  Id combine(spv::Op op, Id like, Id a, Id b) { return emit(op, boolsLike(types.typeOf(like)), {a, b}); }

  // True for NaN too.
  Id notBetween(Id value, double low, double high) {
    const Id below = test(spv::OpFUnordLessThanEqual, value, low);
    return combine(spv::OpLogicalOr, value, below, test(spv::OpFUnordGreaterThanEqual, value, high));
  }

  Id spread(Id condition, Id type) {
    const uint32_t length = types.length(type);
    return length == 0 ? condition : emit(spv::OpCompositeConstruct, boolsLike(type), std::vector(length, condition));
  }

  Id bitsPastTheEnd(const Instruction& in, Id offset, Id count) {
    const Id type = types.typeOf(offset);
    if (types.bits(type) != types.bits(types.typeOf(count))) return 0;
    const Id width = splat(type, types.bits(types.scalar(in.type))), end = emit(spv::OpIAdd, type, {offset, count});
    return spread(emit(spv::OpUGreaterThan, boolsLike(type), {end, width}), in.type);
  }

  Id levelPastTheEnd(const Instruction& in) {
    const Id levels = emit(spv::OpImageQueryLevels, types.typeOf(in[1]), {in[0]});
    return spread(relate(spv::OpUGreaterThanEqual, in[1], levels), in.type);
  }

  // The condition under which SPIR-V or Vulkan leaves the result undefined, or 0 if it never does.
  Id whenUndefined(const Instruction& in) {
    const int bits = static_cast<int>(types.bits(types.scalar(in.type)));
    switch (in.op) {
      case spv::OpShiftLeftLogical:
      case spv::OpShiftRightLogical:
      case spv::OpShiftRightArithmetic: return test(spv::OpUGreaterThanEqual, in[1], bits);
      case spv::OpUDiv:
      case spv::OpSDiv:
      case spv::OpUMod: return test(spv::OpIEqual, in[1], 0);
      case spv::OpSRem:
      case spv::OpSMod: {
        const Id negative = test(spv::OpSLessThan, in[0], 0);
        return combine(spv::OpLogicalOr, in[0], negative, test(spv::OpSLessThan, in[1], 1));
      }
      case spv::OpFDiv:
      case spv::OpFRem:
      case spv::OpFMod: return test(spv::OpFUnordEqual, in[1], 0);
      case spv::OpConvertFToU: return notBetween(in[0], -1, std::ldexp(1, bits));
      case spv::OpConvertFToS: return notBetween(in[0], -std::ldexp(1, bits - 1) - 1, std::ldexp(1, bits - 1));
      case spv::OpBitFieldInsert: return bitsPastTheEnd(in, in[2], in[3]);
      case spv::OpBitFieldSExtract:
      case spv::OpBitFieldUExtract: return bitsPastTheEnd(in, in[1], in[2]);
      case spv::OpImageQuerySizeLod: return levelPastTheEnd(in);
      default: return whenGlslUndefined(in);
    }
  }

  Id whenGlslUndefined(const Instruction& in) {
    constexpr double kJustOverOne = 1 + 0x1p-10;
    switch (glslInstruction(in)) {
      case GLSLstd450Asin:
      case GLSLstd450Acos: return notBetween(in[2], -kJustOverOne, kJustOverOne);
      case GLSLstd450Atanh: return notBetween(in[2], -1, 1);
      case GLSLstd450Acosh: return test(spv::OpFUnordLessThan, in[2], 1);
      case GLSLstd450Sqrt: return test(spv::OpFUnordLessThan, in[2], 0);
      case GLSLstd450Pow:
      case GLSLstd450Log:
      case GLSLstd450Log2:
      case GLSLstd450InverseSqrt: return test(spv::OpFUnordLessThanEqual, in[2], 0);
      case GLSLstd450Atan2: {
        const Id first = test(spv::OpFUnordEqual, in[2], 0);
        return combine(spv::OpLogicalAnd, in[2], first, test(spv::OpFUnordEqual, in[3], 0));
      }
      case GLSLstd450FClamp:
      case GLSLstd450NClamp: return relate(spv::OpFOrdGreaterThan, in[3], in[4]);
      case GLSLstd450SClamp: return relate(spv::OpSGreaterThan, in[3], in[4]);
      case GLSLstd450UClamp: return relate(spv::OpUGreaterThan, in[3], in[4]);
      case GLSLstd450SmoothStep: return relate(spv::OpFUnordGreaterThanEqual, in[2], in[3]);
      case GLSLstd450Round: {
        const Id fraction = emit(spv::OpExtInst, in.type, {in[0], GLSLstd450Fract, in[2]});
        return emit(spv::OpFOrdEqual, boolsLike(in.type), {fraction, splat(in.type, 0.5)});
      }
      case GLSLstd450Normalize: {
        const Id scalar = types.scalar(in.type),
                 length = emit(spv::OpExtInst, scalar, {in[0], GLSLstd450Length, in[2]});
        return spread(emit(spv::OpFUnordEqual, boolsLike(scalar), {length, splat(scalar, 0)}), in.type);
      }
      default: return 0;
    }
  }

  int choice_;
  Id function_ = 0;
  bool inPrologue_ = false;
  std::vector<Id> locals_;
};

}  // namespace

std::optional<shader::Spirv> probeUndefinedValues(const spirv::Reflection& shader, int choice) {
  return UndefinedProbe(shader, choice).write();
}

}  // namespace lanewise::bare
