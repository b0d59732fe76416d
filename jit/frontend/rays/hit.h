// What a shader can learn of a ray and its hit. Ray queries ask by instructions and pipelines by built-ins, and both
// come here. Only a few words describe a hit, and the rest is read from the acceleration structure when it is asked
// for.
#pragma once

#include <functional>

#include "jit/abi/rays.h"
#include "jit/frontend/memory/addresses.h"

namespace lanewise::frontend {

class Hit {
 public:
  /// Gives the word of an abi::RayRow or of an abi::HitRow.
  using Words = std::function<ir::UInt(uint32_t row)>;

  Hit(ir::Builder& builder, Words ray, Words hit) : b(builder), ray_(std::move(ray)), hit_(std::move(hit)) {}

  // Each takes the number of a scalar in the result. A matrix has four columns of three.
  ir::Value rayOrigin(uint32_t axis) const { return asFloat(ray_(abi::kRayOrigin + axis)); }
  ir::Value rayDirection(uint32_t axis) const { return asFloat(ray_(abi::kRayDirection + axis)); }
  ir::Value rayMin(uint32_t) const { return asFloat(ray_(abi::kRayMin)); }
  ir::Value rayMax(uint32_t) const { return asFloat(ray_(abi::kRayMax)); }
  ir::Value rayFlags(uint32_t) const { return ray_(abi::kRayFlags); }
  ir::Value cullMask(uint32_t) const { return ray_(abi::kRayCullMask); }
  ir::Value distance(uint32_t) const { return asFloat(hit_(abi::kHitDistance)); }
  ir::Value instance(uint32_t) const { return hit_(abi::kHitInstance); }
  ir::Value geometry(uint32_t) const { return hit_(abi::kHitGeometry); }
  ir::Value primitive(uint32_t) const { return hit_(abi::kHitPrimitive); }
  ir::Value barycentric(uint32_t which) const { return asFloat(hit_(abi::kHitAttributes + which)); }
  ir::Value isFrontFacing(uint32_t) const { return !has(abi::kIsBackFacing); }
  ir::Value isOpaque(uint32_t) const { return has(abi::kIsOpaque); }
  ir::Value recordOffset(uint32_t) const { return hit_(abi::kHitFacts) >> abi::kRecordShift; }
  ir::Value kind(uint32_t) const;
  ir::Value customIndex(uint32_t) const;
  ir::Value objectToWorld(uint32_t scalar) const;
  ir::Value worldToObject(uint32_t scalar) const;
  ir::Value objectOrigin(uint32_t axis) const { return toObject(abi::kRayOrigin, axis); }
  ir::Value objectDirection(uint32_t axis) const { return toObject(abi::kRayDirection, axis); }
  ir::Value vertexPosition(uint32_t scalar) const;

  using Getter = ir::Value (Hit::*)(uint32_t) const;

  ir::Bool has(abi::HitFacts fact) const { return (hit_(abi::kHitFacts) & uint32_t{fact}) != 0; }

 private:
  ir::Value loadAt(ir::Type type, ir::UInt address, ir::UInt offset) const;
  ir::Value instanceField(ir::Type type, size_t offset) const;
  ir::Value toObject(abi::RayRow vector, uint32_t axis) const;

  ir::Builder& b;
  Words ray_;
  Words hit_;
};

/// The abi::RayRows of what OpTraceRayKHR or OpRayQueryInitializeKHR is given.
struct RayOperands {
  ir::Value structure;
  ir::Value flags;
  ir::Value cullMask;
  std::span<const ir::Value> origin;
  ir::Value min;
  std::span<const ir::Value> direction;
  ir::Value max;

  ir::Values rows(ir::Builder& b) const;
};

}  // namespace lanewise::frontend
