// What fragment shaders do: derivatives, which workgroups may take too, interpolation and helper invocations.
#include "jit/frontend/interface/interface.h"
#include "jit/frontend/rules/rule.h"
#include "jit/ir/math.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::Axis;
using ir::Float;

Rule inFragment(Rule rule) {
  return [rule = std::move(rule)](Site& s) {
    s.context.requireStage(ir::Stage::Fragment);
    rule(s);
  };
}

Rule inQuads(Rule rule) {
  return [rule = std::move(rule)](Site& s) {
    require(s.context.hasQuads(), "this stage cannot use it");
    rule(s);
  };
}

template <Float (*kDerivative)(Float, Axis)>
void addDerivatives(Rules& rules, spv::Op alongX, spv::Op alongY, spv::Op width) {
  rules[alongX] = inQuads(each([](Float x) { return kDerivative(x, Axis::X); }));
  rules[alongY] = inQuads(each([](Float x) { return kDerivative(x, Axis::Y); }));
  rules[width] = inQuads(each([](Float x) { return abs(kDerivative(x, Axis::X)) + abs(kDerivative(x, Axis::Y)); }));
}

void interpolateAtOffset(Site& s) {
  const Floats offset = s.floats(1);
  s.give(interpolate(s.context, s.operand(0), ir::Position::AtOffset,
                     {offset.at(0).resize(ir::Type::F32), offset.at(1).resize(ir::Type::F32)}));
}

}  // namespace

void addFragmentRules(Rules& rules) {
  addDerivatives<ir::fineDerivative>(rules, OpDPdx, OpDPdy, OpFwidth);
  addDerivatives<ir::fineDerivative>(rules, OpDPdxFine, OpDPdyFine, OpFwidthFine);
  addDerivatives<ir::coarseDerivative>(rules, OpDPdxCoarse, OpDPdyCoarse, OpFwidthCoarse);
  rules[OpKill] = rules[OpTerminateInvocation] = rules[OpDemoteToHelperInvocation] =
      inFragment([](Site& s) { s.b.emit(ir::Op::Demote); });
  rules[OpIsHelperInvocationEXT] = inFragment([](Site& s) { s.give({s.b.emit(ir::Op::IsHelper)}); });
  // The whole shader is the critical section, since a tile shades the fragments of a pixel in turn.
  rules[OpBeginInvocationInterlockEXT] = rules[OpEndInvocationInterlockEXT] = inFragment([](Site&) {});
  rules[GLSLstd450InterpolateAtCentroid] = [](Site& s) {
    s.give(interpolate(s.context, s.operand(0), ir::Position::Centroid, {}));
  };
  rules[GLSLstd450InterpolateAtSample] = [](Site& s) {
    s.give(interpolate(s.context, s.operand(0), ir::Position::AtSample, {s.b.resize(ir::Type::I32, s.scalar(1))}));
  };
  rules[GLSLstd450InterpolateAtOffset] = interpolateAtOffset;
}

}  // namespace lanewise::frontend
