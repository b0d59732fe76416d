#include "jit/compiler/kernel.h"

#include "jit/compiler/monitor.h"
#include "jit/compiler/tiers.h"

namespace lanewise::compiler {
namespace {

struct alignas(abi::kFrameAlignment) FrameUnit {};
using Frame = std::unique_ptr<FrameUnit[]>;  // NOLINT(modernize-avoid-c-arrays): it is not initialized.

Frame frameFor(const Kernel& kernel) {
  return Frame(kernel.frameBytes != 0 ? new FrameUnit[kernel.frameBytes / sizeof(FrameUnit) + 1] : nullptr);
}

}  // namespace

void Kernel::run(std::byte* scratch, const void* arguments, uint64_t first, uint64_t second, uint64_t third,
                 uint64_t fourth) const {
  const auto call = [&] {
    const auto address = [](const void* pointer) { return reinterpret_cast<uint64_t>(pointer); };
    if (isInterpreted() && tiered->interpret({address(scratch), address(arguments), first, second, third, fourth}))
      return;
    const Kernel& compiled = entry ? *this : *tiered->compiled();
    const Frame frame = frameFor(compiled);
    compiled.entry(scratch, arguments, first, second, third, fourth, reinterpret_cast<std::byte*>(frame.get()));
  };
  monitor ? monitor->supervise(shader, std::cref(call)) : call();
}

bool Kernel::isInterpreted() const { return !entry && !tiered->compiled(); }

void Kernel::expect(double batches) const {
  if (tiered) tiered->expect(batches * cost);
}

}  // namespace lanewise::compiler
