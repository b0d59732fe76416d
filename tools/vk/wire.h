// Results as bytes, for the pipe from a child process. Both ends are the same program, so nothing is checked.
#pragma once

#include <cstring>
#include <type_traits>

#include "tools/vk/outcome.h"

namespace lanewise::vk {

// Hands each run of plain bytes in `value` to `move`, in a fixed order. A length comes before what it counts, and the
// container is resized to it, so one walk serves both to write and to read.
template <class Move, class Value>
void walk(Move& move, Value& value) {
  const auto each = [&](auto&... members) { (walk(move, members), ...); };
  if constexpr (std::is_trivially_copyable_v<Value>) {
    move(&value, sizeof(value));
  } else if constexpr (std::is_same_v<Value, DeviceInfo>) {
    each(value.name, value.type, value.driverVersion, value.apiVersion, value.subgroupSize);
  } else if constexpr (std::is_same_v<Value, Outcome>) {
    // The log has a pipe of its own.
    each(value.status, value.reason, value.failures, value.device, value.outputs, value.pipelineSeconds,
         value.repetitions);
  } else {
    size_t size = value.size();
    each(size);
    value.resize(size);
    if constexpr (std::is_trivially_copyable_v<typename Value::value_type>) {
      if (size > 0) move(value.data(), size * sizeof(value[0]));
    } else {
      for (auto& element : value) each(element);
    }
  }
}

template <class Value>
workload::Bytes encode(Value value) {
  workload::Bytes bytes;
  auto append = [&](const void* data, size_t size) {
    bytes.insert(bytes.end(), static_cast<const uint8_t*>(data), static_cast<const uint8_t*>(data) + size);
  };
  walk(append, value);
  return bytes;
}

template <class Value>
Value decode(const workload::Bytes& bytes) {
  Value value;
  auto take = [next = bytes.data()](void* data, size_t size) mutable {
    std::memcpy(data, next, size);
    next += size;
  };
  walk(take, value);
  return value;
}

}  // namespace lanewise::vk
