#define SPV_ENABLE_UTILITY_CODE
#include "command/spirv/module.h"

#include <fmt/core.h>

#include <cstring>

namespace lanewise::spirv {
namespace {

using shader::kHeaderWords;

uint64_t nameKey(Id id, uint32_t member) { return uint64_t{id} << 32 | member; }

}  // namespace

uint32_t Instruction::operator[](size_t index) const {
  if (index >= operands.size()) throw Malformed(fmt::format("an instruction with opcode {} is too short", int{op}));
  return operands[index];
}

std::string Instruction::text(size_t firstOperand) const {
  if (firstOperand >= operands.size()) return {};
  const auto* characters = reinterpret_cast<const char*>(&operands[firstOperand]);
  return {characters, strnlen(characters, (operands.size() - firstOperand) * sizeof(uint32_t))};
}

Module::Module(std::span<const uint32_t> words) {
  if (words.size() < kHeaderWords) throw Malformed("the module is shorter than its header");
  header_.assign(words.begin(), words.begin() + kHeaderWords);
  for (size_t at = kHeaderWords; at < words.size();) {
    Instruction instruction{.op = static_cast<spv::Op>(words[at] & spv::OpCodeMask)};
    bool hasResult = false, hasType = false;
    spv::HasResultAndType(instruction.op, &hasResult, &hasType);
    const size_t end = at + (words[at] >> spv::WordCountShift);
    if (end > words.size() || end < at + 1 + hasType + hasResult) {
      throw Malformed(fmt::format("the instruction at word {} has an impossible length", at));
    }
    ++at;
    if (hasType) instruction.type = words[at++];
    if (hasResult) instruction.result = words[at++];
    instruction.operands.assign(words.begin() + at, words.begin() + end);
    at = end;
    index(instruction);
    instructions_.push_back(std::move(instruction));
  }
}

void Module::index(const Instruction& in) {
  if (in.result != 0) definitions_[in.result] = instructions_.size();
  const auto literal = [&](size_t at) { return at < in.operands.size() ? in[at] : 0; };
  switch (in.op) {
    case spv::OpName: names_[nameKey(in[0], kWhole)] = in.text(1); break;
    case spv::OpMemberName: names_[nameKey(in[0], in[1])] = in.text(2); break;
    case spv::OpDecorate: decorations_[in[0]].push_back({kWhole, in[1], literal(2)}); break;
    case spv::OpMemberDecorate: decorations_[in[0]].push_back({in[1], in[2], literal(3)}); break;
    case spv::OpGroupDecorate:
      for (size_t i = 1; i < in.operands.size(); ++i) copyDecorations(in[0], in[i], kWhole);
      break;
    case spv::OpGroupMemberDecorate:
      for (size_t i = 1; i < in.operands.size(); i += 2) copyDecorations(in[0], in[i], in[i + 1]);
      break;
    default: break;
  }
}

void Module::copyDecorations(Id group, Id target, uint32_t member) {
  const std::vector<Decoration> copies = decorations_[group];
  for (const Decoration& copy : copies) decorations_[target].push_back({member, copy.kind, copy.value});
}

std::vector<const Instruction*> Module::all(spv::Op op) const {
  std::vector<const Instruction*> found;
  for (const Instruction& instruction : instructions_) {
    if (instruction.op == op) found.push_back(&instruction);
  }
  return found;
}

const Instruction* Module::find(Id id) const {
  const auto found = definitions_.find(id);
  return found == definitions_.end() ? nullptr : &instructions_[found->second];
}

const Instruction& Module::definition(Id id) const {
  const Instruction* found = find(id);
  if (!found) throw Malformed(fmt::format("%{} is used but never defined", id));
  return *found;
}

std::vector<EntryPoint> Module::entryPoints() const {
  std::vector<EntryPoint> entries;
  for (const Instruction* in : all(spv::OpEntryPoint)) {
    EntryPoint entry{static_cast<spv::ExecutionModel>((*in)[0]), (*in)[1], in->text(2)};
    for (size_t i = 3 + entry.name.size() / sizeof(uint32_t); i < in->operands.size(); ++i) {
      entry.interface.push_back((*in)[i]);
    }
    entries.push_back(std::move(entry));
  }
  return entries;
}

std::optional<EntryPoint> Module::findEntryPoint(std::string_view name, shader::Stage stage) const {
  for (EntryPoint& entry : entryPoints()) {
    if (entry.name == name && shader::stageOfModel(entry.model) == stage) return std::move(entry);
  }
  return std::nullopt;
}

std::optional<uint32_t> Module::decoration(Id id, spv::Decoration kind, uint32_t member) const {
  const auto found = decorations_.find(id);
  if (found == decorations_.end()) return std::nullopt;
  for (const Decoration& decoration : found->second) {
    if (decoration.kind == kind && decoration.member == member) return decoration.value;
  }
  return std::nullopt;
}

std::string Module::name(Id id, uint32_t member) const {
  const auto found = names_.find(nameKey(id, member));
  return found == names_.end() ? std::string() : found->second;
}

shader::Spirv Module::encode(std::span<const Instruction> instructions, Id bound) const {
  shader::Spirv words = header_;
  words[3] = bound;
  for (const Instruction& in : instructions) {
    const size_t start = words.size();
    words.push_back(in.op);
    if (in.type != 0) words.push_back(in.type);
    if (in.result != 0) words.push_back(in.result);
    words.insert(words.end(), in.operands.begin(), in.operands.end());
    words[start] |= (words.size() - start) << spv::WordCountShift;
  }
  return words;
}

}  // namespace lanewise::spirv
