// How a pipeline's shaders fit together: where the varyings between them are, and what transform feedback takes.
#pragma once

#include <optional>

#include "jit/abi/graphics_state.h"
#include "jit/stages/graphics/shader_usage.h"

namespace lanewise::stages {

/// A record holds the varyings that something reads, in order, and nothing else.
struct RecordLayout {
  bool carries(uint32_t varying) const { return carried[varying]; }
  uint32_t offsetOf(uint32_t varying) const { return 4 * (carried << (carried.size() - varying)).count(); }
  /// Records are moved 16 bytes at a time.
  uint32_t recordBytes() const { return (carried.count() + 3) / 4 * 16; }

  Varyings carried;
  bool operator==(const RecordLayout&) const = default;
};

/// The patch's own varyings, then a record for each of its vertices.
struct PatchLayout {
  uint32_t recordBytes() const { return own.recordBytes() + vertexCount * vertex.recordBytes(); }

  RecordLayout own;
  RecordLayout vertex;
  uint32_t vertexCount = 0;
  bool operator==(const PatchLayout&) const = default;
};

struct TessellationLinkage {
  ShaderUsage control;
  ShaderUsage evaluation;
  ir::TessellationModes modes;
  RecordLayout inputs;
  PatchLayout patch;
  bool operator==(const TessellationLinkage&) const = default;
};

struct GeometryLinkage {
  ShaderUsage shader;
  RecordLayout inputs;
  uint32_t invocations = 1;
  uint32_t mostVertices = 0;
  uint32_t corners = 1;  ///< Of the primitives that it emits.
  bool operator==(const GeometryLinkage&) const = default;
};

/// A mesh kernel's outputs for vertices, or those for primitives. Each has a row of words, in which element i of the
/// call's workgroup g is at `g * length + i`. So lanes that write neighbouring elements store whole vectors.
struct MeshRows {
  static constexpr uint32_t kNoSlot = ir::kVaryingCount;

  /// In words, from abi::MeshArguments::outputs.
  uint32_t startOf(size_t row) const { return start + row * stride; }
  uint32_t end() const { return startOf(slots.size()); }

  std::vector<uint32_t> slots;  ///< By row. The first are the words of a record, with its padding.
  uint32_t length = 0;          ///< The most elements of one workgroup.
  uint32_t start = 0;
  uint32_t stride = 0;
  bool operator==(const MeshRows&) const = default;
};

struct MeshLinkage {
  /// Set-up and the fragment shader find this record through abi::Primitive::id.
  RecordLayout primitive;
  std::optional<ShaderUsage> task;
  ShaderUsage shader;
  uint32_t taskInvocations = 0;
  uint32_t invocations = 1;
  uint32_t corners = 1;
  uint32_t payloadBytes = 0;            ///< From one task's payload to the next.
  uint32_t groupsPerCall = 1;           ///< Of the mesh kernel, at most.
  MeshRows vertices;                    ///< After the record come the `rasterOutputs`.
  MeshRows primitives;                  ///< After the record come the corners, and CullPrimitive if it is written.
  std::vector<uint32_t> rasterOutputs;  ///< Each is an abi::VertexOutput.
  bool operator==(const MeshLinkage&) const = default;
};

/// What transform feedback copies from a vertex's record to one buffer.
struct FeedbackLayout {
  struct Copy {
    uint32_t source;
    uint32_t target;
    uint32_t bytes;
    bool operator==(const Copy&) const = default;
  };
  uint32_t stream = 0;
  uint32_t stride = 0;
  std::vector<Copy> copies;
  bool operator==(const FeedbackLayout&) const = default;
};

/// As a RecordLayout, it is that of the last stage before the rasterizer.
struct Linkage : RecordLayout {
  Linkage() = default;
  /// The shaders are null where there is none, but for the fragment shader, which may only be empty.
  /// Throws an InputError if they make no pipeline.
  explicit Linkage(const ir::PerStage<const ir::Shader*>& shaders);

  /// Whether a stage between the vertex shader and the rasterizer takes whole primitives.
  bool amplifies() const { return tessellation || geometry; }
  const ShaderUsage& last() const {
    if (mesh) return mesh->shader;
    return geometry ? geometry->shader : tessellation ? tessellation->evaluation : vertex;
  }
  /// Whether any shader before the rasterizer has this property.
  bool anyBeforeRaster(bool ShaderUsage::* property) const {
    if (mesh) return mesh->shader.*property || (mesh->task && *mesh->task.*property);
    return vertex.*property || (geometry && geometry->shader.*property) ||
           (tessellation && (tessellation->control.*property || tessellation->evaluation.*property));
  }
  /// The records that a vertex, evaluation or geometry shader writes.
  const RecordLayout& recordsOf(ir::Stage stage) const;

  ShaderUsage vertex;
  std::optional<TessellationLinkage> tessellation;
  std::optional<GeometryLinkage> geometry;
  std::optional<MeshLinkage> mesh;  ///< It replaces the three above.
  ShaderUsage fragment;
  std::array<FeedbackLayout, ir::kMaxFeedbackBuffers> feedback;
  bool operator==(const Linkage&) const = default;
};

}  // namespace lanewise::stages
