// Each pure instruction goes to the outermost depth of loops at which all its operands exist. The moves are planned
// first, since the copy reaches a loop before what is to stand in front of it.
#include <algorithm>

#include "jit/ir/rewriter.h"
#include "jit/passes/passes.h"
#include "jit/passes/shapes.h"

namespace lanewise::passes {
namespace {

using namespace ir;

/// What may move to before one loop out of branches that might never be taken. Only scalar work does.
constexpr uint32_t kSpeculationBudget = 300;

class Hoist : public Rewriter {
 public:
  Hoist(const Function& source, Builder& builder)
      : Rewriter(source, builder), shapes_(source), depth_(source), arrivals_(source), moved_(source) {
    plan(source.root()->nest->body, 0);
  }

 private:
  struct OpenLoop {
    const Inst* loop;
    uint32_t speculated = 0;
  };

  /// `certainFrom` is the outermost depth from which no branch leads to this region.
  void plan(const Region& region, size_t certainFrom) {
    for (Inst* inst : region) {
      depth_[inst] = loops_.size();
      if (inst->isPure()) place(inst, certainFrom);
      if (!inst->nest) continue;
      for (Value result : inst->nest->results) depth_[result] = loops_.size();
      const bool repeats = inst->op == Op::Loop || inst->op == Op::Workgroup;
      if (repeats) loops_.push_back({inst});
      for (Value parameter : inst->nest->parameters) depth_[parameter] = loops_.size();
      const size_t inner = inst->op == Op::If ? loops_.size() : certainFrom;
      plan(inst->nest->body, inner);
      plan(inst->nest->otherwise, inner);
      if (repeats) loops_.pop_back();
    }
  }

  void place(Inst* inst, size_t certainFrom) {
    size_t depth = 0;
    for (Value arg : inst->args) depth = std::max(depth, depth_[arg]);
    if (depth < certainFrom) {
      uint32_t& speculated = loops_[depth].speculated;
      const bool affordable =
          mayRunInVain(inst, source()) && shapes_[inst].run == source().width && speculated < kSpeculationBudget;
      if (affordable) speculated += infoOf(inst->op).cost;
      if (!affordable) depth = certainFrom;
    }
    if (depth == loops_.size()) return;
    depth_[inst] = depth;
    moved_[inst] = true;
    arrivals_[loops_[depth].loop].push_back(inst);
  }

  void visit(Inst* inst) override {
    if (moved_[inst]) return;
    for (Inst* arrival : arrivals_[inst]) {
      b.setLine(arrival->line);
      copy(arrival);
    }
    b.setLine(inst->line);
    copy(inst);
  }

  Shapes shapes_;
  std::vector<OpenLoop> loops_;
  InstMap<size_t> depth_;  ///< The number of loops around the value, once it is in its place.
  InstMap<std::vector<Inst*>> arrivals_;
  InstMap<bool> moved_;
};

}  // namespace

Function hoist(const Function& function) { return rewrite<Hoist>(function); }

}  // namespace lanewise::passes
