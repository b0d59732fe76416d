// Several registers a value hide latency, until they spill; and LLVM's time grows faster than their number.
#include <algorithm>
#include <bit>

#include "jit/compiler/compiler.h"
#include "jit/passes/estimate.h"
#include "jit/stages/compute.h"

namespace lanewise::compiler {
namespace {

/// For Estimate::size times the registers that a value takes.
constexpr uint32_t kMaxWideSize = 3000;
constexpr unsigned kMinWidth = 8;

unsigned countSamples(const ir::Function& function) {
  unsigned samples = 0;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) {
    if (inst->op == ir::Op::Image && function.imageOps[inst->imm].action == ir::ImageAction::Sample) ++samples;
  });
  return samples;
}

unsigned registersPerValue(const ir::Shader& shader, abi::Isa isa) {
  const passes::Estimate estimate = passes::estimate(shader.function);
  const unsigned registers = isa == abi::Isa::Avx512 ? 32 : 16;
  // More than four help only a loop that carries so little that its turns wait for each other.
  const bool isOneChain = estimate.work > 4 * estimate.size && 8 * estimate.pressure <= registers;
  unsigned count = shader.stage == ir::Stage::Compute && isOneChain ? 8 : 4;
  // A sample grows to hundreds of instructions, and several run no faster on four registers than on two.
  if (countSamples(shader.function) > 1) count = 2;
  while (count > 1 && (estimate.pressure * count > 2 * registers || estimate.size * count > kMaxWideSize)) count /= 2;
  return count;
}

}  // namespace

unsigned chooseWidth(const ir::Shader& shader, const Options& options) {
  if (shader.subgroupSize != 0) return shader.subgroupSize;
  if (options.width != 0) return options.width;
  unsigned width = registersPerValue(shader, options.isa) * abi::nativeLanes(options.isa);
  if (shader.stage == ir::Stage::Compute && !stages::canShareBatch(shader)) {
    width = std::min(width, std::bit_ceil(stages::invocationsOf(shader)));
  }
  return std::clamp(width, kMinWidth, ir::kMaxWidth);
}

}  // namespace lanewise::compiler
