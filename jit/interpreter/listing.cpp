#include "jit/interpreter/listing.h"

#include <utility>

#include "jit/ir/error.h"
#include "jit/passes/instructions.h"
#include "jit/passes/shapes.h"

namespace lanewise::interpreter {
namespace {

using ir::Inst;
using ir::Op;

const Step* move(const Step& step, Frame& frame) {
  std::memcpy(frame.slots + step.result, frame.slots + step.args[0], frame.width * wordBytesOf(step.inst->type));
  return &step + 1;
}

const Step* jump(const Step& step, Frame&) { return &step + step.distance; }

const Step* jumpUnless(const Step& step, Frame& frame) {
  return &step + (*frame.at<uint32_t>(step.args[0]) != 0 ? 1 : step.distance);
}

const Step* stop(const Step&, Frame&) { return nullptr; }

class Translator {
 public:
  Translator(const ir::Function& function, Listing& listing)
      : function_(function),
        listing_(listing),
        slotOf_(listing.slotOf),
        steps_(listing.steps),
        shapes_(function_),
        depthOf_(function_),
        lastUser_(function_),
        dying_(function_),
        exits_(function_) {}

  void run() {
    allocate(ir::Type::I64);  // Stands for absent operands.
    noteUses(function_.root());
    listing_.constants.resize(listing_.slotBytes);
    for (const Inst* leaf : leaves_) writeLeaf(leaf);
    ir::forEachInst(function_.root(), [&](const Inst* inst) {
      if (lastUser_[inst]) dying_[lastUser_[inst]].push_back(inst);
    });
    construct(function_.root());
    steps_.push_back({stop});
  }

 private:
  /// Slots of arithmetic are used again, which keeps a frame in the cache. A value is needed until the last
  /// instruction of its own region that uses it or holds a use of it.
  void noteUses(const Inst* construct) {
    path_.push_back(nullptr);
    for (const ir::Region* region : {&construct->nest->body, &construct->nest->otherwise}) {
      for (const Inst* inst : *region) {
        path_.back() = inst;
        depthOf_[inst] = path_.size() - 1;
        for (const Inst* arg : inst->args) {
          if (isArithmetic(arg->op)) lastUser_[arg] = path_[depthOf_[arg]];
          if (arg->kind() != ir::kLeaf || slotOf_[arg] != 0) continue;
          slotOf_[arg] = allocate(arg->type);
          (arg->op == Op::Argument ? listing_.arguments : leaves_).push_back(arg);
        }
        if (inst->kind() == ir::kConstruct) noteUses(inst);
      }
    }
    path_.pop_back();
  }

  void writeLeaf(const Inst* leaf) {
    const Frame frame{listing_.constants.data(), function_.width};
    const auto bitsIn = [&](unsigned lane) {
      if (leaf->op == Op::Data) return reinterpret_cast<uint64_t>(function_.data[leaf->imm].data());
      return leaf->op == Op::Lanes ? function_.lanes[leaf->imm][lane] : leaf->imm;
    };
    for (unsigned lane = 0; lane < frame.width; ++lane) frame.fill(slotOf_[leaf], leaf->type, lane, 1, bitsIn(lane));
  }

  uint32_t allocate(ir::Type type) {
    return std::exchange(listing_.slotBytes, listing_.slotBytes + function_.width * wordBytesOf(type));
  }

  std::vector<uint32_t>& freeSlots(ir::Type type) { return free_[isLong(type) ? 1 : 0]; }

  uint32_t borrow(ir::Type type) {
    std::vector<uint32_t>& slots = freeSlots(type);
    if (slots.empty()) return allocate(type);
    const uint32_t slot = slots.back();
    slots.pop_back();
    return slot;
  }

  void addMove(const Inst* value, uint32_t from, uint32_t to) { steps_.push_back({move, value, to, {from}}); }

