// Results as bytes, for the answer of a child process. Both ends are the same program, so nothing is checked.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <type_traits>

#include "command/vk/outcome.h"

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
void encode(Value value, std::FILE* file) {
  auto append = [&](const void* data, size_t size) { std::fwrite(data, 1, size, file); };
  walk(append, value);
}

template <class Value>
Value decode(std::FILE* file) {
  Value value;
  auto take = [&](void* data, size_t size) {
    if (std::fread(data, 1, size, file) != size) throw std::runtime_error("cannot read a child process's answer");
  };
  walk(take, value);
  return value;
}

}  // namespace lanewise::vk
