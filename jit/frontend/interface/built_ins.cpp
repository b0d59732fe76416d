#include "jit/frontend/interface/built_ins.h"

#include <fmt/core.h>

#include "jit/frontend/rays/built_ins.h"
#include "jit/ir/subgroup.h"
#include "jit/ir/varyings.h"

namespace lanewise::frontend {
namespace {

using ir::Type;
using ir::UInt;

constexpr unsigned bitOf(ir::Stage stage) { return 1U << static_cast<unsigned>(stage); }
constexpr unsigned kNone = 0;
constexpr unsigned kVertex = bitOf(ir::Stage::Vertex);
constexpr unsigned kControl = bitOf(ir::Stage::TessellationControl);
constexpr unsigned kEvaluation = bitOf(ir::Stage::TessellationEvaluation);
constexpr unsigned kGeometry = bitOf(ir::Stage::Geometry);
constexpr unsigned kFragment = bitOf(ir::Stage::Fragment);
constexpr unsigned kMeshing = bitOf(ir::Stage::Task) | bitOf(ir::Stage::Mesh);
constexpr unsigned kGrouped = kMeshing | bitOf(ir::Stage::Compute);
constexpr unsigned kPatch = kControl | kEvaluation;
constexpr unsigned kPrimitive = kPatch | kGeometry;
constexpr unsigned kGraphics = kVertex | kPrimitive | kMeshing | kFragment;
/// The stages that can be the last before the rasterizer.
constexpr unsigned kLast = kVertex | kEvaluation | kGeometry;

/// A built-in that the stage around the shader provides or takes. Those of a vertex, a patch or a mesh are also read
/// and written through their slots.
struct Row {
  spv::BuiltIn name;
  ir::BuiltIn builtIn;
  Type type;
  uint32_t components;
  unsigned readIn;
  unsigned writtenIn;
};

// clang-format off
#define NAMED(name) spv::BuiltIn::name, ir::BuiltIn::name
constexpr Row kRows[] = {
    {NAMED(NumWorkgroups),        Type::I32,  3, kGrouped,            kNone},
    {NAMED(WorkgroupId),          Type::I32,  3, kGrouped,            kNone},
    {NAMED(LocalInvocationId),    Type::I32,  3, kGrouped,            kNone},
    {NAMED(GlobalInvocationId),   Type::I32,  3, kGrouped,            kNone},
    {NAMED(LocalInvocationIndex), Type::I32,  1, kGrouped,            kNone},
    {NAMED(SubgroupId),           Type::I32,  1, kGrouped,            kNone},
    {NAMED(NumSubgroups),         Type::I32,  1, kGrouped,            kNone},
    {NAMED(VertexIndex),          Type::I32,  1, kVertex,             kNone},
    {NAMED(InstanceIndex),        Type::I32,  1, kVertex,             kNone},
    {NAMED(BaseVertex),           Type::I32,  1, kVertex,             kNone},
    {NAMED(BaseInstance),         Type::I32,  1, kVertex,             kNone},
    {NAMED(DrawIndex),            Type::I32,  1, kVertex | kMeshing,  kNone},
    {NAMED(ViewIndex),            Type::I32,  1, kGraphics,           kNone},
    {NAMED(Position),             Type::F32,  4, kNone,               kLast},
    {NAMED(PointSize),            Type::F32,  1, kNone,               kLast},
    {NAMED(ClipDistance),         Type::F32,  8, kFragment,           kLast},
    {NAMED(CullDistance),         Type::F32,  8, kFragment,           kLast},
    {NAMED(Layer),                Type::I32,  1, kFragment,           kLast},
    {NAMED(ViewportIndex),        Type::I32,  1, kFragment,           kLast},
    {NAMED(PrimitiveId),          Type::I32,  1, kPrimitive | kFragment, kGeometry},
    {NAMED(InvocationId),         Type::I32,  1, kControl | kGeometry, kNone},
    {NAMED(PatchVertices),        Type::I32,  1, kPatch,              kNone},
    {NAMED(TessCoord),            Type::F32,  3, kEvaluation,         kNone},
    {NAMED(TessLevelOuter),       Type::F32,  4, kNone,               kNone},
    {NAMED(TessLevelInner),       Type::F32,  2, kNone,               kNone},
    {NAMED(FragCoord),            Type::F32,  4, kFragment,           kNone},
    {NAMED(FrontFacing),          Type::Bool, 1, kFragment,           kNone},
    {NAMED(PointCoord),           Type::F32,  2, kFragment,           kNone},
    {NAMED(SampleId),             Type::I32,  1, kFragment,           kNone},
    {NAMED(SamplePosition),       Type::F32,  2, kFragment,           kNone},
    {NAMED(SampleMask),           Type::I32,  1, kFragment,           kFragment},
    {NAMED(FragDepth),            Type::F32,  1, kNone,               kFragment},
    {spv::BuiltIn::FragStencilRefEXT, ir::BuiltIn::FragStencilRef, Type::I32, 1, kNone, kFragment},
    {spv::BuiltIn::PrimitivePointIndicesEXT, ir::BuiltIn::PrimitiveIndices, Type::I32, 1, kNone, kNone},
    {spv::BuiltIn::PrimitiveLineIndicesEXT, ir::BuiltIn::PrimitiveIndices, Type::I32, 2, kNone, kNone},
    {spv::BuiltIn::PrimitiveTriangleIndicesEXT, ir::BuiltIn::PrimitiveIndices, Type::I32, 3, kNone, kNone},
    {spv::BuiltIn::CullPrimitiveEXT, ir::BuiltIn::CullPrimitive, Type::Bool, 1, kNone, kNone},
};
#undef NAMED
// clang-format on

/// Finds the row, and notes in the shader what the use implies.
const Row& use(Context& context, spv::BuiltIn name, uint32_t component, unsigned Row::* stages) {
  ir::Shader& shader = context.shader;
  for (const Row& row : kRows) {
    if (row.name != name || (row.*stages & bitOf(shader.stage)) == 0) continue;
    // A sample mask may be declared with any number of words. Those past the first hold no samples.
    if (name != spv::BuiltIn::SampleMask) checkLimit(component + 1, row.components, "the length of a built-in");
    if (name == spv::BuiltIn::ClipDistance) shader.clipDistances = std::max(shader.clipDistances, component + 1);
    if (name == spv::BuiltIn::CullDistance) shader.cullDistances = std::max(shader.cullDistances, component + 1);
    if (name == spv::BuiltIn::SubgroupId || name == spv::BuiltIn::NumSubgroups) context.observeSubgroups();
    return row;
  }
  unsupported(fmt::format("this use of BuiltIn {}, in this stage,", static_cast<uint32_t>(name)));
}

/// One word of a mask of lanes.
ir::Value maskWord(Context& context, UInt mask, uint32_t word) {
  if (word >= 2) return context.b.i32(0);
  return ((mask & ~uint64_t{0} >> (64 - context.subgroupSize())) >> 32 * word).resize(Type::I32);
}

}  // namespace

ir::Value readBuiltIn(Context& context, spv::BuiltIn builtIn, uint32_t component) {
  ir::Builder& b = context.b;
  const auto lane = [&] { return ir::laneIndex(b) % context.subgroupSize(); };
  using enum spv::BuiltIn;
  switch (builtIn == ViewIndex && context.source.viewIndexIsDeviceIndex ? DeviceIndex : builtIn) {
    case SubgroupSize: return b.i32(context.subgroupSize());
    case SubgroupLocalInvocationId: return lane();
    case SubgroupEqMask: return maskWord(context, lanesThrough(lane()) ^ lanesBelow(lane()), component);
    case SubgroupLtMask: return maskWord(context, lanesBelow(lane()), component);
    case SubgroupLeMask: return maskWord(context, lanesThrough(lane()), component);
    case SubgroupGeMask: return maskWord(context, ~lanesBelow(lane()), component);
    case SubgroupGtMask: return maskWord(context, ~lanesThrough(lane()), component);
    case WorkgroupSize: return b.i32(context.shader.workgroupSize.at(component));
    case DeviceIndex: return b.i32(0);
    case HelperInvocation: context.requireStage(ir::Stage::Fragment); return b.emit(ir::Op::IsHelper);
    default: break;
  }
  if (isRayStage(context.shader.stage)) return readRayBuiltIn(context, builtIn, component);
  const Row& row = use(context, builtIn, component, &Row::readIn);
  if (component >= row.components) return b.constant(row.type, 0);
  return emitBuiltIn(b, {row.builtIn, component}, row.type);
}

uint32_t varyingOfBuiltIn(spv::BuiltIn builtIn, uint32_t component) {
  const Row* row = std::ranges::find(kRows, builtIn, &Row::name);
  const auto slot = row != std::end(kRows) ? ir::slotOf({row->builtIn, component}) : std::nullopt;
  if (!slot) unsupported(fmt::format("BuiltIn {}, between stages,", static_cast<uint32_t>(builtIn)));
  checkLimit(component + 1, row->components, "the length of a built-in");
  return *slot;
}

void writeBuiltIn(Context& context, spv::BuiltIn builtIn, uint32_t component, ir::Value value) {
  const Row& row = use(context, builtIn, component, &Row::writtenIn);
  require(value->type == row.type, "a built-in has the wrong type");
  if (component >= row.components) return;
  context.b.emit(ir::Op::SetBuiltIn, Type::Void, {value}, ir::toImm(ir::BuiltInSlot{row.builtIn, component}));
}

}  // namespace lanewise::frontend
