#include "lanewise/compute.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <mutex>

#include "jit/abi/fork.h"
#include "jit/abi/race_detection.h"
#include "jit/compiler/background.h"
#include "jit/compiler/stack_room.h"
#include "jit/ir/error.h"
#include "jit/passes/instructions.h"
#include "runtime/exec/dispatch.h"
#include "runtime/exec/monitoring.h"
#include "runtime/exec/threads.h"
#include "runtime/exec/watchdog.h"

namespace lanewise {
namespace {

/// Each buffer that the shader uses gets the next record of one table, which all the sets share.
abi::Layout layoutOf(const ir::Function& function) {
  abi::Layout layout;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) {
    if (inst->op != ir::Op::BufferBase && inst->op != ir::Op::BufferSize && inst->op != ir::Op::Descriptor) return;
    const auto place = ir::fromImm<ir::Binding>(inst->imm);
    const auto refuse = [&](std::string_view why) {
      throw Error(fmt::format("binding {} of set {} {}", place.binding, place.set, why));
    };
    if (inst->op == ir::Op::Descriptor) refuse("is an image, a sampler or a texel buffer, which needs Vulkan");
    if (inst->args[0]->op != ir::Op::Const || inst->args[0]->imm != 0) refuse("is an array, which needs Vulkan");
    if (place.set >= abi::kMaxDescriptorSets)
      refuse(fmt::format("is past the last set, {}", abi::kMaxDescriptorSets - 1));
    const auto isKnown = [&](const auto& known) { return known.set == place.set && known.binding == place.binding; };
    if (std::ranges::any_of(layout, isKnown)) return;
    layout.push_back({.set = place.set,
                      .binding = place.binding,
                      .offset = static_cast<uint32_t>(layout.size() * sizeof(abi::BufferDescriptor)),
                      .stride = sizeof(abi::BufferDescriptor)});
  });
  return layout;
}

/// Some CPUs fault on a misaligned atomic.
uint32_t alignmentOf(const abi::BindingLayout& place, const ir::Function& function) {
  uint32_t alignment = 1;
  ir::forEachInst(function.root(), [&](const ir::Inst* inst) {
    if (!isAccess(inst->op) || inst->args[ir::kBase]->op != ir::Op::BufferBase) return;
    const auto binding = ir::fromImm<ir::Binding>(inst->args[ir::kBase]->imm);
    const bool isAtomic = inst->op == ir::Op::Atomic || inst->access().order != ir::Order::None;
    if (isAtomic && binding.set == place.set && binding.binding == place.binding)
      alignment = std::max(alignment, passes::elementBytesOf(inst));
  });
  return alignment;
}

abi::BufferDescriptor describe(const abi::BindingLayout& place, uint32_t alignment,
                               const std::vector<Buffer>& buffers) {
  const auto given = std::ranges::find_if(
      buffers, [&](const Buffer& buffer) { return buffer.set == place.set && buffer.binding == place.binding; });
  if (given == buffers.end()) {
    throw Error(
        fmt::format("the shader uses binding {} of set {}, but no buffer is given for it", place.binding, place.set));
  }
  if (given->bytes.size() > exec::kMaxBufferBytes) {
    throw Error(fmt::format("the buffer for binding {} of set {} has {} bytes, and the limit is {}", place.binding,
                            place.set, given->bytes.size(), exec::kMaxBufferBytes));
  }
  if (given->bytes.empty()) return {reinterpret_cast<std::byte*>(abi::kWrittenNullBase)};
  if (reinterpret_cast<uintptr_t>(given->bytes.data()) % alignment != 0) {
    throw Error(fmt::format("the shader has atomics on binding {} of set {}, so its buffer must be aligned to {} bytes",
                            place.binding, place.set, alignment));
  }
  return {const_cast<std::byte*>(given->bytes.data()), static_cast<uint32_t>(given->bytes.size())};
}

}  // namespace

struct ComputeShader::Compiled {
  compiler::Background background{1, exec::startThread};
  abi::Layout layout;
  std::vector<uint32_t> alignments;  ///< For each binding of the layout.
  compiler::Kernel kernel;
};

