// Runs a masked function at once, at a fraction of the speed of machine code and to the same bits.
#pragma once

#include <memory>
#include <utility>

#include "jit/abi/kernel.h"
#include "jit/interpreter/listing.h"

namespace lanewise::interpreter {

/// Several threads may run one at once.
class Program {
 public:
  /// The function must be masked, with no variable, workgroup or abstract instruction left.
  explicit Program(std::shared_ptr<const ir::Function> function)
      : function_(std::move(function)), listing_(*function_) {}

  void run(const abi::KernelArguments& arguments) const;

 private:
  std::shared_ptr<const ir::Function> function_;
  Listing listing_;
};

}  // namespace lanewise::interpreter
