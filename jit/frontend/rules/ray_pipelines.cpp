// How the shaders of a ray-tracing pipeline call each other. Each call puts its operands into the frame and suspends.
#include "jit/abi/ray_frame.h"
#include "jit/frontend/rays/frame.h"
#include "jit/frontend/rays/hit.h"
#include "jit/frontend/rays/rows.h"
#include "jit/frontend/rules/rule.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using abi::Suspension;
using abi::Verdict;
using ir::Stage;
using ir::UInt;

bool mayTrace(Stage stage) {
  return stage == Stage::RayGeneration || stage == Stage::ClosestHit || stage == Stage::Miss;
}

void suspend(Site& s, Suspension suspension) { s.b.emit(ir::Op::Suspend, ir::Type::Void, {}, ir::toImm(suspension)); }

void suspendWithPayload(Site& s, Suspension::Kind kind, const Object& pointer) {
  const auto* payload = dynamic_cast<const FrameVariable*>(pointer.place.variable);
  require(payload != nullptr && payload->firstRow() >= abi::kIncomingPayload, "its last operand is no payload");
  suspend(s, {payload->firstRow(), payload->rows(), kind});
}

ir::Value wordOperand(const Site& s, size_t index) {
  require(bitsOf(s.scalar(index)->type) == 32, "an operand is not 32 bits wide");
  return s.scalar(index);
}

void traceRay(Site& s) {
  require(mayTrace(s.context.shader.stage), "this stage cannot use it");
  ir::Builder& b = s.b;
  uint32_t row = abi::kOutgoingRay;
  const RayOperands ray{s.scalar(0), s.scalar(1), s.scalar(2), s.values(6), s.scalar(7), s.values(8), s.scalar(9)};
  for (ir::Value word : ray.rows(b)) storeRow(b, row++, word);
  // Vulkan uses only these bits.
  storeRow(b, abi::kOutgoingRecord, UInt(b, wordOperand(s, 3)) & 0xF);
  storeRow(b, abi::kOutgoingStride, UInt(b, wordOperand(s, 4)) & 0xF);
  storeRow(b, abi::kOutgoingMiss, UInt(b, wordOperand(s, 5)) & 0xFFFF);
  suspendWithPayload(s, Suspension::Trace, s.operand(10));
}

void executeCallable(Site& s) {
  const Stage stage = s.context.shader.stage;
  require(mayTrace(stage) || stage == Stage::Callable, "this stage cannot use it");
  storeRow(s.b, abi::kOutgoingRecord, wordOperand(s, 0));
  suspendWithPayload(s, Suspension::Call, s.operand(1));
}

void reportIntersection(Site& s) {
  s.context.requireStage(Stage::Intersection);
  storeRow(s.b, abi::kOutgoingHit + uint32_t{abi::kHitDistance}, wordOperand(s, 0));
  storeRow(s.b, abi::kOutgoingHit + uint32_t{abi::kHitKind}, wordOperand(s, 1));
  suspend(s, {.kind = Suspension::Report});
  s.give({loadRow(s.b, abi::kFrameVerdict) != static_cast<uint32_t>(Verdict::Ignore)});
}

Rule endWith(Verdict verdict) {
  return [verdict](Site& s) {
    s.context.requireStage(Stage::AnyHit);
    storeRow(s.b, abi::kFrameVerdict, s.b.i32(static_cast<uint32_t>(verdict)));
  };
}

}  // namespace

void addRayPipelineRules(Rules& rules) {
  rules[OpTraceRayKHR] = traceRay;
  rules[OpExecuteCallableKHR] = executeCallable;
  rules[OpReportIntersectionKHR] = reportIntersection;
  rules[OpIgnoreIntersectionKHR] = endWith(Verdict::Ignore);
  rules[OpTerminateRayKHR] = endWith(Verdict::Terminate);
}

}  // namespace lanewise::frontend
