#include "jit/passes/spans.h"

#include <set>

#include "jit/abi/align.h"

namespace lanewise::passes {
namespace {

using namespace ir;

/// A span that is out of bounds is copied whole, and a longer one is out of bounds more often.
constexpr int64_t kMostSpanBytes = 2048;
/// A shared bounds test is a branch, and the test of one scalar only a conditional move.
constexpr unsigned kFewestScalars = 3;
/// The pointer of each waits in a register.
constexpr unsigned kMostRuns = 8;

bool isWorthBranch(const Spans::Place& place) { return place.span->hasVectors || place.span->groups >= kFewestScalars; }

}  // namespace

bool endsSpans(const Inst* inst, Space space) {
  if (inst->op == Op::Load) return inst->access().order > Order::Relaxed;
  const bool writesScratch = inst->op == Op::Clear || (inst->op == Op::Store && inst->access().space == Space::Local);
  return inst->kind() >= kReads && !(writesScratch && space != Space::Local);
}

Spans::Spans(const Function& function, const Shapes& shapes, const Accesses& accesses)
    : function_(function), shapes_(shapes), accesses_(accesses), places_(function) {
  findIn(function.root()->nest->body, 0);
}

bool Spans::suits(const AccessGroup& group) const {
  const Inst* load = group.leader;
  const Shape& shape = shapes_[load->args[kOffset]];
  for (unsigned lane = 0; lane < function_.width; ++lane) {
    if (shape.offset(lane) % group.elementBytes != 0) return false;
  }
  const bool isKnown = group.pattern == Pattern::Scalar || group.pattern == Pattern::Window;
  const bool isOneBuffer = shapes_.isUniform(load->args[kBase]) && shapes_.isUniform(load->args[kSize]);
  return isKnown && isOneBuffer && group.checked && group.run * kMostRuns >= function_.width &&
         group.windowBytes <= kMostSpanBytes && !load->access().isVolatile;
}

void Spans::add(const AccessGroup& group, unsigned lane, std::map<Key, Span*>& open) {
  const Inst* load = group.leader;
  const OffsetTerms terms = termsOf(function_, load->args[kOffset]);
  const Inst* root = terms.root;
  const int64_t start = terms.fromRoot(shapes_, lane) - group.leaderPosition;
  const Window window = windowOf(group, shapes_[load->args[kOffset]], lane, group.run);
  const int64_t low = start + window.start;
  const int64_t high = low + static_cast<int64_t>(window.bytes);
  const auto phase = static_cast<uint32_t>(start) % group.elementBytes;
  Span*& span =
      open[{load->args[kBase]->id, load->args[kSize]->id, root ? root->id : 0, lane, group.elementBytes, phase}];
  if (!span || std::max(high, span->end) - std::min(low, span->start) > kMostSpanBytes) {
    span = &spans_.emplace_back(Span{load, root, lane, low, high, group.elementBytes});
  }
  span->start = std::min(low, span->start);
  span->end = std::max(high, span->end);
  span->hasVectors |= group.pattern == Pattern::Window;
  ++span->groups;
  places_[load].push_back({span, start});
}

void Spans::findIn(const Region& region, uint64_t copiesInUse) {
  std::array<std::map<Key, Span*>, 3> open;  // By Space.
  for (const Inst* inst : region) {
    for (const Space space : {Space::Global, Space::Constant, Space::Local}) {
      if (endsSpans(inst, space)) open[static_cast<size_t>(space)].clear();
    }
    if (inst->op != Op::Load) continue;
    const AccessGroup& group = accesses_.groupOf(inst);
    if (group.leader != inst || !suits(group)) continue;
    for (unsigned lane = 0; lane < function_.width; lane += group.run)
      add(group, lane, open[static_cast<size_t>(inst->access().space)]);
  }
  std::set<const Span*> kept;
  for (const Inst* inst : region) {
    if (!std::ranges::all_of(places_[inst], isWorthBranch)) places_[inst].clear();
    for (const Place& place : places_[inst]) {
      if (!kept.insert(place.span).second) continue;
      place.span->copyPosition = copiesInUse;
      copiesInUse += abi::roundUp(place.span->bytes(), uint64_t{16});
    }
  }
  copyBytes_ = std::max(copyBytes_, copiesInUse);
  for (const Inst* inst : region) {
    if (inst->kind() != kConstruct) continue;
    findIn(inst->nest->body, copiesInUse);
    findIn(inst->nest->otherwise, copiesInUse);
  }
}

}  // namespace lanewise::passes
