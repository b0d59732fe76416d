// Makes a changed copy of a module.
#pragma once

#include <map>

#include "command/spirv/module.h"

namespace lanewise::spirv {

using Code = std::vector<Instruction>;

class Editor {
 public:
  explicit Editor(const Module& module);

  // The module's sections, in their order.
  Code preamble, annotations, globals, functions;

  Id freshId() { return bound_++; }
  // Adds a type or a constant, unless the same one is there already.
  Id declare(spv::Op op, Id type, const std::vector<uint32_t>& operands);
  Id boolType() { return declare(spv::OpTypeBool, 0, {}); }
  Id uintType() { return declare(spv::OpTypeInt, 0, {32, 0}); }
  Id floatType() { return declare(spv::OpTypeFloat, 0, {32}); }
  Id vectorType(Id scalar, uint32_t count) {
    return count > 1 ? declare(spv::OpTypeVector, 0, {scalar, count}) : scalar;
  }
  Id pointerType(uint32_t storage, Id pointee) { return declare(spv::OpTypePointer, 0, {storage, pointee}); }
  Id uintConstant(uint32_t value) { return declare(spv::OpConstant, uintType(), {value}); }

  Id addVariable(spv::StorageClass storage, Id type);
  // A storage buffer of one runtime array of 32-bit words. Returns the variable.
  Id addWordBuffer(uint32_t set, uint32_t binding, bool writable);
  void decorate(Id target, spv::Decoration decoration, const std::vector<uint32_t>& literals = {});
  // Appends an instruction that has a result, and returns that.
  Id emit(Code& code, spv::Op op, Id type, std::vector<uint32_t> operands);
  Id emitWordPointer(Code& code, Id wordBuffer, Id index);
  Id emitAccess(Code& code, spv::StorageClass storage, Id variable, Id type, std::span<const uint32_t> path);

  // From SPIR-V 1.4 on, an entry point lists every global that it uses, and not only its inputs and outputs.
  bool listsAllGlobals() const { return module_.minorVersion() >= 4; }
  shader::Spirv finish() const;

 private:
  spv::StorageClass bufferClass() const;

  const Module& module_;
  Id bound_;
  std::map<std::vector<uint32_t>, Id> declared_;
};

}  // namespace lanewise::spirv
