#include "command/spirv/editor.h"

#include <algorithm>

namespace lanewise::spirv {
namespace {

// Capabilities, extensions, the memory model, entry points, execution modes, sources and names.
bool belongsToPreamble(spv::Op op) {
  return (op <= spv::OpCapability && op != spv::OpUndef && op != spv::OpLine && op != spv::OpExtInst) ||
         op == spv::OpExecutionModeId || op == spv::OpModuleProcessed;
}

bool isAnnotation(spv::Op op) {
  return (op >= spv::OpDecorate && op <= spv::OpGroupMemberDecorate) || op == spv::OpDecorateId ||
         op == spv::OpDecorateString || op == spv::OpMemberDecorateString;
}

std::vector<uint32_t> keyOf(spv::Op op, Id type, std::vector<uint32_t> operands) {
  operands.insert(operands.end(), {op, type});
  return operands;
}

}  // namespace

Editor::Editor(const Module& module) : module_(module), bound_(module.bound()) {
  for (const Instruction& in : module.instructions()) {
    Code& section = !functions.empty() || in.op == spv::OpFunction ? functions
                    : belongsToPreamble(in.op)                     ? preamble
                    : isAnnotation(in.op)                          ? annotations
                                                                   : globals;
    section.push_back(in);
    // SPIR-V forbids a second declaration of these types. Others may be repeated, and may carry decorations.
    if ((in.op >= spv::OpTypeVoid && in.op <= spv::OpTypeVector) || in.op == spv::OpTypeFunction) {
      declared_[keyOf(in.op, in.type, in.operands)] = in.result;
    }
  }
}

Id Editor::declare(spv::Op op, Id type, const std::vector<uint32_t>& operands) {
  Id& id = declared_[keyOf(op, type, operands)];
  if (id == 0) id = emit(globals, op, type, operands);
  return id;
}

Id Editor::addVariable(spv::StorageClass storage, Id type) {
  return emit(globals, spv::OpVariable, pointerType(storage, type), {storage});
}

spv::StorageClass Editor::bufferClass() const {
  return module_.minorVersion() >= 3 ? spv::StorageClassStorageBuffer : spv::StorageClassUniform;
}

Id Editor::addWordBuffer(uint32_t set, uint32_t binding, bool writable) {
  const Id words = emit(globals, spv::OpTypeRuntimeArray, 0, {uintType()});
  const Id block = emit(globals, spv::OpTypeStruct, 0, {words});
  const Id variable = addVariable(bufferClass(), block);
  decorate(words, spv::DecorationArrayStride, {4});
  decorate(block, bufferClass() == spv::StorageClassUniform ? spv::DecorationBufferBlock : spv::DecorationBlock);
  annotations.push_back({spv::OpMemberDecorate, 0, 0, {block, 0, spv::DecorationOffset, 0}});
  if (!writable) annotations.push_back({spv::OpMemberDecorate, 0, 0, {block, 0, spv::DecorationNonWritable}});
  decorate(variable, spv::DecorationDescriptorSet, {set});
  decorate(variable, spv::DecorationBinding, {binding});
  return variable;
}

void Editor::decorate(Id target, spv::Decoration decoration, const std::vector<uint32_t>& literals) {
  annotations.push_back({spv::OpDecorate, 0, 0, {target, decoration}});
  std::ranges::copy(literals, std::back_inserter(annotations.back().operands));
}

Id Editor::emit(Code& code, spv::Op op, Id type, std::vector<uint32_t> operands) {
  code.push_back({op, type, freshId(), std::move(operands)});
  return code.back().result;
}

Id Editor::emitWordPointer(Code& code, Id wordBuffer, Id index) {
  return emit(code, spv::OpAccessChain, pointerType(bufferClass(), uintType()), {wordBuffer, uintConstant(0), index});
}

Id Editor::emitAccess(Code& code, spv::StorageClass storage, Id variable, Id type, std::span<const uint32_t> path) {
  if (path.empty()) return variable;
  std::vector<uint32_t> operands = {variable};
  for (const uint32_t index : path) operands.push_back(uintConstant(index));
  return emit(code, spv::OpAccessChain, pointerType(storage, type), std::move(operands));
}

shader::Spirv Editor::finish() const {
  Code all;
  for (const Code* section : {&preamble, &annotations, &globals, &functions})
    all.insert(all.end(), section->begin(), section->end());
  return module_.encode(all, bound_);
}

}  // namespace lanewise::spirv
