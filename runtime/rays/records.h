// Reads a shader binding table. The application's memory may hold anything, and a record that is not there, or whose
// handle names no group of the right kind, runs no shader.
#pragma once

#include "runtime/rays/launch.h"

namespace lanewise::rays {

struct Record {
  uint32_t group = 0;           ///< Its index in the program, if it has any shader.
  uint32_t shader = kNoShader;  ///< The one of the table's stage.
  uint32_t data = 0;            ///< The offset of what follows the handle.
  bool hasGroup = false;
};

/// For one thread. It remembers the records that it has read.
class Records {
 public:
  /// The stage of the hit table is ClosestHit.
  Records(const Launch& launch, ir::Stage stage);

  const Record& find(uint32_t index) {
    Known& known = known_[index % known_.size()];
    if (known.index != index) known = {index, read(index)};
    return known.record;
  }

  /// For the kernels of its shaders.
  const abi::RayArguments& arguments() const { return arguments_; }

 private:
  struct Known {
    uint64_t index = UINT64_MAX;
    Record record;
  };

  Record read(uint32_t index) const;
  void report(uint32_t index, std::string_view fault) const;

  const Launch& launch_;
  const ir::Stage stage_;
  const RecordTable& table_;
  abi::RayArguments arguments_;
  std::array<Known, 256> known_;
};

/// Tells checking mode of a fault, once for each identity.
void reportFault(const Launch& launch, std::string_view identity, const std::function<std::string()>& describe);

}  // namespace lanewise::rays
