// The second back end: runs a masked function at once, at a fraction of the speed of machine code and to the same bits.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "jit/interpreter/step.h"
#include "jit/passes/tree.h"

namespace lanewise::interpreter {

/// Those of abi::KernelEntry.
using Arguments = std::array<uint64_t, 6>;

struct Outcome {
  int64_t spent = 0;
  /// Null if the function returned. Otherwise the loop that was about to go round when the fuel ran out.
  const ir::Inst* stoppedAt = nullptr;
  /// The values, each at Program::slotOf. All that are in scope are there, but for those of arithmetic.
  std::unique_ptr<std::byte[]> slots;  // NOLINT(modernize-avoid-c-arrays): it is not initialized.
};

/// Several threads may run one at once.
class Program {
 public:
  /// The function must be masked, with no variable, workgroup or abstract instruction left.
  explicit Program(ir::Function function);

  const ir::Function& function() const { return function_; }
  const passes::InstMap<uint32_t>& slotOf() const { return slotOf_; }

  /// A unit of fuel is about the time of one operation on a batch.
  Outcome run(const Arguments& arguments, int64_t fuel) const;

 private:
  friend class Translator;

  ir::Function function_;
  passes::InstMap<uint32_t> slotOf_;
  std::vector<Step> steps_;
  std::vector<std::byte> constants_;  ///< The first slots.
  std::vector<const ir::Inst*> arguments_;
  uint32_t slotBytes_ = 0;
};

}  // namespace lanewise::interpreter
