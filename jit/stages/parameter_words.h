// The words that a kernel reads from fixed places in its push constants and constant buffers. Sizes and strides come
// that way, so they are what a kernel is worth specializing on.
#pragma once

#include <optional>
#include <vector>

#include "jit/abi/bindings.h"
#include "jit/ir/function.h"

namespace lanewise::stages {

struct ParameterWord {
  enum Place : uint32_t { PushConstants, Buffer, DynamicBuffer };

  /// The word that an instruction of a shader reads, if it is such a load.
  static std::optional<ParameterWord> readBy(const ir::Inst* inst, const abi::Layout& layout);
  /// What that load gives. The work before the dispatch must have finished, since it may write the buffer.
  uint32_t valueIn(const abi::Bindings& bindings) const;

  Place place = PushConstants;
  uint32_t set = 0;
  uint32_t record = 0;  ///< The offset of the buffer's descriptor.
  uint32_t offset = 0;
  bool operator==(const ParameterWord&) const = default;
};

struct ParameterLoad {
  ParameterWord word;
  const ir::Inst* load;  ///< In the kernel.
};
using ParameterLoads = std::vector<ParameterLoad>;

}  // namespace lanewise::stages