  /// A parameter may be handed on to another, so all of those are read before any is written.
  void hand(const Inst* inst) {
    const std::span<const ir::Value> values = inst->args;
    const std::span<const ir::Value> receivers = passes::receiversOf(inst);
    std::vector<uint32_t> sources;
    for (size_t i = 0; i < values.size(); ++i) {
      const bool isOverwritten = values[i]->op == receivers[i]->op && values[i]->target == receivers[i]->target;
      sources.push_back(isOverwritten ? allocate(values[i]->type) : slotOf_[values[i]]);
      if (isOverwritten) addMove(values[i], slotOf_[values[i]], sources.back());
    }
    for (size_t i = 0; i < values.size(); ++i) addMove(values[i], sources[i], slotOf_[receivers[i]]);
  }

  size_t addJump(Step::Run run, const Inst* inst, uint32_t condition = 0) {
    steps_.push_back({.run = run, .inst = inst, .args = {condition}});
    return steps_.size() - 1;
  }

  void aim(size_t jump, size_t target) { steps_[jump].distance = static_cast<int32_t>(target - jump); }

  void construct(const Inst* inst) {
    const ir::Nest& nest = *inst->nest;
    for (const ir::Values* values : {&nest.parameters, &nest.results}) {
      for (const Inst* value : *values) slotOf_[value] = allocate(value->type);
    }
    if (inst->op == Op::If) {
      const size_t test = addJump(jumpUnless, inst, slotOf_[inst->args[0]]);
      region(nest.body);
      aim(test, steps_.size());
      region(nest.otherwise);
    } else {
      hand(inst);
      const size_t start = steps_.size();
      region(nest.body);
      if (passes::repeatOf(inst)) aim(steps_.size() - 1, start);
    }
    for (const size_t exit : exits_[inst]) aim(exit, steps_.size());
  }

  void region(const ir::Region& code) {
    for (const Inst* inst : code) {
      if (inst->kind() == ir::kConstruct) {
        construct(inst);
      } else if (inst->op == Op::Exit) {
        hand(inst);
        exits_[inst->target].push_back(addJump(jump, inst));
      } else if (inst->op == Op::Repeat) {
        hand(inst);
        addJump(jump, inst);
      } else {
        operation(inst);
      }
      for (const Inst* value : dying_[inst]) freeSlots(value->type).push_back(slotOf_[value]);
    }
  }

  void operation(const Inst* inst) {
    const bool hasResult = inst->type != ir::Type::Void;
    Step step{.inst = inst, .sameLanes = hasResult && shapes_[inst].isExact() ? shapes_[inst].flatRun() : 1};
    ir::ensure(inst->args.size() <= step.args.size(), "an instruction has too many operands to interpret");
    std::ranges::transform(inst->args, step.args.begin(), [&](const Inst* arg) { return slotOf_[arg]; });
    if (hasResult) step.result = slotOf_[inst] = isArithmetic(inst->op) ? borrow(inst->type) : allocate(inst->type);
    step.run = choose(inst, step.sameLanes);
    steps_.push_back(step);
  }

  const ir::Function& function_;
  Listing& listing_;
  passes::InstMap<uint32_t>& slotOf_;
  std::vector<Step>& steps_;
  const passes::Shapes shapes_;
  std::vector<const Inst*> leaves_;
  std::vector<const Inst*> path_;  ///< The instruction that is being visited, and the constructs around it.
  passes::InstMap<uint32_t> depthOf_;
  passes::InstMap<const Inst*> lastUser_;
  passes::InstMap<std::vector<const Inst*>> dying_;
  passes::InstMap<std::vector<size_t>> exits_;
  std::array<std::vector<uint32_t>, 2> free_;
};

}  // namespace

Listing::Listing(const ir::Function& function) : slotOf(function) {
  ir::ensure(function.masked, "the function has no masks");
  Translator(function, *this).run();
}

Step::Run choose(const Inst* inst, unsigned sameLanes) {
  if (isArithmetic(inst->op)) return chooseArithmetic(inst);
  return isAccess(inst->op) ? chooseAccess(inst, sameLanes) : chooseWholeBatch(inst);
}

}  // namespace lanewise::interpreter
