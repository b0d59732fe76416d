#include "jit/frontend/checks/reporter.h"

#include <fmt/core.h>

#include "jit/abi/heaps.h"
#include "jit/abi/host_calls.h"
#include "jit/frontend/interface/built_ins.h"
#include "jit/frontend/rays/built_ins.h"
#include "jit/ir/subgroup.h"

namespace lanewise::frontend {
namespace {

using ir::BuiltIn;
using ir::Op;
using ir::Type;
using ir::UInt;
using ir::Value;

/// The numbers that tell an invocation from the others of its stage, and their format.
std::pair<const char*, ir::Values> invocationOf(ir::Builder& b, ir::Stage stage) {
  const auto read = [&](BuiltIn builtIn) { return emitBuiltIn(b, {builtIn}); };
  const auto global = [&](uint32_t axis) { return emitBuiltIn(b, {BuiltIn::GlobalInvocationId, axis}); };
  const auto group = [&](uint32_t axis) { return emitBuiltIn(b, {BuiltIn::WorkgroupId, axis}); };
  const auto pixel = [&](uint32_t axis) {
    return b.emit(Op::TruncToInt, {emitBuiltIn(b, {BuiltIn::FragCoord, axis}, Type::F32)});
  };
  if (isRayStage(stage)) return {"launch (%u, %u, %u)", {launchId(b, 0), launchId(b, 1), launchId(b, 2)}};
  switch (stage) {
    case ir::Stage::Compute: return {"invocation (%u, %u, %u)", {global(0), global(1), global(2)}};
    case ir::Stage::Task:
    case ir::Stage::Mesh:
      return {"invocation %u of workgroup (%u, %u, %u)",
              {read(BuiltIn::LocalInvocationIndex), group(0), group(1), group(2)}};
    case ir::Stage::Fragment: return {"the fragment at (%d, %d)", {pixel(0), pixel(1)}};
    case ir::Stage::Vertex:
      return {"vertex %u of instance %u", {read(BuiltIn::VertexIndex), read(BuiltIn::InstanceIndex)}};
    case ir::Stage::TessellationEvaluation: return {"a vertex of patch %u", {read(BuiltIn::PrimitiveId)}};
    default: return {"invocation %u of primitive %u", {read(BuiltIn::InvocationId), read(BuiltIn::PrimitiveId)}};
  }
}

std::string placeOf(const Module& module, const Instruction& instruction) {
  if (instruction.line == 0) return describe(instruction);
  const std::string_view file = module.text(instruction.file);
  return file.empty() ? fmt::format("line {}", instruction.line) : fmt::format("{}:{}", file, instruction.line);
}

}  // namespace

void reportIf(Context& context, ir::Bool isFault, const std::string& format, ir::Values numbers) {
  ir::Builder& b = context.b;
  if (isFault.value()->isConst(0)) return;
  if (context.shader.stage == ir::Stage::Fragment) isFault &= !ir::Bool(b, b.emit(Op::IsHelper));
  b.ifThen(any(isFault), [&] {
    const auto [invocation, identity] = invocationOf(b, context.shader.stage);
    numbers.insert(numbers.end(), identity.begin(), identity.end());
    numbers.resize(abi::kReportedNumbers, b.i32(0));

    const std::string site =
        abi::packSite(context.module.fingerprint(),
                      fmt::format("{}: {}", placeOf(context.module, *context.current), context.shader.description),
                      fmt::format("{}, in {}", format, invocation));
    ir::Values args{b.i64(static_cast<uint64_t>(abi::HostCall::Report)),
                    b.data(std::vector<uint8_t>(site.begin(), site.end())).base};
    const UInt lane = lowestLane(ballot(isFault));
    const auto number = [&](size_t i) { return UInt(b, readLane(numbers[i], lane)); };
    for (size_t i = 0; i < numbers.size(); i += 2) args.push_back(joinWords(number(i), number(i + 1)));
    b.emit(Op::Call, Type::I64, args);
  });
}

std::string_view nameOf(Use use, const Place& place) {
  constexpr std::string_view kNames[][2] = {
      {"a load", "an atomic load"}, {"a store", "an atomic store"}, {"an atomic", "an atomic"}};
  return kNames[static_cast<size_t>(use)][place.isAtomic ? 1 : 0];
}

std::string inBinding(const Object& resource) {
  std::optional<ir::Binding> binding = resource.place.binding;
  const Value start = resource.scalars.at(0);
  if (start->op == Op::BufferBase || start->op == Op::Descriptor) binding = ir::fromImm<ir::Binding>(start->imm);
  if (!binding) return "";
  const auto key = abi::HeapKey::decode(binding->set);
  if (key.isDirect()) return " in a descriptor heap";
  return fmt::format(" in binding {} of set {}", binding->binding, key.set);
}

}  // namespace lanewise::frontend
