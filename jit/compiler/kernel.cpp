#include "jit/compiler/kernel.h"

#include <optional>

#include "jit/compiler/monitor.h"
#include "jit/compiler/running_shader.h"
#include "jit/compiler/speculation.h"
#include "jit/compiler/tiers.h"
#include "target/cpu.h"

namespace lanewise::compiler {
namespace {

struct alignas(abi::kFrameAlignment) FrameUnit {};
constexpr size_t kFrameUnitsOnStack = (32 << 10) / sizeof(FrameUnit);

void enterWith(FrameUnit* frame, abi::KernelEntry entry, const abi::KernelArguments& arguments) {
  target::discardFetchedCode();
  entry(reinterpret_cast<std::byte*>(arguments[0]), reinterpret_cast<const void*>(arguments[1]), arguments[2],
        arguments[3], arguments[4], arguments[5], reinterpret_cast<std::byte*>(frame));
}

}  // namespace

void enter(abi::KernelEntry entry, uint64_t frameBytes, const abi::KernelArguments& arguments) {
  const size_t units = frameBytes / sizeof(FrameUnit) + 1;
  if (units > kFrameUnitsOnStack) {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): it is not initialized.
    return enterWith(std::make_unique_for_overwrite<FrameUnit[]>(units).get(), entry, arguments);
  }
  std::array<FrameUnit, kFrameUnitsOnStack> frame;
  enterWith(frame.data(), entry, arguments);
}

void Kernel::run(std::byte* scratch, const void* arguments, uint64_t first, uint64_t second, uint64_t third,
                 uint64_t fourth) const {
  const auto call = [&] {
    const abi::KernelArguments all{
        reinterpret_cast<uint64_t>(scratch), reinterpret_cast<uint64_t>(arguments), first, second, third, fourth};
    const Kernel* optimized = entry ? this : tiered->optimized();
    if (!optimized) return tiered->runFirstTier(all);
    optimized->frameBytes == 0 ? enterWith(nullptr, optimized->entry, all)
                               : enter(optimized->entry, optimized->frameBytes, all);
  };
  std::optional<RunningShader> running;
  if (!shader.empty()) running.emplace(shader);
  monitor ? monitor->supervise(shader, std::cref(call)) : call();
}

bool Kernel::isOptimized() const { return entry || (tiered && tiered->optimized()); }

void Kernel::withVersion(const abi::Bindings& bindings, bool startsDispatch,
                         const std::function<void(const Kernel&)>& work) const {
  speculation ? speculation->run(bindings, startsDispatch, work) : work(*this);
}

}  // namespace lanewise::compiler
