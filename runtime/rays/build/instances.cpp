#include "runtime/rays/build/instances.h"

#include <cmath>

#include "runtime/rays/build/layout.h"

namespace lanewise::rays {
namespace {

constexpr uint32_t kInstancesPerJob = 512;

/// VkAccelerationStructureInstanceKHR.
struct GivenInstance {
  abi::Transform transform;
  uint32_t customIndexAndMask;
  uint32_t recordAndFlags;
  uint64_t reference;
};

/// Nothing if the matrix is singular, or if floats cannot hold its inverse.
std::optional<abi::Transform> inverseOf(const abi::Transform& matrix) {
  const auto at = [&](size_t row, size_t column) -> double { return matrix[row % 3 * 4 + column % 3]; };
  std::array<std::array<double, 3>, 3> adjugate;
  for (size_t i = 0; i < 3; ++i) {
    for (size_t k = 0; k < 3; ++k)
      adjugate[i][k] = at(k + 1, i + 1) * at(k + 2, i + 2) - at(k + 1, i + 2) * at(k + 2, i + 1);
  }
  const double determinant = at(0, 0) * adjugate[0][0] + at(0, 1) * adjugate[1][0] + at(0, 2) * adjugate[2][0];
  if (determinant == 0) return {};
  const double scale = 1 / determinant;
  abi::Transform inverse;
  for (size_t i = 0; i < 3; ++i) {
    const auto& [x, y, z] = adjugate[i];
    const std::array<double, 4> row{x, y, z, -(x * matrix[3] + y * matrix[7] + z * matrix[11])};
    for (size_t k = 0; k < 4; ++k) {
      const double value = row[k] * scale;
      if (!(std::abs(value) <= std::numeric_limits<float>::max())) return {};
      inverse[4 * i + k] = static_cast<float>(value) + 0.0F;  // Shaders read these, and expect no negative zero.
    }
  }
  return inverse;
}

/// The sizes of the terms that make up a product of a matrix and a point of these sizes.
std::array<double, 3> sizesThrough(const abi::Transform& matrix, const std::array<double, 3>& sizes, double w) {
  std::array<double, 3> sums;
  for (size_t i = 0; i < 3; ++i) {
    sums[i] = std::abs(matrix[4 * i + 3]) * w;
    for (size_t k = 0; k < 3; ++k) sums[i] += std::abs(matrix[4 * i + k]) * sizes[k];
  }
  return sums;
}

/// A ray is rounded on its way into the instance, by a few units of the terms of that product. The box is larger by
/// what that error comes to in the world.
Box worldBoxOf(const abi::Instance& instance, const abi::Bounds& bounds) {
  const abi::Transform& matrix = instance.objectToWorld;
  std::array<double, 3> lower;
  std::array<double, 3> upper;
  std::array<double, 3> sizes;
  for (size_t i = 0; i < 3; ++i) {
    lower[i] = upper[i] = matrix[4 * i + 3];
    for (size_t k = 0; k < 3; ++k) {
      const double factor = matrix[4 * i + k];
      lower[i] += std::min(factor * bounds.lower[k], factor * bounds.upper[k]);
      upper[i] += std::max(factor * bounds.lower[k], factor * bounds.upper[k]);
    }
    sizes[i] = std::max(-lower[i], upper[i]);
  }
  const std::array<double, 3> terms = sizesThrough(matrix, sizesThrough(instance.worldToObject, sizes, 1), 0);
  const auto narrowed = [](double value) {
    return static_cast<float>(std::clamp<double>(value, -kFarthest, kFarthest));
  };
  Box box{};
  for (size_t i = 0; i < 3; ++i) {
    box.lower[i] = narrowed(lower[i] - terms[i] * 0x1p-21);
    box.upper[i] = narrowed(upper[i] + terms[i] * 0x1p-21);
  }
  return box;
}

class Placer {
 public:
  Placer(const Geometry& geometry, const Context& context)
      : geometry_(geometry),
        context_(context),
        count_(itemsIn(geometry, geometry.hasPointers ? sizeof(uint64_t) : sizeof(GivenInstance))) {}

  Primitive place(uint32_t index, abi::Instance& instance) {
    const std::byte* data = find(index);
    if (data == nullptr) {
      context_.report(Fault::Primitive);
      return Primitive();
    }
    const auto given = read<GivenInstance>(data);
    if (given.reference == 0) return Primitive();
    if (given.reference != reference_) open(given.reference);
    const std::optional<abi::Transform> inverse = inverseOf(given.transform);
    instance = {.structure = address_,
                .customIndexAndMask = given.customIndexAndMask,
                .recordAndFlags = given.recordAndFlags,
                .objectToWorld = given.transform,
                .reference = given.reference};
    // No ray is finite in an instance without an inverse, and such rays hit nothing.
    instance.worldToObject.fill(kInfinity);
    if (inverse) instance.worldToObject = *inverse;
    if (inverse && bounds_) return {worldBoxOf(instance, *bounds_), Presence::Visible};
    const Float4 origin = withinReach(Float4{given.transform[3], given.transform[7], given.transform[11], 0});
    return {{origin, origin}, Presence::Invisible};
  }

 private:
  const std::byte* find(uint32_t index) const {
    if (index >= count_) return nullptr;
    const std::byte* item = &geometry_.data[index * geometry_.stride];
    if (!geometry_.hasPointers) return item;
    const auto pointer = read<uint64_t>(item);
    if (context_.isOnHost()) return reinterpret_cast<const std::byte*>(pointer);
    const ConstBytes bytes = context_.addresses.bytesAt(pointer);
    return bytes.size() >= sizeof(GivenInstance) ? bytes.data() : nullptr;
  }

  void open(uint64_t reference) {
    reference_ = reference;
    address_ = context_.addressOf(reference);
    bounds_.reset();
    const std::optional<abi::StructureHeader> header = headerOf(context_.addresses.bytesAt(address_));
    if (!header || header->kind == abi::StructureKind::Instances) return context_.report(Fault::BottomLevel);
    const Box box = Box::of(header->bounds);
    if (box.isProper() && allOf(box.extent() < kInfinity)) bounds_ = header->bounds;
  }

  const Geometry& geometry_;
  const Context& context_;
  uint64_t count_;
  // Of the last bottom level. It has no bounds if it is empty.
  uint64_t reference_ = 0;
  uint64_t address_ = 0;
  std::optional<abi::Bounds> bounds_;
};

}  // namespace

std::vector<Primitive> placeInstances(const Geometry& geometry, std::byte* instances, const Context& context,
                                      Loops loops) {
  std::vector<Primitive> primitives(geometry.count);
  loops.forChunks(geometry.count, kInstancesPerJob, [&](uint32_t, uint32_t first, uint32_t end) {
    Placer placer(geometry, context);
    for (uint32_t index = first; index < end; ++index) {
      abi::Instance instance{};
      primitives[index] = placer.place(index, instance);
      write(instances + index * sizeof instance, instance);
    }
  });
  return primitives;
}

}  // namespace lanewise::rays
