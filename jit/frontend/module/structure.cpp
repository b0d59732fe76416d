#include "jit/frontend/module/structure.h"

#include <algorithm>
#include <utility>

namespace lanewise::frontend {
namespace {

using enum spv::Op;

/// Stands in for the label that follows where no path goes on.
constexpr Id kNowhere = 0;
/// Stands in for the label that a return branches to.
constexpr Id kFunctionEnd = ~0U;

/// The end of an enclosing construct. A branch to its label leaves that construct.
struct JumpTarget {
  unsigned number;
  Id reached = kNowhere;  ///< The label, once something branches to it.
  bool isExited = false;  ///< By an Exit node, and not just by running off the end.
};

bool exits(const Node& node, unsigned number) {
  if (node.kind == Node::Exit) return node.number == number;
  return std::ranges::any_of(node.regions, [&](const Sequence& region) {
    return std::ranges::any_of(region, [&](const Node& inner) { return exits(inner, number); });
  });
}

/// Gives the target its scope, if it needs one. The scope opens as late as it can, since the values that are defined
/// before it need not be carried out of it.
void enclose(Sequence& sequence, size_t start, const JumpTarget& target) {
  if (!target.isExited) return;
  const auto first = std::find_if(sequence.begin() + start, sequence.end(),
                                  [&](const Node& node) { return exits(node, target.number); });
  Node scope{.kind = Node::Scope, .number = target.number};
  scope.regions.emplace_back(std::make_move_iterator(first), std::make_move_iterator(sequence.end()));
  sequence.erase(first, sequence.end());
  sequence.push_back(std::move(scope));
}

/// A case of a switch, before the cases are put in order.
struct Arm {
  Id label;
  Case selection;
  Sequence body;
  Id fallsInto = kNowhere;
};

/// Follows the branches from the first block. Throughout, `end` is the label that is reached by running off the end of
/// the sequence being built, and a function that adds a block returns the label that follows it.
class TreeBuilder {
 public:
  TreeBuilder(const Module& module, const Function& function) : module_(module), function_(function) {
    for (const Block& block : function.blocks) blocks_[block.id()].block = &block;
  }

  Sequence run() {
    Sequence body;
    JumpTarget end = newTarget();
    withTarget(kFunctionEnd, end, [&] { follow(body, function_.blocks[0].id(), kFunctionEnd); });
    enclose(body, 0, end);
    return body;
  }

 private:
  struct Entry {
    const Block* block = nullptr;
    bool isPlaced = false;
  };

  JumpTarget newTarget() { return {constructs_++}; }

  template <typename Build>
  void withTarget(Id label, JumpTarget& target, Build&& build) {
    JumpTarget* outer = std::exchange(targets_[label], &target);
    build();
    targets_[label] = outer;
  }

  Entry& entry(Id label) {
    const auto found = blocks_.find(label);
    if (found == blocks_.end()) malformed(label, "is not a block of this function");
    return found->second;
  }

  void follow(Sequence& sequence, Id label, Id end) {
    const Nested nested(depth_);
    while (label != kNowhere && !targets_[label]) label = addBlock(sequence, label, end);
    if (label == kNowhere) return;
    JumpTarget& target = *targets_[label];
    require(target.reached == kNowhere || target.reached == label, "a case falls through to two others");
    target.reached = label;
    if (label == end) return;
    target.isExited = true;
    sequence.push_back({.kind = Node::Exit, .number = target.number});
  }

  Id addBlock(Sequence& sequence, Id label, Id end) {
    Entry& found = entry(label);
    const Block& block = *found.block;
    within(*block.label, [&] {
      require(!std::exchange(found.isPlaced, true), "paths meet at this block, but no construct around them ends here");
    });
    return within(*block.terminator, [&] {
      const bool isLoop = block.merge && block.merge->opcode == OpLoopMerge;
      return isLoop ? addLoop(sequence, block) : addCode(sequence, block, end);
    });
  }

