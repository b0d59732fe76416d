#include "jit/compiler/tiers.h"

#include <algorithm>

#include "jit/abi/supervisor.h"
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

}  // namespace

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

bool TieredKernel::interpret(const interpreter::Arguments& arguments) {
  expect(0);  // Earlier runs may have spent all the fuel.
  std::unique_lock lock(mutex_);
  const auto program = program_;
  lock.unlock();
  if (!program) return false;
  const interpreter::Outcome outcome = program->run(arguments, kPatienceWithOneRun * fuel_);
  spent_ += outcome.spent;
  if (!outcome.stoppedAt) return true;
  const Kernel& remainder = remainderAt(*program, outcome.stoppedAt);
  if (abi::Supervisor* supervisor = abi::Supervisor::current()) supervisor->restartClock();
  remainder.run(outcome.slots.get(), nullptr);
  return true;
}

}  // namespace lanewise::compiler
