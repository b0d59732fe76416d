// The floating-point mode that kernels are folded and run in.
#pragma once

#include <xmmintrin.h>

namespace lanewise::abi {

/// While it lives, the thread rounds to nearest, keeps denormals and traps nothing, whatever the application chose.
class FloatMode {
 public:
  FloatMode() : saved_(_mm_getcsr()) { _mm_setcsr(_MM_MASK_MASK); }
  ~FloatMode() { _mm_setcsr(saved_); }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

 private:
  unsigned saved_;
};

}  // namespace lanewise::abi