  Id addCode(Sequence& sequence, const Block& block, Id end) {
    sequence.push_back({Node::Code, &block});
    const bool selects = block.merge && block.merge->opcode == OpSelectionMerge;
    switch (block.terminator->opcode) {
      case OpBranch: return addEdge(sequence, block, block.terminator->word(0));
      case OpBranchConditional: return selects ? addSelection(sequence, block) : addBareBranch(sequence, block, end);
      case OpSwitch: require(selects, "it has no OpSelectionMerge"); return addSwitch(sequence, block);
      case OpReturnValue: sequence.push_back({Node::Return, &block}); return kFunctionEnd;
      default:
        if (!endsInvocation(block.terminator->opcode)) return kFunctionEnd;  // To reach OpUnreachable is to return.
        sequence.push_back({Node::Kill, &block});
        return kNowhere;
    }
  }

  Id addEdge(Sequence& sequence, const Block& from, Id label) {
    const Block* successor = entry(label).block;
    if (!successor->phis.empty()) sequence.push_back({Node::Edge, &from, successor});
    return label;
  }

  Sequence branch(const Block& from, Id label, Id end) {
    Sequence sequence;
    follow(sequence, addEdge(sequence, from, label), end);
    return sequence;
  }

  /// Returns the label that follows, if both arms go the same way.
  Id addIf(Sequence& sequence, const Block& block, Id end) {
    const Instruction& terminator = *block.terminator;
    if (terminator.word(1) == terminator.word(2)) return addEdge(sequence, block, terminator.word(1));
    Node node{Node::If, &block};
    for (const size_t arm : {1, 2}) node.regions.push_back(branch(block, terminator.word(arm), end));
    sequence.push_back(std::move(node));
    return kNowhere;
  }

  Id addSelection(Sequence& sequence, const Block& block) {
    const Id merge = block.merge->word(0);
    const size_t start = sequence.size();
    JumpTarget target = newTarget();
    withTarget(merge, target, [&] { follow(sequence, addIf(sequence, block, merge), merge); });
    enclose(sequence, start, target);
    return target.reached;
  }

  /// A condition without a merge is a break, a continue or a back edge. The side that stays is not nested.
  Id addBareBranch(Sequence& sequence, const Block& block, Id end) {
    for (const size_t arm : {0, 1}) {
      const Id leaving = block.terminator->word(1 + arm);
      const Id staying = block.terminator->word(2 - arm);
      if (!targets_[leaving] || leaving == end || leaving == staying) continue;
      Node node{.kind = Node::If, .block = &block, .regions = std::vector<Sequence>(2)};
      node.regions[arm] = branch(block, leaving, kNowhere);
      sequence.push_back(std::move(node));
      return addEdge(sequence, block, staying);
    }
    return addIf(sequence, block, end);
  }

  Id addLoop(Sequence& sequence, const Block& header) {
    // A break leaves the loop, a continue leaves the body proper, and the back edge leaves the continue construct.
    const Id continuing = header.merge->word(1);
    JumpTarget merge = newTarget();
    JumpTarget next = newTarget();
    JumpTarget backEdge = newTarget();
    Sequence body;
    withTarget(header.merge->word(0), merge, [&] {
      withTarget(continuing, next, [&] { follow(body, addCode(body, header, continuing), continuing); });
      enclose(body, 0, next);
      if (next.reached == kNowhere) return;
      const size_t start = body.size();
      withTarget(header.id(), backEdge, [&] { follow(body, continuing, header.id()); });
      enclose(body, start, backEdge);
    });
    sequence.push_back({.kind = Node::Loop, .number = merge.number});
    sequence.back().regions.push_back(std::move(body));
    return merge.reached;
  }

