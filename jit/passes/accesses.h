// Decides how each load and store reaches memory, and which ones go together, such as the components of a vec4.
#pragma once

#include <deque>

#include "jit/passes/shapes.h"

namespace lanewise::passes {

enum class Pattern : uint8_t {
  Scalar,     ///< One address for the batch, or a load whose result is one scalar for each run.
  Window,     ///< Known offsets from one address for each run: vector accesses and shuffles, after one bounds test.
  Guessed,    ///< A window if a run-time test says so, and otherwise scattered.
  Scattered,  ///< An offset for each lane: a gather, or a loop over the lanes.
};

/// Accesses whose offsets differ by constants, and that together cover at most 16 bytes of each lane. Narrow members
/// are loaded and stored as the words that hold them.
struct AccessGroup {
  struct Member {
    ir::Inst* inst;
    uint32_t position;  ///< In bytes from the group's start.
  };
  std::vector<Member> members;  ///< By position. Those of a store leave no gap.
  ir::Inst* leader = nullptr;   ///< Where the group happens: the first load, or the last store.
  uint32_t leaderPosition = 0;
  uint32_t elementBytes = 0;
  uint32_t bytes = 0;
  uint64_t windowBytes = 0;  ///< Of all runs together.
  Pattern pattern = Pattern::Scattered;
  unsigned run = 1;     ///< Lanes that share a base, a size and a window.
  bool checked = true;  ///< False if the bounds are raw, trusted or proved.
};

/// An offset as root + lanes + constant, where the first two may be null. The table's first entry counts as constant.
struct OffsetTerms {
  ir::Value root, lanes;
  int32_t constant;

  int64_t fromRoot(const Shapes& shapes, unsigned lane) const {
    return int64_t{constant} + (lanes ? shapes[lanes].distance(0, lane) : 0);
  }
};
OffsetTerms termsOf(const ir::Function& function, ir::Value offset);

/// The bytes that a run's lanes touch, relative to the group's start in its first lane.
struct Window {
  int64_t start;
  uint64_t bytes;
};
Window windowOf(const AccessGroup& group, const Shape& offset, unsigned firstLane, unsigned lanes);

class Accesses {
 public:
  /// The function must be masked.
  Accesses(const ir::Function& function, const Shapes& shapes);

  const AccessGroup& groupOf(const ir::Inst* access) const { return *groupOf_[access]; }
  const std::deque<AccessGroup>& groups() const { return groups_; }

 private:
  void groupRegion(const ir::Region& region);
  void addGroups(std::vector<ir::Inst*> candidates);
  void addGroup(std::span<ir::Inst* const> members);
  Pattern classify(const AccessGroup& group) const;
  bool mayJoinOthers(const ir::Inst* access) const;
  int64_t distance(const ir::Inst* from, const ir::Inst* to) const {
    return int64_t{displacement_[to]} - displacement_[from];
  }

  const ir::Function& function_;
  const Shapes& shapes_;
  unsigned width_;
  std::deque<AccessGroup> groups_;
  InstMap<const AccessGroup*> groupOf_;
  InstMap<int32_t> displacement_;  ///< The constant part of an access's offset.
};

}  // namespace lanewise::passes
