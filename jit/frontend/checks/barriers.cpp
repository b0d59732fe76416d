// Barriers in divergent control flow. Operations across lanes see the inactive ones too, which are those that are
// missing.
#include "jit/frontend/checks/checks.h"
#include "jit/frontend/checks/reporter.h"
#include "jit/frontend/checks/shadow_memory.h"
#include "jit/frontend/interface/built_ins.h"
#include "jit/ir/subgroup.h"

namespace lanewise::frontend {
namespace {

using ir::Bool;
using ir::UInt;

/// The invocations of a patch are neighbours in one batch.
Bool isPatchIncomplete(ir::Builder& b, uint32_t invocations) {
  const UInt first = (laneIndex(b) - UInt(b, emitBuiltIn(b, {ir::BuiltIn::InvocationId}))).resize(ir::Type::I64);
  return (~ballot(active(b)) >> first & ir::lanesBelow({b, b.i32(invocations)})) != 0;
}

Bool isWorkgroupIncomplete(ir::Builder& b, const std::array<uint32_t, 3>& size) {
  const Bool exists = UInt(b, emitBuiltIn(b, {ir::BuiltIn::LocalInvocationIndex})) < size[0] * size[1] * size[2];
  return {b, b.emit(ir::Op::AnyInGroup, {exists & !active(b)})};
}

}  // namespace

void checkBarrier(Context& context) {
  const ir::Shader& shader = context.shader;
  const bool isGrouped = hasWorkgroups(shader.stage);
  const Bool isIncomplete = isGrouped ? isWorkgroupIncomplete(context.b, shader.workgroupSize)
                                      : isPatchIncomplete(context.b, shader.outputVertices);
  reportIf(context, isIncomplete,
           std::string("divergent barrier: only some invocations of the ") + (isGrouped ? "workgroup" : "patch") +
               " reach it");
  if (context.shadow) context.shadow->passBarrier(isIncomplete);
}

}  // namespace lanewise::frontend
