// What one entry point uses: its variables, which of them it writes, and its workgroup.
#pragma once

#include <array>
#include <map>
#include <set>

#include "tools/spirv/types.h"

namespace lanewise::spirv {

class Reflection {
 public:
  Reflection(const Module& module, EntryPoint entry);

  const Module& module;
  const Types types;
  const EntryPoint entry;

  // The instructions of the functions that the entry point reaches.
  const std::vector<const Instruction*>& code() const { return code_; }
  // Inputs and outputs are those of the interface. Other variables are those that the code names.
  std::vector<Id> variables(spv::StorageClass storage) const;
  std::vector<Id> descriptorVariables() const;
  std::pair<uint32_t, uint32_t> slot(Id variable) const;  // Descriptor set and binding.
  spv::StorageClass storageOf(Id variable) const {
    return static_cast<spv::StorageClass>(module.definition(variable)[0]);
  }

  std::optional<spv::BuiltIn> builtIn(Id variable) const;
  bool reads(spv::BuiltIn builtIn) const;
  // By itself, or as a block of built-ins.
  bool isBuiltIn(Id variable) const { return builtIn(variable) || isBuiltInBlock(variable); }
  // The scalars of an output, without the members of a built-in block that the code never names.
  std::vector<Leaf> outputLeaves(Id variable) const;

  // The arguments of a parameter, the values that a function returns, or the pointers stored in a variable.
  std::vector<Id> sources(Id id) const;
  // The variables that a pointer, an image or a sampler may come from.
  std::set<Id> origins(Id value) const;
  bool isWritten(Id variable) const { return written_.contains(variable); }
  bool isDeclaredReadOnly(Id variable) const;
  bool isUsedForDepthComparison(Id variable) const { return comparing_.contains(variable); }
  std::array<uint32_t, 3> workgroupSize() const;
  uint64_t sharedBytes() const;  // Without padding.
  uint32_t clipAndCullDistances() const;

 private:
  bool isBuiltInBlock(Id variable) const;
  void findCode();
  void noteUses(const Instruction& instruction);

  std::vector<const Instruction*> code_;
  std::multimap<Id, Id> sources_;
  std::set<Id> used_, written_, comparing_;
};

bool isAtomic(spv::Op op);
bool isAccessChain(spv::Op op);

}  // namespace lanewise::spirv
