// Several registers a value hide latency, until they spill; and LLVM's time grows faster than their number.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "jit/abi/align.h"
#include "jit/compiler/compiler.h"
#include "jit/ir/error.h"
#include "jit/passes/estimate.h"
#include "jit/passes/instructions.h"
#include "jit/passes/passes.h"
#include "jit/stages/compute.h"

namespace lanewise::compiler {
namespace {

/// For Estimate::size times the registers that a value takes.
constexpr uint32_t kMaxWideSize = 3000;
/// The vector operations that a CPU starts in one cycle, in code that is not all of one kind.
constexpr float kOperationsPerCycle = 3;
constexpr unsigned kMinWidth = 8;
/// Each worker has the private arrays of one batch. Past the first size a batch is narrowed, and past the second
/// refused.
constexpr uint64_t kLargePrivateBytes = uint64_t{16} << 20;
constexpr uint64_t kMaxPrivateBytes = uint64_t{1} << 30;

uint64_t privateBytesOf(const ir::Shader& shader, unsigned width) {
  uint64_t bytes = passes::matrixBytesOf(shader.function) / width;
  bool hasBarrier = false;
  ir::forEachInst(shader.function.root(), [&](const ir::Inst* inst) {
    if (inst->op == ir::Op::Variable) bytes += inst->imm * bytesOf(passes::storedType(inst->type));
    hasBarrier |= inst->op == ir::Op::Barrier;
  });
  // All the invocations that meet at a barrier keep their arrays across it.
  const uint32_t together = hasWorkgroups(shader.stage) ? stages::invocationsOf(shader) : shader.outputVertices;
  return bytes * abi::roundUp(hasBarrier ? std::max(together, 1U) : 1, width);
}

unsigned countSamples(const ir::Function& function) {
  unsigned samples = 0;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) {
    if (inst->op == ir::Op::Image && function.imageOps[inst->imm].action == ir::ImageAction::Sample) ++samples;
  });
  return samples;
}

bool hasRayQuery(const ir::Function& function) {
  bool found = false;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) { found |= inst->op == ir::Op::FindHits; });
  return found;
}

unsigned registersPerValue(const ir::Shader& shader, unsigned registers) {
  const passes::Estimate estimate = passes::estimate(shader.function);
  // More than four help only a loop that carries so little that its iterations wait for each other.
  const bool isOneChain = estimate.work > 4 * estimate.size && 8 * estimate.pressure <= registers;
  unsigned count = shader.stage == ir::Stage::Compute && isOneChain ? 8 : 4;
  // A sample grows to hundreds of instructions, and several run no faster on four registers than on two.
  if (countSamples(shader.function) > 1) count = 2;
  // A batch loops until its slowest lane is done, so it takes no more registers than it needs to keep the CPU busy.
  while (count > 1 && estimate.divergentParallelism * count >= 2 * kOperationsPerCycle) count /= 2;
  while (count > 1 && (estimate.pressure * count > 2 * registers || estimate.size * count > kMaxWideSize)) count /= 2;
  return count;
}

/// The most workgroups that it pays to put in one batch. Tasks and meshes come in short lists, and what is uniform in
/// each of them, such as a meshlet's counts, is worth more than a second register.
unsigned groupsWorthSharing(const ir::Shader& shader, const target::Target& target) {
  if (!stages::canShareBatch(shader)) return 1;
  return shader.stage == ir::Stage::Compute ? ir::kMaxWidth
                                            : std::max(target.lanes / stages::invocationsOf(shader), 1U);
}

unsigned fastestWidth(const ir::Shader& shader, const Options& options, bool shadesBlocks) {
  if (options.width != 0) return options.width;
  // In strips, a wider batch hides more of the texels' latency, and takes neither more registers nor more code.
  if (shadesBlocks && options.target->strips != target::Target::Strips::None && countSamples(shader.function) != 0)
    return ir::kMaxWidth;
  unsigned width = registersPerValue(shader, options.target->registers) * options.target->lanes;
  // The rays of a batch share their way through the tree, which is most of such a shader's work.
  if (hasRayQuery(shader.function)) width = ir::kMaxWidth;
  if (hasWorkgroups(shader.stage)) {
    width = std::min(width, std::bit_ceil(stages::invocationsOf(shader) * groupsWorthSharing(shader, *options.target)));
  }
  return std::clamp(width, kMinWidth, ir::kMaxWidth);
}

}  // namespace

unsigned chooseWidth(const ir::Shader& shader, const Options& options, bool shadesBlocks) {
  if (shader.subgroupSize != 0) return shader.subgroupSize;
  unsigned width = fastestWidth(shader, options, shadesBlocks);
  const uint64_t allowed = std::max(kLargePrivateBytes, privateBytesOf(shader, kMinWidth));
  while (privateBytesOf(shader, width) > allowed) width /= 2;
  return width;
}

void checkPrivateMemory(const ir::Shader& shader) {
  const uint64_t bytes = privateBytesOf(shader, std::max(shader.subgroupSize, kMinWidth));
  if (bytes <= kMaxPrivateBytes) return;
  throw ir::InputError(
      fmt::format("the private arrays of {} need {} MiB for one batch of invocations, and the limit is {}",
                  shader.description, bytes >> 20, kMaxPrivateBytes >> 20));
}

}  // namespace lanewise::compiler
