#include "jit/frontend/control_flow.h"

#include "jit/frontend/module/carried_values.h"
#include "jit/frontend/module/structure.h"
#include "jit/frontend/rules/rule.h"

namespace lanewise::frontend {
namespace {

/// What all the calls of one function share.
struct Structure {
  Sequence body;
  std::set<Id> carried;
};

/// What all the calls in a shader share.
struct Program {
  Context& context;
  ir::Inst* killScope;
  std::unordered_map<Id, Structure> structures;  ///< By function.
};

/// One inlined call. Its result is carried under the function's own id.
class Call {
 public:
  Call(Program& program, Id function)
      : program_(program), context_(program.context), b_(context_.b), function_(context_.module.function(function)) {}

  Object emit(std::vector<Object> arguments) {
    require(arguments.size() == function_.parameters.size(), "the number of arguments is not the function's");
    const Instruction& header = *function_.header;
    const auto [entry, isNew] = program_.structures.try_emplace(header.result);
    Structure& structure = entry->second;
    if (isNew) {
      structure.body = recoverStructure(context_.module, function_);
      structure.carried = findCarriedValues(structure.body);
    }

    Object result;
    context_.inCall([&] {
      for (size_t i = 0; i < arguments.size(); ++i) {
        require(arguments[i].type->kind == context_.types[function_.parameters[i]->type].kind,
                "an argument is not of its parameter's type");
        context_.define(*function_.parameters[i], std::move(arguments[i]));
      }
      context_.declareCarrier(header.result, context_.types[header.type]);
      for (const Id id : structure.carried) {
        context_.declareCarrier(id, context_.types[context_.module.definition(id).type]);
      }
      emit(structure.body);
      result = context_.receive(header.result);
    });
    return result;
  }

 private:
  void emit(const Sequence& sequence) {
    context_.inRegion([&] {
      for (const Node& node : sequence) {
        if (!b_.reachable()) return;
        if (node.block) {
          within(*node.block->terminator, [&] { emit(node); });
        } else {
          emit(node);
        }
      }
    });
  }

  void emit(const Node& node) {
    if (node.block) b_.setLine(node.block->terminator->line);
    switch (node.kind) {
      case Node::Code: return emitCode(*node.block);
      case Node::Edge: return emitEdge(*node.block, *node.successor);
      case Node::Return: return context_.carry(function_.header->result, terminatorOperand(node));
      case Node::Kill:
        context_.current = node.block->terminator;
        applyRule(context_, *node.block->terminator);
        return b_.exit(program_.killScope);
      case Node::Exit: return b_.exit(constructs_.at(node.number));
      case Node::If:
        return b_.ifElse(
            terminatorOperand(node).scalars.at(0), [&] { emit(node.regions[0]); }, [&] { emit(node.regions[1]); });
      case Node::Switch: return emitSwitch(node);
      case Node::Scope:
      case Node::Loop:
        constructs_[node.number] = node.kind == Node::Loop ? b_.beginLoop() : b_.beginScope();
        emit(node.regions[0]);
        b_.end();
    }
  }

  const Object& terminatorOperand(const Node& node) { return context_.object(node.block->terminator->word(0)); }

  void emitCode(const Block& block) {
    for (const Instruction* phi : block.phis) context_.receive(phi->result);
    for (const Instruction* instruction : block.body) {
      if (!b_.reachable()) return;
      within(*instruction, [&] {
        b_.setLine(instruction->line);
        context_.current = instruction;
        Object result =
            instruction->opcode == spv::Op::OpFunctionCall ? emitCall(*instruction) : applyRule(context_, *instruction);
        if (instruction->type != 0 && b_.reachable()) context_.define(*instruction, std::move(result));
      });
    }
  }

  Object emitCall(const Instruction& instruction) {
    std::vector<Object> arguments;
    for (const Id id : instruction.from(1)) {
      arguments.push_back(context_.object(id));
      context_.spend(arguments.back().scalars.size());
    }
    return Call(program_, instruction.word(0)).emit(std::move(arguments));
  }

  void emitEdge(const Block& from, const Block& to) {
    // One phi may be the operand of another, so all are read before any is written.
    std::vector<const Object*> values;
    for (const Instruction* phi : to.phis) {
      within(*phi, [&] { values.push_back(&context_.object(incomingValue(*phi, from))); });
    }
    for (size_t i = 0; i < values.size(); ++i) {
      within(*to.phis[i], [&] { context_.carry(to.phis[i]->result, *values[i]); });
    }
  }

  /// The cases stand one after another. A lane that breaks leaves the scope, so a lane that entered one case and is
  /// still here has fallen through, and joins the lanes that enter the next.
  void emitSwitch(const Node& node) {
    const ir::UInt selector(b_, terminatorOperand(node).scalars.at(0));
    const ir::Bool never(b_, b_.boolean(false));
    const auto matches = [&](const Case& arm) {
      ir::Bool match = never;
      for (const uint64_t literal : arm.literals) match |= selector == literal;
      return match;
    };
    constructs_[node.number] = b_.beginScope();
    ir::Bool enters = never;
    for (size_t i = 0; i + 1 < node.cases.size(); ++i) {
      ir::Bool chosen = matches(node.cases[i]);
      if (node.cases[i].isDefault) {
        // A lane that an earlier case took has left, or has fallen through to here.
        ir::Bool later = never;
        for (size_t j = i + 1; j < node.cases.size(); ++j) later |= matches(node.cases[j]);
        chosen = !later;
      }
      enters = node.cases[i].isFallenInto ? enters | chosen : chosen;
      b_.ifThen(enters, [&] { emit(node.regions[i]); });
      context_.spend(1);
    }
    emit(node.regions.back());
    b_.end();
  }

  Program& program_;
  Context& context_;
  ir::Builder& b_;
  const Function& function_;
  std::unordered_map<unsigned, ir::Inst*> constructs_;  ///< By Node::number.
};

}  // namespace

void emitEntryFunction(Context& context, Id function) {
  Program program{context, context.usage.mayKill ? context.b.beginScope() : nullptr};
  context.call = [&](Id callee, std::vector<Object> arguments) {
    return Call(program, callee).emit(std::move(arguments));
  };
  context.call(function, {});
  context.call = nullptr;
  if (context.usage.mayKill) context.b.end();
}

}  // namespace lanewise::frontend
