#include "jit/stages/rays/continuations.h"

#include <fmt/core.h>

#include <utility>

#include "jit/frontend/rays/rows.h"
#include "jit/ir/error.h"
#include "jit/ir/rewriter.h"

namespace lanewise::stages {

using namespace ir;
using frontend::rowsOf;

namespace {

constexpr size_t kSitesPerJoin = 4;

/// A stage has to see these at their uses, so they are computed again even if their index comes from the frame.
bool namesResource(const Inst* inst) {
  return inst->op == Op::BufferBase || inst->op == Op::BufferSize || inst->op == Op::Descriptor;
}

bool holdsSite(const Inst* construct) {
  bool found = false;
  forEachInst(construct, [&](const Inst* inst) { found |= inst->op == Op::Suspend; });
  return found;
}

}  // namespace

/// Finds the sites, and the values that live across one. A use does if a site stands between it and the definition, or
/// in a loop around the use that the definition is outside of.
class Continuations::Finder {
 public:
  explicit Finder(Continuations& result) : result_(result), births_(result.function_.size()) {}

  void walk(const Inst* construct) {
    if (construct->op == Op::Loop) loops_.push_back(holdsSite(construct));
    for (const Inst* parameter : construct->nest->parameters) define(parameter);
    for (const Region* region : {&construct->nest->body, &construct->nest->otherwise}) {
      for (const Inst* inst : *region) visit(inst, construct);
    }
    if (construct->op == Op::Loop) loops_.pop_back();
  }

 private:
  struct Birth {
    size_t sites = 0;
    size_t loops = 0;
  };

  void visit(const Inst* inst, const Inst* parent) {
    result_.parents_[inst->id] = parent;
    for (const Inst* arg : inst->args) use(arg);
    const size_t earlierSites = result_.sites_.size();
    if (inst->op == Op::Suspend) addSite(inst);
    if (inst->kind() == kConstruct) walk(inst);
    define(inst);
    result_.facts_[inst->id].isRecomputed =
        inst->isPure() && std::ranges::all_of(inst->args, [&](const Inst* arg) { return isFree(arg); });
    for (const Inst* result : inst->nest ? inst->nest->results : Values{}) define(result);

    const size_t sites = result_.sites_.size();
    if (inst->kind() != kConstruct || sites == earlierSites || sites < lastJoin_ + kSitesPerJoin) return;
    addSite(inst);
    lastJoin_ = sites + 1;
  }

  void addSite(const Inst* inst) {
    result_.sites_.push_back(inst);
    result_.facts_[inst->id].site = result_.sites_.size();
  }

  bool isFree(const Inst* value) const { return value->kind() == kLeaf || result_.facts_[value->id].isRecomputed; }
  void define(const Inst* value) { births_[value->id] = {result_.sites_.size(), loops_.size()}; }

  void use(const Inst* value) {
    const Birth& birth = births_[value->id];
    if (birth.sites != result_.sites_.size() || (birth.loops < loops_.size() && loops_[birth.loops])) keep(value);
  }

  void keep(const Inst* value) {
    if (isFree(value) || result_.facts_[value->id].row != 0) return;
    if (namesResource(value)) return keep(value->args[0]);
    const uint64_t rows = rowsOf(value->type) * (value->op == Op::Variable ? value->imm : 1);
    if (result_.frameRows_ + rows > abi::kMaxFrameRows) {
      throw InputError(
          fmt::format("an invocation keeps more than {} words while it waits for another shader", abi::kMaxFrameRows));
    }
    result_.facts_[value->id].row = std::exchange(result_.frameRows_, result_.frameRows_ + rows);
  }

  Continuations& result_;
  std::vector<Birth> births_;  ///< By id.
  std::vector<bool> loops_;    ///< The open ones, from the outside in, and whether each holds a site.
  size_t lastJoin_ = 0;
};

class Continuations::Cutter : public Rewriter {
 public:
  Cutter(const Continuations& whole, Builder& builder)
      : Rewriter(whole.function_, builder), whole_(whole), madeAt_(whole.function_.size()) {}

  void continueAfter(const Inst* site) {
    std::vector<const Inst*> path;
    for (const Inst* inst = site; inst != nullptr; inst = whole_.parents_[inst->id]) path.push_back(inst);
    std::ranges::reverse(path);
    finishConstruct(path);
    b.finish();
  }

 private:
  static constexpr uint32_t kForGood = UINT32_MAX;

