// The second back end: runs a masked function at once, at a fraction of the speed of machine code and to the same bits.
#pragma once

#include <array>
#include <memory>
#include <utility>

#include "jit/interpreter/listing.h"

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
  explicit Program(ir::Function function) : function_(std::move(function)), listing_(function_) {}

  const ir::Function& function() const { return function_; }
  const passes::InstMap<uint32_t>& slotOf() const { return listing_.slotOf; }

  /// A unit of fuel is about the time of one operation on a batch.
  Outcome run(const Arguments& arguments, int64_t fuel) const;

 private:
  ir::Function function_;
  Listing listing_;
};

}  // namespace lanewise::interpreter
