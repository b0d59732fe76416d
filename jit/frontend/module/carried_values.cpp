#include "jit/frontend/module/carried_values.h"

namespace lanewise::frontend {
namespace {

class CarryFinder {
 public:
  explicit CarryFinder(std::set<Id>& carried) : carried_(carried) {}

  void visit(const Sequence& sequence) {
    const size_t region = isOpen_.size();
    isOpen_.push_back(true);
    for (const Node& node : sequence) {
      if (node.kind == Node::Code) {
        define(*node.block, region);
      } else if (node.kind == Node::Edge) {
        for (const Instruction* phi : node.successor->phis) use(incomingValue(*phi, *node.block));
      } else if (node.block) {
        for (const Id id : node.block->terminator->possibleIds()) use(id);
      }
      for (const Sequence& inner : node.regions) visit(inner);
    }
    isOpen_[region] = false;
  }

 private:
  void define(const Block& block, size_t region) {
    for (const Instruction* phi : block.phis) carried_.insert(phi->result);
    for (const Instruction* instruction : block.body) {
      for (const Id id : instruction->possibleIds()) use(id);
      if (instruction->type != 0) regions_[instruction->result] = region;
    }
  }

  void use(Id id) {
    const auto found = regions_.find(id);
    if (found != regions_.end() && !isOpen_[found->second]) carried_.insert(id);
  }

  std::set<Id>& carried_;
  std::unordered_map<Id, size_t> regions_;
  std::vector<bool> isOpen_;
};

}  // namespace

std::set<Id> findCarriedValues(const Sequence& body) {
  std::set<Id> carried;
  CarryFinder(carried).visit(body);
  return carried;
}

}  // namespace lanewise::frontend
