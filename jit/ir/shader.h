// One entry point as the front end hands it to jit/stages: its code, and what it needs from its surroundings.
#pragma once

#include <array>
#include <bit>
#include <string>

#include "jit/ir/function.h"

namespace lanewise::ir {

enum class Stage : uint8_t {
  // clang-format off
  Vertex, TessellationControl, TessellationEvaluation, Geometry, Fragment, Task, Mesh,
  Compute,
  RayGeneration, Intersection, AnyHit, ClosestHit, Miss, Callable,
  // clang-format on
};
inline constexpr size_t kGraphicsStageCount = static_cast<size_t>(Stage::Compute);
inline constexpr size_t kStageCount = static_cast<size_t>(Stage::Callable) + 1;

constexpr bool isGraphicsStage(Stage stage) { return stage < Stage::Compute; }
constexpr bool hasWorkgroups(Stage stage) { return stage >= Stage::Task && stage <= Stage::Compute; }
constexpr bool isRayStage(Stage stage) { return stage >= Stage::RayGeneration; }

template <typename T>
struct PerStage : std::array<T, kStageCount> {
  T& operator[](Stage stage) { return this->at(static_cast<size_t>(stage)); }
  const T& operator[](Stage stage) const { return this->at(static_cast<size_t>(stage)); }
};

/// Packs a small struct into an instruction's `imm`, and back.
template <typename T>
uint64_t toImm(T value) {
  return std::bit_cast<uint64_t>(value);
}
template <typename T>
T fromImm(uint64_t imm) {
  return std::bit_cast<T>(imm);
}

struct Binding {
  uint32_t binding = 0;
  uint32_t set = 0;
  bool operator==(const Binding&) const = default;
};

/// The subgroup size and the invocation's place in its subgroup are not here: a subgroup is a batch, so the front end
/// makes them from the lane index.
enum class BuiltIn : uint32_t {
  // clang-format off
  NumWorkgroups, WorkgroupId, LocalInvocationId, GlobalInvocationId, LocalInvocationIndex, SubgroupId, NumSubgroups,
  VertexIndex, InstanceIndex, BaseVertex, BaseInstance, DrawIndex, ViewIndex,
  Position, PointSize, ClipDistance, CullDistance, Layer, ViewportIndex, PrimitiveId,
  InvocationId, PatchVertices, TessCoord, TessLevelOuter, TessLevelInner,
  FragCoord, FrontFacing, PointCoord, SampleId, SamplePosition, SampleMask, FragDepth, FragStencilRef,
  PrimitiveIndices, CullPrimitive,
  // clang-format on
};

/// One scalar of a built-in. It is an i32 or an f32, but for FrontFacing.
struct BuiltInSlot {
  BuiltIn builtIn = {};
  uint32_t component = 0;
  bool operator==(const BuiltInSlot&) const = default;
};

enum class Interpolation : uint8_t { Smooth, NoPerspective, Flat };

/// Where in the pixel a fragment input is taken. The last two take operands: an i32, and two f32.
enum class Position : uint8_t { Center, Centroid, Sample, AtSample, AtOffset };

/// Inputs and outputs are i32 or f32. A narrower value is widened, and a 64-bit one is two i32, low half first.
/// An input of a tessellation or geometry shader takes the number of its vertex as an operand.
struct InputSlot {
  uint32_t slot = 0;  ///< location * 4 + component, or one of those in varyings.h
  Interpolation interpolation = Interpolation::Smooth;
  Position position = Position::Center;
  uint16_t unused = 0;
};

/// The slot of component 0 of the fragment output with Index 1, the second source of blending.
inline constexpr uint32_t kSecondSourceSlot = 8 * 4;

enum class DepthLayout : uint8_t { Any, Greater, Less, Unchanged };

/// Which invocations of a compute shader make a quad: four in a row, or two in each of two rows.
enum class DerivativeGroup : uint8_t { None, Linear, Quads };

enum class Domain : uint8_t { Unstated, Triangles, Quads, Isolines };
enum class Spacing : uint8_t { Unstated, Equal, FractionalEven, FractionalOdd };
enum class Winding : uint8_t { Unstated, Clockwise, CounterClockwise };

/// Either tessellation shader may state each of these.
struct TessellationModes {
  Domain domain = Domain::Unstated;
  Spacing spacing = Spacing::Unstated;
  Winding winding = Winding::Unstated;
  bool pointMode = false;
  bool operator==(const TessellationModes&) const = default;
};

inline constexpr uint32_t kMaxStreams = 4;
inline constexpr uint32_t kMaxFeedbackBuffers = 4;

/// What transform feedback writes to one buffer for each vertex of a stream.
struct Capture {
  struct Word {
    uint32_t slot;
    uint32_t offset;
  };
  uint32_t stream = 0;
  uint32_t stride = 0;
  std::vector<Word> words;
};

/// The rows of a ray-tracing shader's frame, as jit/abi/ray_frame.h lays them out.
struct FrameLayout {
  uint32_t attributeRows = 0;
  uint32_t incomingPayloadRows = 0;
  uint32_t rows = 0;  ///< Up to the end of its own payloads.
};

/// `output` and `setbuiltin` stand at the end of the root scope, once for each slot, where all lanes are active.
/// A discard is a `demote` and a jump to that place. In a geometry shader they stand anywhere, and hold until the next
/// `emitvertex`. Tessellation control, task and mesh shaders have `loadoutput` and `storeoutput` instead.
struct Shader {
  Function function;
  Stage stage = Stage::Compute;
  std::string name;         ///< Of the entry point.
  std::string description;  ///< For messages, such as `compute shader "blur"`.
  /// The subgroup size if the code can observe it, which binds the width; otherwise 0.
  unsigned subgroupSize = 0;

  std::array<uint32_t, 3> workgroupSize{1, 1, 1};
  uint32_t sharedBytes = 0;
  uint32_t payloadBytes = 0;  ///< What a task shader hands to a mesh shader.

  TessellationModes tessellation;
  uint32_t outputVertices = 0;    ///< Of a patch, or the most that a geometry invocation or a mesh workgroup emits.
  uint32_t outputPrimitives = 0;  ///< The most that a mesh workgroup emits.
  uint32_t invocations = 1;       ///< Of a geometry shader, for each primitive.
  uint32_t outputCorners = 1;     ///< A geometry or mesh shader emits points (1), lines (2) or triangles (3).
  bool usesFeedback = false;
  std::array<Capture, kMaxFeedbackBuffers> captures;

  uint32_t clipDistances = 0;
  uint32_t cullDistances = 0;
  bool earlyFragmentTests = false;
  bool postDepthCoverage = false;  ///< It sees only the samples that have passed those tests.
  bool runsPerSample = false;      ///< It uses SampleId, SamplePosition or an input decorated Sample.
  DepthLayout depthLayout = DepthLayout::Any;
  bool interlocks = false;  ///< Its fragments of one pixel must run in turn.
  DerivativeGroup derivativeGroup = DerivativeGroup::None;

  FrameLayout frame;
};

}  // namespace lanewise::ir
