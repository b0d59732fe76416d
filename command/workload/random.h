// Seeded values that are the same on every machine, which the standard distributions do not promise.
#pragma once

#include <cmath>
#include <random>

#include "command/workload/element_type.h"

namespace lanewise::workload {

class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  // Both ends are included.
  uint64_t integer(uint64_t low, uint64_t high) {
    const uint64_t count = high - low + 1;
    return count == 0 ? engine_() : low + engine_() % count;
  }

  double real(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(engine_() >> 11), -53);
  }

  // The bits of a value of the field's kind.
  uint64_t between(const Field& field, const Number& low, const Number& high) {
    if (field.isFloat()) return field.encode({real(low.real, high.real)});
    return integer(low.rounded(), high.rounded());
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace lanewise::workload
