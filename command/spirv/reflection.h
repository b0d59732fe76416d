// What one entry point declares: its built-ins, its outputs and its workgroup.
#pragma once

#include <array>

#include "command/spirv/types.h"
#include "command/spirv/uses.h"

namespace lanewise::spirv {

class Reflection : public Uses {
 public:
  Reflection(const Module& reflected, EntryPoint entryPoint)
      : Uses(reflected, std::move(entryPoint)), types(reflected) {}

  const Types types;

  spv::StorageClass storageOf(Id variable) const {
    return static_cast<spv::StorageClass>(module.definition(variable)[0]);
  }

  std::optional<spv::BuiltIn> builtIn(Id variable) const;
  bool reads(spv::BuiltIn builtIn) const;
  // By itself, or as a block of built-ins.
  bool isBuiltIn(Id variable) const { return builtIn(variable) || isBuiltInBlock(variable); }
  // The scalars of an output, without the members of a built-in block that the code never names.
  std::vector<Leaf> outputLeaves(Id variable) const;

  bool isDeclaredReadOnly(Id variable) const;
  std::array<uint32_t, 3> workgroupSize() const;
  uint64_t sharedBytes() const;  // Without padding.
  uint32_t clipAndCullDistances() const;

 private:
  bool isBuiltInBlock(Id variable) const;
};

}  // namespace lanewise::spirv
