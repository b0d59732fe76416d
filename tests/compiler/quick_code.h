// Gives a kernel that is built directly in IR to the quick compiler.
#pragma once

#include "jit/quick/quick.h"
#include "tests/compiler/run_kernel.h"

namespace lanewise::test {

/// No pass runs, so the body must have no branch that lanes could take differently.
template <typename Body>
quick::Code compileQuickly(Body body) {
  const auto function = std::make_shared<ir::Function>(ir::Attributes{.width = ir::kMaxWidth, .masked = true});
  ir::Builder b(*function);
  body(b);
  b.finish();
  return quick::compile(function, target::host());
}

struct alignas(abi::kFrameAlignment) FrameLine {
  std::array<std::byte, abi::kFrameAlignment> bytes;
};

inline std::vector<FrameLine> frameFor(const quick::Code& code) {
  return std::vector<FrameLine>(code.frameBytes / sizeof(FrameLine));
}

}  // namespace lanewise::test
