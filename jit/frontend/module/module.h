// An index of a SPIR-V module: its definitions, decorations, entry points and blocks. Nothing is interpreted here, so
// what the chosen entry point does not reach can never be a reason to refuse it.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "jit/frontend/module/instruction.h"

namespace lanewise::frontend {

using Instructions = std::vector<const Instruction*>;

struct Block {
  const Instruction* label = nullptr;
  Instructions phis;
  Instructions body;
  const Instruction* merge = nullptr;
  const Instruction* terminator = nullptr;

  Id id() const { return label->result; }
};

struct Function {
  const Instruction* header = nullptr;
  Instructions parameters;
  std::vector<Block> blocks;
};

/// What a decoration applies to: an id, or one member of a struct type.
struct Decorated {
  static constexpr uint32_t kWhole = ~0U;
  Decorated(Id target, uint32_t index = kWhole) : id(target), member(index) {}
  auto operator<=>(const Decorated&) const = default;

  Id id;
  uint32_t member;
};

class Module {
 public:
  /// The words must outlive the module.
  explicit Module(std::span<const uint32_t> words);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  /// Null if nothing defines the id.
  const Instruction* find(Id id) const { return id < definitions_.size() ? definitions_[id] : nullptr; }
  const Instruction& definition(Id id) const;
  /// Whether the id is defined outside the functions.
  bool isGlobal(Id id) const { return find(id) && find(id)->offset < firstFunction_; }
  const Function& function(Id id) const;

  /// The decoration's first operand, or 0 if it has none.
  std::optional<uint32_t> decoration(Decorated target, spv::Decoration which) const;
  bool has(Decorated target, spv::Decoration which) const { return decoration(target, which).has_value(); }

  const Instructions& entryPoints() const { return entryPoints_; }
  const Instructions& executionModes() const { return executionModes_; }
  /// The constant that is decorated as the built-in WorkgroupSize, or 0.
  Id workgroupSize() const { return workgroupSize_; }

  bool hasUntypedPointers() const { return hasUntypedPointers_; }

  /// What an OpString holds. It is empty for any other id.
  std::string_view text(Id id) const;
  /// The file that the module was compiled from, if it says.
  std::string_view sourceFile() const { return text(sourceFile_); }
  /// A hash of its words.
  uint64_t fingerprint() const { return fingerprint_; }

 private:
  void add(const Instruction& instruction);
  bool absorbDebugInformation(const Instruction& instruction);
  void absorbShaderDebugInfo(const Instruction& instruction);
  void addGlobal(const Instruction& instruction);
  void addToFunction(const Instruction& instruction);
  void decorate(Decorated target, spv::Decoration which, uint32_t value);
  void applyGroup(Id group, Decorated target);

  std::deque<Instruction> instructions_;
  Instructions definitions_;  ///< By id.
  Instructions entryPoints_;
  Instructions executionModes_;
  std::unordered_map<Id, Function> functions_;
  std::map<Decorated, std::map<spv::Decoration, uint32_t>> decorations_;
  Id workgroupSize_ = 0;
  bool hasUntypedPointers_ = false;
  uint32_t firstFunction_ = ~0U;
  Id sourceFile_ = 0;
  uint64_t fingerprint_;

  Function* open_ = nullptr;
  uint32_t line_ = 0;
  Id file_ = 0;
};

}  // namespace lanewise::frontend
