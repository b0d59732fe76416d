#include "jit/frontend/module/usage.h"

#include "jit/frontend/module/size_limits.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;

class UsageFinder {
 public:
  explicit UsageFinder(const Module& module) : module_(module) {}

  Usage run(Id entryFunction) {
    inlinedSize(entryFunction);
    for (const auto& [id, variable] : variables_) {
      if (module_.isGlobal(id)) usage_.variables.insert(id);
      if (variable.constant != 0 && !variable.mayVary) usage_.constantVariables[id] = variable.constant;
    }
    return std::move(usage_);
  }

 private:
  struct VariableUse {
    Id constant = 0;
    const Block* storedIn = nullptr;  ///< Null if the constant is there in every block.
    bool mayVary = false;
  };

  uint64_t inlinedSize(Id id) {
    const auto [known, isNew] = sizes_.emplace(id, 0);
    if (!isNew && known->second == 0) malformed(id, "calls itself, and shaders cannot recurse");
    if (!isNew) return known->second;

    const Nested nested(depth_);
    const Function& function = module_.function(id);
    uint64_t size = function.parameters.size();
    for (const Block& block : function.blocks) {
      size += block.phis.size() + block.body.size() + 1;
      for (const Instruction* instruction : block.body) {
        within(*instruction, [&] {
          note(*instruction, block, &block == function.blocks.data());
          noteSynchronization(*instruction);
          noteRayQuery(*instruction);
          if (instruction->opcode == OpFunctionCall) size += inlinedSize(instruction->word(0));
          if (instruction->opcode == OpCooperativeMatrixPerElementOpNV) size += inlinedSize(instruction->word(1));
          // A reduction of rows and columns calls its function in two places.
          if (instruction->opcode == OpCooperativeMatrixReduceNV) size += 2 * inlinedSize(instruction->word(2));
          checkLimit(size, kMaxInlinedSize, "the number of instructions, with calls inlined,");
        });
      }
      for (const Instruction* phi : block.phis) noteUnknownUse(*phi);
      noteUnknownUse(*block.terminator);
      usage_.mayKill |= endsInvocation(block.terminator->opcode);
    }
    return known->second = size;
  }

  void note(const Instruction& instruction, const Block& block, bool isFirstBlock) {
    if (instruction.opcode == OpAccessChain || instruction.opcode == OpInBoundsAccessChain) {
      roots_[instruction.result] = rootOf(instruction.word(0));
    } else if (instruction.opcode == OpLoad) {
      VariableUse* variable = rootOf(instruction.word(0));
      if (variable && (variable->constant == 0 || (variable->storedIn && variable->storedIn != &block))) {
        variable->mayVary = true;
      }
    } else if (instruction.opcode == OpStore && isVariable(instruction.word(0)) && isConstant(instruction.word(1))) {
      VariableUse& variable = *rootOf(instruction.word(0));
      variable.mayVary |= variable.constant != 0;
      variable.constant = instruction.word(1);
      variable.storedIn = isFirstBlock && !module_.isGlobal(instruction.word(0)) ? nullptr : &block;
    } else {
      noteUnknownUse(instruction);
    }
  }

  void noteSynchronization(const Instruction& instruction) {
    const spv::Op opcode = instruction.opcode;
    usage_.hasAtomics |= (opcode >= OpAtomicLoad && opcode <= OpAtomicXor) || opcode == OpAtomicFAddEXT ||
                         opcode == OpAtomicFMinEXT || opcode == OpAtomicFMaxEXT;
    if (opcode != OpControlBarrier) return;
    const Instruction& scope = module_.definition(instruction.word(0));
    usage_.hasSubgroupBarriers |= scope.opcode != OpConstant || scope.as<spv::Scope>(0) != spv::Scope::Workgroup;
  }

  void noteRayQuery(const Instruction& instruction) {
    const spv::Op opcode = instruction.opcode;
    const bool isGetter =
        (opcode >= OpRayQueryGetIntersectionTKHR && opcode <= OpRayQueryGetIntersectionWorldToObjectKHR) ||
        opcode == OpRayQueryGetIntersectionTriangleVertexPositionsKHR;
    if (!isGetter || instruction.operands.size() < 2) return;
    const Instruction& which = module_.definition(instruction.word(1));
    usage_.readsCommittedHits |= which.opcode != OpConstant || which.word(0) != 0;
  }

  void noteUnknownUse(const Instruction& instruction) {
    for (const Id id : instruction.possibleIds()) {
      if (VariableUse* variable = rootOf(id)) variable->mayVary = true;
    }
  }

  bool isVariable(Id id) const { return module_.find(id) && module_.find(id)->isVariable(); }
  bool isConstant(Id id) const { return module_.isGlobal(id) && !isVariable(id); }

  /// The variable that a pointer is known to point into, or null.
  VariableUse* rootOf(Id id) {
    if (!isVariable(id)) return roots_.contains(id) ? roots_[id] : nullptr;
    const bool isNew = !variables_.contains(id);
    VariableUse& variable = variables_[id];
    const std::span<const Id> initializer = module_.find(id)->possibleIds();
    if (!isNew || initializer.empty()) return &variable;
    variable = {initializer[0], nullptr, !isConstant(initializer[0])};
    // A variable may start as a pointer to another, which the code need not name.
    const Nested nested(depth_);
    noteUnknownUse(*module_.find(id));
    return &variable;
  }

  const Module& module_;
  Usage usage_;
  std::map<Id, uint64_t> sizes_;  ///< It is 0 while the function is being measured.
  std::unordered_map<Id, VariableUse> variables_;
  std::unordered_map<Id, VariableUse*> roots_;
  unsigned depth_ = 0;
};

}  // namespace

Usage findUsage(const Module& module, Id entryFunction) { return UsageFinder(module).run(entryFunction); }

}  // namespace lanewise::frontend
