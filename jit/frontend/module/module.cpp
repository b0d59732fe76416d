#include "jit/frontend/module/module.h"

#include <fmt/core.h>
#include <spirv/unified1/NonSemanticDebugPrintf.h>
#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "jit/frontend/module/size_limits.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;

constexpr size_t kHeaderWords = 5;
constexpr uint32_t kNewestVersion = 0x00010600;

/// Returns the bound on ids.
uint32_t checkHeader(std::span<const uint32_t> words) {
  if (words.size() < kHeaderWords || words[0] != spv::MagicNumber) {
    throw ir::InputError("not a SPIR-V module: it does not start with a header and the magic number 0x07230203");
  }
  if (words[1] > kNewestVersion) {
    throw ir::InputError(
        fmt::format("SPIR-V {}.{} is not supported; compile for 1.6 or older", words[1] >> 16, words[1] >> 8 & 0xFF));
  }
  if (words.size() > kMaxModuleWords || words[3] > kMaxIdBound) {
    throw ir::InputError(fmt::format("the module has {} words and an id bound of {}; the limits are {} and {}",
                                     words.size(), words[3], kMaxModuleWords, kMaxIdBound));
  }
  return words[3];
}

bool isTerminator(spv::Op opcode) { return (opcode >= OpBranch && opcode <= OpUnreachable) || endsInvocation(opcode); }

}  // namespace

Module::Module(std::span<const uint32_t> words)
    : definitions_(checkHeader(words)),
      fingerprint_(std::hash<std::string_view>{}({reinterpret_cast<const char*>(words.data()), words.size_bytes()})) {
  for (size_t offset = kHeaderWords; offset < words.size();) {
    Instruction& instruction = instructions_.emplace_back();
    instruction.offset = offset;
    instruction.line = line_;
    instruction.file = file_;
    within(instruction, [&] {
      offset += instruction.decode(words.subspan(offset));
      add(instruction);
      require(offset < words.size() || !open_, "the module ends inside a function");
    });
  }
}

void Module::add(const Instruction& instruction) {
  if (const Id id = instruction.result) {
    require(id < definitions_.size(), "its id is not below the bound in the module's header");
    require(!definitions_[id], "its id is defined twice");
    definitions_[id] = &instruction;
  }
  if (absorbDebugInformation(instruction)) return;
  if (open_) return addToFunction(instruction);
  addGlobal(instruction);
}

bool Module::absorbDebugInformation(const Instruction& instruction) {
  if (instruction.opcode == OpLine || instruction.opcode == OpNoLine) {
    line_ = instruction.opcode == OpLine ? instruction.word(1) : 0;
    if (line_ != 0) file_ = instruction.word(0);
    return true;
  }
  if (instruction.opcode == OpSource && instruction.operands.size() > 2 && sourceFile_ == 0) {
    sourceFile_ = instruction.word(2);
  }
  if (instruction.opcode != OpExtInst) return instruction.opcode == OpNop;

  const Instruction& import = definition(instruction.word(0));
  if (import.opcode != OpExtInstImport) malformed(import.result, "is not an instruction set");
  const std::string_view set = import.string(0);
  if (set == "NonSemantic.Shader.DebugInfo.100") absorbShaderDebugInfo(instruction);
  if (set == "NonSemantic.DebugPrintf") return instruction.word(1) != NonSemanticDebugPrintfDebugPrintf;
  return set.starts_with("NonSemantic.") || set == "OpenCL.DebugInfo.100" || set == "DebugInfo";
}

void Module::absorbShaderDebugInfo(const Instruction& instruction) {
  const uint32_t number = instruction.word(1);
  if (number == NonSemanticShaderDebugInfo100DebugSource && sourceFile_ == 0) sourceFile_ = instruction.word(2);
  if (number == NonSemanticShaderDebugInfo100DebugNoLine) line_ = 0;
  if (number != NonSemanticShaderDebugInfo100DebugLine) return;
  const Instruction* source = find(instruction.word(2));
  file_ = source && source->operands.size() > 2 ? source->word(2) : 0;
  line_ = definition(instruction.word(3)).word(0);
}