  /// `path` leads from a construct down to the site. What is left of the construct becomes a scope.
  void finishConstruct(std::span<const Inst* const> path) {
    const Inst* construct = path[0];
    Inst* scope = b.beginScope(typesOf(construct->nest->results));
    map(construct, scope);
    if (construct->op != Op::Loop) {
      finishRegion(path);
    } else {
      Inst* iteration = b.beginScope(typesOf(construct->nest->parameters));
      cutIterations_.push_back({construct, iteration});
      finishRegion(path);
      cutIterations_.pop_back();
      const Values next = b.end();
      if (b.reachable()) b.exit(scope, copyLoop(construct, next));
    }
    define(construct->nest->results, b.end());
    waitAfter(construct);
  }

  void waitAfter(const Inst* inst) {
    const uint32_t site = whole_.facts_[inst->id].site;
    if (site == 0 || !b.reachable()) return;
    frontend::storeRow(b, abi::kFrameSite, b.i32(site));
    b.exit(b.function().root());
  }

  void finishRegion(std::span<const Inst* const> path) {
    if (path.size() > 2) finishConstruct(path.subspan(1));
    for (const Region* region : {&path[0]->nest->body, &path[0]->nest->otherwise}) {
      const auto found = std::ranges::find(*region, path[1]);
      if (found != region->end()) visitAll({found + 1, region->end()});
    }
  }

  Values copyLoop(const Inst* loop, const Values& initial) {
    Inst* copy = b.beginLoop(initial, typesOf(loop->nest->results));
    map(loop, copy);
    define(loop->nest->parameters, copy->nest->parameters);
    visitRegions(loop);
    return b.end();
  }

  void visit(Inst* inst) override {
    if (inst->op != Op::Suspend) translate(inst);
    waitAfter(inst);
  }

  void translate(Inst* inst) {
    if (inst->op == Op::Variable && rowOf(inst) != 0)
      return frontend::clearRows(b, rowOf(inst), inst->imm * rowsOf(inst->type));
    ++now_;
    if ((inst->op == Op::Get || inst->op == Op::Set) && rowOf(inst->args[0]) != 0) return accessArray(inst);

    for (Inst* arg : inst->args) provide(arg);
    if (inst->op == Op::Loop) return define(inst->nest->results, copyLoop(inst, mapped(inst->args)));
    if (inst->op == Op::Repeat && !cutIterations_.empty() && cutIterations_.back().first == whole_.parents_[inst->id])
      return b.exit(cutIterations_.back().second, mapped(inst->args));
    copy(inst);
    if (inst->nest) define(inst->nest->results, mapped(inst->nest->results));
    if (inst->type != Type::Void) define(inst, mapped(inst));
  }

  void accessArray(Inst* inst) {
    const Inst* array = inst->args[0];
    for (Inst* arg : inst->args.subspan(1)) provide(arg);
    const UInt row = min(UInt(b, mapped(inst->args[1])), array->imm - 1) * rowsOf(array->type) + rowOf(array);
    if (inst->op == Op::Get) return define(inst, frontend::loadFromRows(inst->type, row));
    frontend::storeToRows(row, mapped(inst->args[2]));
  }

  uint32_t rowOf(const Inst* value) const { return whole_.facts_[value->id].row; }

  void define(const Inst* old, Value value) {
    map(old, value);
    madeAt_[old->id] = kForGood;
    if (rowOf(old) != 0) frontend::storeRow(b, rowOf(old), value);
  }
  void define(const Values& old, const Values& values) {
    for (size_t i = 0; i < old.size(); ++i) define(old[i], values[i]);
  }

  /// Makes a value from before the site available to one instruction.
  void provide(Inst* value) {
    if (value->kind() == kLeaf || madeAt_[value->id] >= now_) return;
    madeAt_[value->id] = now_;
    if (rowOf(value) != 0) return map(value, frontend::loadFromRows(value->type, {b, b.i32(rowOf(value))}));
    ensure(value->isPure(), "a value from before a site is neither kept nor pure");
    for (Inst* arg : value->args) provide(arg);
    copy(value);
  }

  const Continuations& whole_;
  /// The loops around the site whose last iteration is being finished, and the scopes that stand for those.
  std::vector<std::pair<const Inst*, Inst*>> cutIterations_;
  std::vector<uint32_t> madeAt_;  ///< By id, for which instruction a value was provided.
  uint32_t now_ = 0;
};

Continuations::Continuations(const Shader& shader)
    : function_(shader.function), facts_(function_.size()), parents_(function_.size()), frameRows_(shader.frame.rows) {
  Finder(*this).walk(function_.root());
}

Function Continuations::of(uint32_t site) const {
  Function result(static_cast<const Attributes&>(function_));
  Builder builder(result);
  Cutter cutter(*this, builder);
  site == abi::kEntrySite ? cutter.run() : cutter.continueAfter(sites_.at(site - 1));
  return result;
}

}  // namespace lanewise::stages
