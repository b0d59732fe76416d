#include "jit/frontend/rays/built_ins.h"

#include <fmt/core.h>

#include "jit/abi/ray_frame.h"
#include "jit/frontend/rays/hit.h"
#include "jit/frontend/rays/rows.h"

namespace lanewise::frontend {
namespace {

using ir::Stage;
using enum spv::BuiltIn;

// A built-in belongs to a range of stages, which ends in one of these. The first row that fits counts.
constexpr Stage kWithHit = Stage::ClosestHit;
constexpr Stage kWithRay = Stage::Miss;

struct Row {
  spv::BuiltIn name;
  Hit::Getter get;
  uint32_t components;
  Stage first;
  Stage last;
};

// clang-format off
constexpr Row kRows[] = {
    {WorldRayOriginKHR,             &Hit::rayOrigin,       3,  Stage::Intersection, kWithRay},
    {WorldRayDirectionKHR,          &Hit::rayDirection,    3,  Stage::Intersection, kWithRay},
    {RayTminKHR,                    &Hit::rayMin,          1,  Stage::Intersection, kWithRay},
    {IncomingRayFlagsKHR,           &Hit::rayFlags,        1,  Stage::Intersection, kWithRay},
    {CullMaskKHR,                   &Hit::cullMask,        1,  Stage::Intersection, kWithRay},
    {RayTmaxKHR,                    &Hit::distance,        1,  Stage::AnyHit,       kWithHit},
    {RayTmaxKHR,                    &Hit::rayMax,          1,  Stage::Intersection, kWithRay},
    {InstanceId,                    &Hit::instance,        1,  Stage::Intersection, kWithHit},
    {InstanceCustomIndexKHR,        &Hit::customIndex,     1,  Stage::Intersection, kWithHit},
    {RayGeometryIndexKHR,           &Hit::geometry,        1,  Stage::Intersection, kWithHit},
    {PrimitiveId,                   &Hit::primitive,       1,  Stage::Intersection, kWithHit},
    {ObjectRayOriginKHR,            &Hit::objectOrigin,    3,  Stage::Intersection, kWithHit},
    {ObjectRayDirectionKHR,         &Hit::objectDirection, 3,  Stage::Intersection, kWithHit},
    {ObjectToWorldKHR,              &Hit::objectToWorld,   12, Stage::Intersection, kWithHit},
    {WorldToObjectKHR,              &Hit::worldToObject,   12, Stage::Intersection, kWithHit},
    {HitKindKHR,                    &Hit::kind,            1,  Stage::AnyHit,       kWithHit},
    {HitTriangleVertexPositionsKHR, &Hit::vertexPosition,  9,  Stage::AnyHit,       kWithHit},
};
// clang-format on

}  // namespace

ir::Value launchId(ir::Builder& b, uint32_t axis) { return loadRow(b, abi::kFrameLaunchId + axis); }

ir::Value readRayBuiltIn(Context& context, spv::BuiltIn builtIn, uint32_t component) {
  ir::Builder& b = context.b;
  if (builtIn == LaunchIdKHR && component < 3) return launchId(b, component);
  const auto argument = [&](size_t offset) -> ir::UInt {
    const ir::Memory arguments{b.emit(ir::Op::RayArguments), nullptr, {ir::Space::Constant, ir::Bounds::Trusted}};
    return {b, b.load(ir::Type::I32, arguments, b.i32(offset))};
  };
  if (builtIn == LaunchSizeKHR && component < 3)
    return argument(offsetof(abi::RayArguments, launchSize) + 4 * component);
  const Hit hit(
      b,
      [&](uint32_t row) {
        return row < abi::kRayStructure
                   ? loadRow(b, abi::kIncomingRay + row)
                   : argument(offsetof(abi::RayArguments, structure) + size_t{4} * (row - abi::kRayStructure));
      },
      [&](uint32_t row) { return loadRow(b, abi::kIncomingHit + row); });
  const Stage stage = context.shader.stage;
  for (const Row& row : kRows) {
    if (row.name == builtIn && component < row.components && stage >= row.first && stage <= row.last)
      return (hit.*row.get)(component);
  }
  unsupported(fmt::format("this use of BuiltIn {}, in this stage,", static_cast<uint32_t>(builtIn)));
}

}  // namespace lanewise::frontend
