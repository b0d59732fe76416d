// What a family's code for an access in a strip is chosen by.
#pragma once

#include <array>
#include <optional>

#include "jit/quick/plan.h"

namespace lanewise::quick {

/// One vector of a load, a store or an atomic, or of the group that it leads. Its base and size are uniform.
template <typename Vector>
struct AccessSite {
  const ir::Inst* inst = nullptr;
  Vector offsets;
  std::optional<Vector> predicate;  ///< Absent if it is always true.
  /// By member, those that are stored. An atomic has its value, and then the one to compare with.
  std::array<Vector, 4> values;
  /// Registers that are not those of any operand: one for a single word, two for a group of two, and else four. Word i
  /// of the group is left in register i.
  std::array<Vector, 4> results;
};

/// The lanes fall into slices, each of which is at consecutive elements or at one. A group counts as one element.
struct Slices {
  unsigned lanes;
  bool isFlat;
  bool isGuess;
};

class AccessForm {
 protected:
  AccessForm(const Plan& plan, const ir::Inst* inst);

  uint32_t laneBytes() const { return words_ * bytes_; }
  /// Whether it is a load that reads in all lanes, active or not.
  bool ignoresPredicate() const;
  /// The longest, up to `mostLanes`. Without `takesConsecutive`, only flat ones.
  std::optional<Slices> findSlices(unsigned mostLanes, bool takesConsecutive) const;

  const Plan& plan_;
  const ir::Inst* inst_;
  ir::Bounds bounds_;
  bool isChecked_;
  uint32_t bytes_;                   ///< Of an element.
  unsigned words_ = 1;               ///< That the group spans.
  uint32_t leaderPosition_ = 0;      ///< The offsets are those of this position.
  std::vector<uint32_t> positions_;  ///< By member.
};

}  // namespace lanewise::quick
