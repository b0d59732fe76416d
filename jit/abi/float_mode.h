// The floating-point mode that kernels are folded and run in.
#pragma once

#include "target/cpu.h"

namespace lanewise::abi {

/// While it lives, the thread rounds to nearest, keeps denormals and traps nothing, whatever the application chose.
class FloatMode {
 public:
  FloatMode() : saved_(target::floatControl()) { target::setFloatControl(target::kIeeeFloatControl); }
  ~FloatMode() { target::setFloatControl(saved_); }
  FloatMode(const FloatMode&) = delete;
  FloatMode& operator=(const FloatMode&) = delete;

 private:
  target::FloatControl saved_;
};

}  // namespace lanewise::abi
