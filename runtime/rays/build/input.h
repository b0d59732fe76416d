// What a structure is built from. All of it is the application's, so none of it is trusted.
#pragma once

#include <atomic>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "jit/abi/acceleration_structure.h"
#include "jit/abi/format.h"
#include "runtime/exec/device_addresses.h"

namespace lanewise::rays {

using Bytes = std::span<std::byte>;
using ConstBytes = std::span<const std::byte>;

/// None of the application's data need be aligned.
template <typename T>
T read(const std::byte* data) {
  T value;
  std::memcpy(&value, data, sizeof value);
  return value;
}

template <typename T>
void write(std::byte* data, const T& value) {
  std::memcpy(data, &value, sizeof value);
}

/// A primitive that does not lie within the spans is left out.
struct Geometry {
  uint32_t count = 0;  ///< Of primitives.
  bool isOpaque = false;
  ConstBytes data;  ///< Vertices, boxes, instances, or pointers to instances.
  uint64_t stride = 0;

  const abi::Format* format = nullptr;
  ConstBytes indices;
  uint32_t indexBytes = 0;  ///< 0, 1, 2 or 4.
  std::optional<abi::Transform> transform;

  bool hasPointers = false;
};

struct Build {
  abi::StructureKind kind = abi::StructureKind::Triangles;
  std::vector<Geometry> geometries;
  Bytes target;
  std::optional<ConstBytes> source;  ///< For an update. It may be the target.
};

/// Why something was left out.
enum class Fault : uint8_t { Primitive, BottomLevel, Source, Room, Count };

/// What the builds and copies of one command share.
struct Context {
  explicit Context(const exec::DeviceAddresses& table) : addresses(table) {}

  void report(Fault fault) const {
    if (!has(fault)) faults_ |= 1U << static_cast<unsigned>(fault);
  }
  bool has(Fault fault) const { return (faults_ >> static_cast<unsigned>(fault) & 1) != 0; }
  /// The device address of the bottom level that an instance names.
  uint64_t addressOf(uint64_t reference) const { return isOnHost() ? addressOfHandle(reference) : reference; }
  bool isOnHost() const { return addressOfHandle != nullptr; }

  const exec::DeviceAddresses& addresses;
  /// Only for a command on the host, where pointers are the host's and instances name their bottom levels by handle.
  std::function<uint64_t(uint64_t)> addressOfHandle;

 private:
  mutable std::atomic<uint32_t> faults_ = 0;
};

}  // namespace lanewise::rays