ComputeShader::ComputeShader(std::span<const uint32_t> spirv, const ShaderOptions& options) {
  if (options.subgroupSize < 8 || options.subgroupSize > 64 || !std::has_single_bit(options.subgroupSize)) {
    throw Error(fmt::format("the subgroup size is {}, but must be 8, 16, 32 or 64", options.subgroupSize));
  }
  const exec::Settings settings = exec::readSettings();
  const auto compiled = std::make_shared<Compiled>();
  compiler::Options target = settings.compiler.with(compiled->background);
  target.monitor = exec::makeMonitor(settings);
  const abi::RaceDetection hidden(false);
  try {
    compiler::withStackRoom([&] {
      const ir::Shader shader = compiler::readShader({.words = spirv,
                                                      .entryPoint = options.entryPoint,
                                                      .stage = ir::Stage::Compute,
                                                      .specialization = options.specialization,
                                                      .subgroupSize = options.subgroupSize,
                                                      .addressesArePointers = true},
                                                     target);
      compiled->layout = layoutOf(shader.function);
      for (const abi::BindingLayout& place : compiled->layout)
        compiled->alignments.push_back(alignmentOf(place, shader.function));
      compiled->kernel = compiler::compileCompute(shader, compiled->layout, target, nullptr);
      compiled_ = compiled;
    });
  } catch (const ir::InputError& error) {
    throw Error(error.what());
  }
}

struct Runtime::Threads {
  Threads(unsigned count, const exec::Settings& settings) : workers(count != 0 ? count : settings.threads) {
    if (settings.timeout == 0) watchdog.emplace();
  }
  std::optional<exec::Watchdog> watchdog;
  exec::Workers workers;
  std::mutex dispatching;
  abi::Process process;
};

Runtime::Runtime(unsigned threads) : threads_(std::make_unique<Threads>(threads, exec::readSettings())) {}

Runtime::~Runtime() {
  if (!threads_->process.isCurrent()) std::ignore = threads_.release();  // There are no threads to join.
}

void Runtime::dispatch(const ComputeShader& shader, Workgroups groups, const std::vector<Buffer>& buffers,
                       std::span<const std::byte> pushConstants) {
  if (pushConstants.size() > abi::kMaxPushConstantBytes) {
    throw Error(fmt::format("there are {} bytes of push constants, and the limit is {}", pushConstants.size(),
                            abi::kMaxPushConstantBytes));
  }
  if (groups.x > exec::kMaxGroups[0] || groups.y > exec::kMaxGroups[1] || groups.z > exec::kMaxGroups[2]) {
    throw Error(fmt::format("there are {} x {} x {} workgroups, and the limit is {} x {} x {}", groups.x, groups.y,
                            groups.z, exec::kMaxGroups[0], exec::kMaxGroups[1], exec::kMaxGroups[2]));
  }
  std::vector<abi::BufferDescriptor> table;
  table.reserve(shader.compiled_->layout.size());
  for (const abi::BindingLayout& place : shader.compiled_->layout)
    table.push_back(describe(place, shader.compiled_->alignments[table.size()], buffers));
  const std::span<const std::byte> records = std::as_bytes(std::span(table));
  abi::Bindings bindings;
  bindings.sets.fill({.records = records.data(), .recordBytes = static_cast<uint32_t>(records.size())});
  std::ranges::copy(pushConstants, bindings.pushConstants.begin());

  // The child of a fork has none of the threads, and one of them may have held the lock.
  std::optional<Threads> alone;
  Threads& threads = threads_->process.isCurrent() ? *threads_ : alone.emplace(1, exec::readSettings());
  const std::lock_guard lock(threads.dispatching);
  const abi::RaceDetection hidden(false);
  try {
    compiler::withStackRoom([&] {
      exec::Dispatcher(threads.workers).start(shader.compiled_->kernel, bindings, {{groups.x, groups.y, groups.z}});
      threads.workers.finish();
    });
  } catch (const compiler::ShaderTimeout& timeout) {
    throw Error(timeout.what());
  }
}

}  // namespace lanewise
