// A SPIR-V module as a list of instructions that can be searched, edited and written out again.
#pragma once

#include <spirv/unified1/spirv.hpp>

#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "command/shader/source.h"

namespace lanewise::spirv {

using Id = uint32_t;

// A module that breaks SPIR-V's rules in a way that this reader meets.
struct Malformed : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Instruction {
  spv::Op op = spv::OpNop;
  Id type = 0, result = 0;         // Zero where the instruction has none.
  std::vector<uint32_t> operands;  // The words after the type and the result.

  uint32_t operator[](size_t index) const;
  std::string text(size_t firstOperand) const;
};

struct EntryPoint {
  spv::ExecutionModel model;
  Id function;
  std::string name;
  std::vector<Id> interface;
};

class Module {
 public:
  explicit Module(std::span<const uint32_t> words);

  uint32_t minorVersion() const { return header_[1] >> 8 & 0xff; }
  Id bound() const { return header_[3]; }
  const std::vector<Instruction>& instructions() const { return instructions_; }
  std::vector<const Instruction*> all(spv::Op op) const;
  const Instruction* find(Id id) const;
  const Instruction& definition(Id id) const;
  std::vector<EntryPoint> entryPoints() const;
  std::optional<EntryPoint> findEntryPoint(std::string_view name, shader::Stage stage) const;

  // The first literal of a decoration, or 0 for one that has none.
  std::optional<uint32_t> decoration(Id id, spv::Decoration kind, uint32_t member = kWhole) const;
  std::string name(Id id, uint32_t member = kWhole) const;

  // The words of a module with this one's header and other instructions.
  shader::Spirv encode(std::span<const Instruction> instructions, Id bound) const;

  static constexpr uint32_t kWhole = UINT32_MAX;  // In place of a member's number.

 private:
  struct Decoration {
    uint32_t member, kind, value;
  };
  void index(const Instruction& instruction);
  void copyDecorations(Id group, Id target, uint32_t member);

  std::vector<uint32_t> header_;
  std::vector<Instruction> instructions_;
  std::unordered_map<Id, size_t> definitions_;
  std::unordered_map<Id, std::vector<Decoration>> decorations_;
  std::unordered_map<uint64_t, std::string> names_;
};

}  // namespace lanewise::spirv