  Id addSwitch(Sequence& sequence, const Block& block) {
    std::vector<Arm> arms = armsOf(*block.terminator);
    JumpTarget merge = newTarget();
    withTarget(block.merge->word(0), merge, [&] { buildArms(sequence, block, arms); });
    Node node{.kind = Node::Switch, .block = &block, .number = merge.number};
    for (Arm* arm : inFallThroughOrder(arms)) {
      node.regions.push_back(std::move(arm->body));
      node.cases.push_back(std::move(arm->selection));
    }
    sequence.push_back(std::move(node));
    return merge.reached;
  }

  /// One for each distinct label, with the default's last.
  std::vector<Arm> armsOf(const Instruction& terminator) {
    const Instruction& type = module_.definition(module_.definition(terminator.word(0)).type);
    require(type.opcode == OpTypeInt, "its selector is not an integer");
    const unsigned bits = type.word(0);
    const size_t literalWords = bits > 32 ? 2 : 1;
    std::vector<Arm> arms{{terminator.word(1), {.isDefault = true}}};
    std::unordered_map<Id, size_t> indices{{terminator.word(1), 0}};
    for (size_t i = 2; i < terminator.operands.size(); i += literalWords + 1) {
      const auto [index, isNew] = indices.emplace(terminator.word(i + literalWords), arms.size());
      if (isNew) arms.push_back({index->first});
      arms[index->second].selection.literals.push_back(terminator.literal(i, bits));
    }
    std::ranges::rotate(arms, arms.begin() + 1);
    return arms;
  }

  void buildArms(Sequence& before, const Block& header, std::vector<Arm>& arms) {
    JumpTarget fallThrough = newTarget();
    std::vector<Arm*> withCode;
    for (Arm& arm : arms) {
      if (targets_[arm.label]) {
        arm.body = branch(header, arm.label, kNowhere);
        continue;
      }
      // A lane that falls through overwrites the phis that this edge sets, so the edge comes before all cases.
      targets_[addEdge(before, header, arm.label)] = &fallThrough;
      withCode.push_back(&arm);
    }
    for (Arm* arm : withCode) {
      fallThrough = newTarget();
      targets_[arm->label] = nullptr;
      follow(arm->body, arm->label, kNowhere);
      targets_[arm->label] = &fallThrough;
      enclose(arm->body, 0, fallThrough);
      arm->fallsInto = fallThrough.reached;
    }
    for (const Arm* arm : withCode) targets_[arm->label] = nullptr;
  }

  static std::vector<Arm*> inFallThroughOrder(std::vector<Arm>& arms) {
    std::unordered_map<Id, Arm*> byLabel{{kNowhere, nullptr}};
    for (Arm& arm : arms) byLabel[arm.label] = &arm;
    for (const Arm& arm : arms) {
      if (arm.fallsInto == kNowhere) continue;
      require(!std::exchange(byLabel.at(arm.fallsInto)->selection.isFallenInto, true), "two cases fall into one");
    }
    std::vector<Arm*> order;
    for (Arm& first : arms) {
      if (first.selection.isFallenInto) continue;
      for (Arm* arm = &first; arm; arm = byLabel.at(arm->fallsInto)) order.push_back(arm);
    }
    require(order.size() == arms.size(), "its cases fall through in a circle");
    return order;
  }

  const Module& module_;
  const Function& function_;
  std::unordered_map<Id, Entry> blocks_;
  std::unordered_map<Id, JumpTarget*> targets_;
  unsigned constructs_ = 0;
  unsigned depth_ = 0;
};

}  // namespace

Sequence recoverStructure(const Module& module, const Function& function) {
  return TreeBuilder(module, function).run();
}

Id incomingValue(const Instruction& phi, const Block& from) {
  return within(phi, [&] {
    for (size_t i = 0; i < phi.operands.size(); i += 2) {
      if (phi.word(i + 1) == from.id()) return phi.word(i);
    }
    malformed(from.id(), "branches here, but the phi has no value for it");
  });
}

}  // namespace lanewise::frontend
