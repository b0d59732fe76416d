#include "jit/interpreter/interpreter.h"

namespace lanewise::interpreter {

Outcome Program::run(const Arguments& arguments, int64_t fuel) const {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): it is not initialized.
  Outcome outcome{.slots = std::make_unique_for_overwrite<std::byte[]>(listing_.slotBytes)};
  Frame frame{outcome.slots.get(), function_.width, fuel};
  std::ranges::copy(listing_.constants, frame.slots);
  for (const ir::Inst* argument : listing_.arguments) {
    frame.fill(listing_.slotOf[argument], argument->type, 0, frame.width, arguments[argument->imm]);
  }
  for (const Step* step = listing_.steps.data(); step;) step = step->run(*step, frame);
  outcome.spent = fuel - frame.fuel;
  outcome.stoppedAt = frame.stoppedAt;
  return outcome;
}

}  // namespace lanewise::interpreter
