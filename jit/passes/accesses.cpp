#include "jit/passes/accesses.h"

#include <algorithm>
#include <map>
#include <utility>

#include "jit/passes/instructions.h"

namespace lanewise::passes {
namespace {

using namespace ir;

constexpr int64_t kMaxGroupBytes = 16;
/// Positions in a window become the displacements of instructions, which have 32 bits and a sign.
constexpr uint32_t kMaxWindowBytes = 1 << 29;

bool needsCheck(const Inst* access) {
  Value size = access->args[kSize];
  const bool proved =
      size->isConst() && size->imm <= INT32_MAX && access->args[kOffset]->limit + elementBytesOf(access) <= size->imm;
  return access->access().bounds == Bounds::Checked && !proved;
}

/// What the accesses of a group share.
struct Key {
  Op op;
  uint64_t access;
  uint32_t elementBytes;
  uint32_t base, size, predicate, root;  ///< The ids of those values.
  uintptr_t laneOffsets;                 ///< The address of their table.
  auto operator<=>(const Key&) const = default;
};

}  // namespace

OffsetTerms termsOf(const Function& function, Value offset) {
  const auto peel = [&](Op op) {
    Value known = offset && offset->op == Op::Add ? offset->args[1] : offset;
    if (!known || known->op != op) return Value{};
    offset = known == offset ? nullptr : offset->args[0];
    return known;
  };
  Value constant = peel(Op::Const);
  Value lanes = peel(Op::Lanes);
  return {offset, lanes,
          static_cast<int32_t>((constant ? constant->imm : 0) + (lanes ? function.lanes[lanes->imm][0] : 0))};
}

Window windowOf(const AccessGroup& group, const Shape& offset, unsigned firstLane, unsigned lanes) {
  int64_t low = 0;
  int64_t high = 0;
  for (unsigned lane = firstLane; lane < firstLane + lanes; ++lane) {
    const int64_t distance = offset.distance(firstLane, lane);
    low = std::min(low, distance);
    high = std::max(high, distance);
  }
  return {low, static_cast<uint64_t>(high - low) + group.bytes};
}

Accesses::Accesses(const Function& function, const Shapes& shapes)
    : function_(function), shapes_(shapes), width_(function.width), groupOf_(function), displacement_(function) {
  groupRegion(function.root()->nest->body);
}

bool Accesses::mayJoinOthers(const Inst* access) const {
  if (access->op == Op::Atomic || access->access().isVolatile || elementBytesOf(access) > 4) return false;
  const bool mayReadWords = access->access().bounds != Bounds::Raw && shapes_.isUniform(access->args[kBase]) &&
                            shapes_.isUniform(access->args[kSize]);
  if (access->op == Op::Load && elementBytesOf(access) < 4 && !mayReadWords) return false;
  if (access->op == Op::Load ? shapes_[access].isExact() : shapes_.isUniform(access->args[kOffset])) return false;
  // Neighbouring lanes that are an element apart already fill a vector.
  return shapes_[access->args[kOffset]].offset(1) != elementBytesOf(access);
}

/// Loads move up to the first of their group and stores down to the last, but never past an access that may overlap.
void Accesses::groupRegion(const Region& region) {
  std::array<std::map<Key, std::vector<Inst*>>, 3> open;  // By Space.
  const auto close = [&](auto& candidates) {
    for (auto& entry : std::exchange(candidates, {})) addGroups(std::move(entry.second));
  };
  for (Inst* inst : region) {
    if (!isAccess(inst->op)) {
      if (inst->kind() >= kEffect) std::ranges::for_each(open, close);
      if (inst->kind() != kConstruct) continue;
      groupRegion(inst->nest->body);
      groupRegion(inst->nest->otherwise);
      continue;
    }
    if (inst->access().order > Order::Relaxed) std::ranges::for_each(open, close);
    const auto [root, lanes, displacement] = termsOf(function_, inst->args[kOffset]);
    displacement_[inst] = displacement;
    const Key key{inst->op,
                  inst->imm,
                  elementBytesOf(inst),
                  inst->args[kBase]->id,
                  inst->args[kSize]->id,
                  inst->args.back()->id,
                  root ? root->id : 0,
                  reinterpret_cast<uintptr_t>(lanes ? shapes_[lanes].offsets : nullptr)};

    auto& candidates = open[static_cast<size_t>(inst->access().space)];
    const bool onlyLoads = inst->op == Op::Load && !inst->access().isVolatile && !candidates.empty() &&
                           candidates.begin()->first.op == Op::Load;
    const auto found = candidates.find(key);
    const bool follows = found != candidates.end() && distance(found->second.back(), inst) == key.elementBytes;
    if (!onlyLoads && !(follows && mayJoinOthers(inst))) close(candidates);
    mayJoinOthers(inst) ? candidates[key].push_back(inst) : addGroup({&inst, 1});
  }
  std::ranges::for_each(open, close);
}

void Accesses::addGroups(std::vector<Inst*> candidates) {
  std::ranges::sort(candidates, {}, [&](const Inst* access) { return displacement_[access]; });
  for (std::span<Inst* const> rest = candidates; !rest.empty();) {
    size_t count = 1;
    for (; count < rest.size(); ++count) {
      const int64_t position = distance(rest[0], rest[count]);
      if (position >= kMaxGroupBytes || position % elementBytesOf(rest[0]) != 0) break;
    }
    // Only a load with a bounds test may go on to the end of its last word.
    const bool mayReadMore = rest[0]->op == Op::Load && needsCheck(rest[0]);
    const auto endOf = [&](const Inst* last) { return distance(rest[0], last) + elementBytesOf(last); };
    while (count > 1 && !mayReadMore && endOf(rest[count - 1]) % 4 != 0) --count;
    addGroup(rest.first(count));
    rest = rest.subspan(count);
  }
}

void Accesses::addGroup(std::span<Inst* const> members) {
  AccessGroup& group = groups_.emplace_back();
  group.leader = members[0]->op == Op::Load ? std::ranges::min(members, {}, &Inst::id) : members.back();
  for (Inst* member : members) {
    group.members.push_back({member, static_cast<uint32_t>(displacement_[member] - displacement_[members[0]])});
    if (member == group.leader) group.leaderPosition = group.members.back().position;
    groupOf_[member] = &group;
  }
  group.elementBytes = elementBytesOf(members[0]);
  group.bytes = group.members.back().position + group.elementBytes;
  if (members.size() > 1) group.bytes = (group.bytes + 3) / 4 * 4;
  group.checked = std::ranges::any_of(members, needsCheck);
  group.run = shapes_[group.leader->args[kOffset]].run;
  for (Value operand : group.leader->args.first(kOffset)) {
    group.run = std::min(group.run, shapes_[operand].guessed ? 1 : shapes_[operand].flatRun());
  }
  for (unsigned lane = 0; group.run >= kMinRun && lane < width_; lane += group.run) {
    group.windowBytes += windowOf(group, shapes_[group.leader->args[kOffset]], lane, group.run).bytes;
  }
  group.pattern = classify(group);
}

Pattern Accesses::classify(const AccessGroup& group) const {
  const Inst* leader = group.leader;
  const auto isUniform = [&](Value operand) { return shapes_.isUniform(operand); };
  if (leader->op == Op::Load ? shapes_[leader].isExact()
                             : std::ranges::all_of(leader->args.first(kOffset + 1), isUniform)) {
    return Pattern::Scalar;
  }
  if (leader->op == Op::Atomic || group.run < kMinRun || group.windowBytes > kMaxWindowBytes) return Pattern::Scattered;

  const Shape& offset = shapes_[leader->args[kOffset]];
  for (unsigned lane = 0; lane < width_; ++lane) {
    if (offset.offset(lane) % group.elementBytes != 0) return Pattern::Scattered;
  }
  return offset.guessed ? Pattern::Guessed : Pattern::Window;
}

}  // namespace lanewise::passes
