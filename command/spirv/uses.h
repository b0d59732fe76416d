// The code that one entry point reaches, and the variables that it reads and writes.
#pragma once

#include <map>
#include <set>

#include "command/spirv/module.h"

namespace lanewise::spirv {

class Uses {
 public:
  Uses(const Module& module, EntryPoint entry);

  const Module& module;
  const EntryPoint entry;

  // The instructions of the functions that the entry point reaches.
  const std::vector<const Instruction*>& code() const { return code_; }
  // Inputs and outputs are those of the interface. Other variables are those that the code names.
  std::vector<Id> variables(spv::StorageClass storage) const;
  std::vector<Id> descriptorVariables() const;
  std::pair<uint32_t, uint32_t> slot(Id variable) const;  // Descriptor set and binding.
  // Its own name, or else its type's. Empty if neither has one.
  std::string nameOf(Id variable) const;

  // The arguments of a parameter, the values that a function returns, or the pointers stored in a variable.
  std::vector<Id> sources(Id id) const;
  // The variables that a pointer, an image or a sampler may come from.
  std::set<Id> origins(Id value) const;
  bool isUsed(Id variable) const { return used_.contains(variable); }
  bool isWritten(Id variable) const { return written_.contains(variable); }
  bool isUsedForDepthComparison(Id variable) const { return comparing_.contains(variable); }

 private:
  // Null if the value is no pointer.
  const Instruction* pointerTypeOf(Id value) const;
  void findCode();
  void noteUses(const Instruction& instruction);

  std::vector<const Instruction*> code_;
  std::multimap<Id, Id> sources_;
  std::set<Id> used_, written_, comparing_;
};

bool isAtomic(spv::Op op);
bool isAccessChain(spv::Op op);

}  // namespace lanewise::spirv
