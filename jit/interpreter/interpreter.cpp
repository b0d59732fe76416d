#include "jit/interpreter/interpreter.h"

namespace lanewise::interpreter {

void Program::run(const abi::KernelArguments& arguments) const {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): it is not initialized.
  const auto slots = std::make_unique_for_overwrite<std::byte[]>(listing_.slotBytes);
  Frame frame{slots.get(), function_->width};
  std::ranges::copy(listing_.constants, frame.slots);
  for (const ir::Inst* argument : listing_.arguments) {
    frame.fill(listing_.slotOf[argument], argument->type, 0, frame.width, arguments[argument->imm]);
  }
  for (const Step* step = listing_.steps.data(); step;) step = step->run(*step, frame);
}

}  // namespace lanewise::interpreter