void Module::addGlobal(const Instruction& instruction) {
  const auto wordOrZero = [&](size_t index) {
    return index < instruction.operands.size() ? instruction.word(index) : 0;
  };
  switch (instruction.opcode) {
    case OpMemoryModel: {
      const auto addressing = instruction.as<spv::AddressingModel>(0);
      if (addressing == spv::AddressingModel::Logical) return;
      if (addressing != spv::AddressingModel::PhysicalStorageBuffer64) unsupported("OpenCL's physical addressing");
      return;
    }
    case OpEntryPoint: return entryPoints_.push_back(&instruction);
    case OpExecutionMode:
    case OpExecutionModeId: return executionModes_.push_back(&instruction);
    case OpTypeUntypedPointerKHR: hasUntypedPointers_ = true; return;
    case OpDecorateId:
    case OpDecorate: return decorate(instruction.word(0), instruction.as<spv::Decoration>(1), wordOrZero(2));
    case OpMemberDecorateIdEXT:
    case OpMemberDecorate:
      return decorate({instruction.word(0), instruction.word(1)}, instruction.as<spv::Decoration>(2), wordOrZero(3));
    case OpGroupDecorate:
      for (const Id target : instruction.from(1)) applyGroup(instruction.word(0), target);
      return;
    case OpGroupMemberDecorate:
      for (size_t i = 1; i < instruction.operands.size(); i += 2) {
        applyGroup(instruction.word(0), {instruction.word(i), instruction.word(i + 1)});
      }
      return;
    case OpFunction:
      firstFunction_ = std::min(firstFunction_, instruction.offset);
      open_ = &functions_[instruction.result];
      open_->header = &instruction;
      return;
    default: return;
  }
}

void Module::addToFunction(const Instruction& instruction) {
  std::vector<Block>& blocks = open_->blocks;
  const spv::Op opcode = instruction.opcode;
  if (blocks.empty() || blocks.back().terminator) {
    if (opcode == OpFunctionParameter && blocks.empty()) return open_->parameters.push_back(&instruction);
    if (opcode == OpLabel) return blocks.push_back({.label = &instruction});
    require(opcode == OpFunctionEnd, "it stands outside any block");
    open_ = nullptr;
    return;
  }
  Block& block = blocks.back();
  if (opcode == OpLabel || opcode == OpFunctionEnd) {
    malformed(block.id(), "is a block that ends in no branch or return");
  }
  if (isTerminator(opcode)) {
    block.terminator = &instruction;
    line_ = 0;
  } else if (opcode == OpLoopMerge || opcode == OpSelectionMerge) {
    block.merge = &instruction;
  } else {
    (opcode == OpPhi ? block.phis : block.body).push_back(&instruction);
  }
}

void Module::decorate(Decorated target, spv::Decoration which, uint32_t value) {
  // No other decoration changes a shader's meaning here.
  const bool isLayout = which == spv::Decoration::ArrayStrideIdEXT || which == spv::Decoration::OffsetIdEXT;
  if (which > spv::Decoration::InputAttachmentIndex && !isLayout && which != spv::Decoration::PerPrimitiveEXT) return;
  decorations_[target][which] = value;
  if (which == spv::Decoration::BuiltIn && value == static_cast<uint32_t>(spv::BuiltIn::WorkgroupSize)) {
    workgroupSize_ = target.id;
  }
}

void Module::applyGroup(Id group, Decorated target) {
  for (const auto& [which, value] : decorations_[group]) decorate(target, which, value);
}

const Instruction& Module::definition(Id id) const {
  if (!find(id)) malformed(id, "is not defined");
  return *find(id);
}

std::string_view Module::text(Id id) const {
  const Instruction* string = find(id);
  return string && string->opcode == OpString ? within(*string, [&] { return string->string(0); }) : "";
}

const Function& Module::function(Id id) const {
  const auto found = functions_.find(id);
  if (found == functions_.end() || found->second.blocks.empty()) malformed(id, "is not a function with a body");
  return found->second;
}

std::optional<uint32_t> Module::decoration(Decorated target, spv::Decoration which) const {
  const auto all = decorations_.find(target);
  if (all == decorations_.end()) return std::nullopt;
  const auto found = all->second.find(which);
  return found == all->second.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace lanewise::frontend
