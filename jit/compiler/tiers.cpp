#include "jit/compiler/tiers.h"

#include "jit/compiler/large_stack.h"
#include "jit/interpreter/remainder.h"

namespace lanewise::compiler {
namespace {

/// The interpreter spends this much in about a third of the time that LLVM takes.
constexpr double kFuelForAnyKernel = 200'000;
constexpr double kFuelPerInstruction = 1'000;
constexpr double kEndlessFuel = 0x1p60;
/// Taking over in the middle of a run needs a compilation of its own, so it is a last resort.
constexpr int64_t kPatienceWithOneRun = 3;

int64_t fuelFor(const ir::Function& function, double patience) {
  return static_cast<int64_t>(
      std::min(patience * (kFuelForAnyKernel + kFuelPerInstruction * function.size()), kEndlessFuel));
}

struct alignas(abi::kFrameAlignment) FrameUnit {};
using Frame = std::unique_ptr<FrameUnit[]>;  // NOLINT(modernize-avoid-c-arrays): it is not initialized.

Frame frameFor(const Kernel& kernel) {
  return Frame(kernel.frameBytes != 0 ? new FrameUnit[kernel.frameBytes / sizeof(FrameUnit) + 1] : nullptr);
}

}  // namespace

void Kernel::run(std::byte* scratch, const void* arguments, uint64_t first, uint64_t second, uint64_t third,
                 uint64_t fourth) const {
  if (const Kernel* compiled = entry ? this : tiered->compiled()) {
    const Frame frame = frameFor(*compiled);
    return compiled->entry(scratch, arguments, first, second, third, fourth, reinterpret_cast<std::byte*>(frame.get()));
  }
  tiered->run(
      {reinterpret_cast<uint64_t>(scratch), reinterpret_cast<uint64_t>(arguments), first, second, third, fourth});
}

bool Kernel::isInterpreted() const { return !entry && !tiered->compiled(); }

void Kernel::expect(double batches) const {
  if (tiered) tiered->expect(batches * cost);
}

TieredKernel::TieredKernel(ir::Function function, Compilers compilers, double patience)
    : compilers_(std::move(compilers)),
      fuel_(fuelFor(function, patience)),
      program_(std::make_shared<interpreter::Program>(std::move(function))) {}

void TieredKernel::expect(double fuel) {
  if (!compiled() && fuel > static_cast<double>(fuel_ - spent_)) compile();
}

void TieredKernel::compile() {
  const std::lock_guard lock(mutex_);
  if (!program_) return;
  compiled_ = compilers_.whole(program_->function());
  program_ = nullptr;
  isCompiled_.store(true, std::memory_order_release);
}

const Kernel& TieredKernel::remainderAt(const interpreter::Program& program, const ir::Inst* loop) {
  const std::lock_guard lock(mutex_);
  Kernel& kernel = remainders_[loop];
  if (kernel.entry) return kernel;
  onLargeStack(0, [&] { kernel = compilers_.remainder(interpreter::remainderOf(program, loop)); });
  return kernel;
}

void TieredKernel::run(const interpreter::Arguments& arguments) {
  expect(0);
  std::unique_lock lock(mutex_);
  const auto program = program_;
  lock.unlock();
  const auto [scratch, block, first, second, third, fourth] = arguments;
  if (!program) {
    return compiled_.run(reinterpret_cast<std::byte*>(scratch), reinterpret_cast<const void*>(block), first, second,
                         third, fourth);
  }
  const interpreter::Outcome outcome = program->run(arguments, kPatienceWithOneRun * fuel_);
  spent_ += outcome.spent;
  if (outcome.stoppedAt) remainderAt(*program, outcome.stoppedAt).run(outcome.slots.get(), nullptr);
}

}  // namespace lanewise::compiler
