// Finds the loads that can share one bounds test, because they lie at known distances from one address.
//
// Model. A *span* is a range of bytes around a *root*, which is an offset without its constants. It holds all that
// some loads of one region read, in every lane of a run. If the span is in bounds they read memory, and otherwise a
// copy of it with zeros. A copy is made once, so the span ends at anything that could write to its memory.
//
//   %a = load %base, %size, %u + lane*4              one span of 192 bytes from %u, at 16 lanes
//   %b = load %base, %size, %u + lane*4 + 128
//   %c = load %base, %size, %u + 100
#pragma once

#include <map>

#include "jit/passes/accesses.h"

namespace lanewise::passes {

struct Span {
  const ir::Inst* first;  ///< The load that comes first. All have its base and its size.
  const ir::Inst* root;   ///< Null stands for 0.
  unsigned lane;          ///< Of the root.
  int64_t start;          ///< From the root.
  int64_t end;
  uint32_t elementBytes;  ///< A copy has each element whole or not at all.
  unsigned groups = 0;
  bool hasVectors = false;
  uint64_t copyPosition = 0;  ///< Among the copies, where its own lies.

  uint64_t bytes() const { return end - start; }
};

/// Whether the instruction may write to memory of that space. Even a buffer that is read-only through one binding may
/// be written through another.
bool endsSpans(const ir::Inst* inst, ir::Space space);

class Spans {
 public:
  /// The function must be masked.
  Spans(const ir::Function& function, const Shapes& shapes, const Accesses& accesses);

  struct Place {
    Span* span;
    int64_t start;  ///< Of the group in the run's first lane, from the root.
  };
  /// One for each run. There are none for a group that has a test of its own, or needs none.
  std::span<const Place> placesOf(const AccessGroup& group) const { return places_[group.leader]; }
  /// The room for all copies that may be in use together.
  uint64_t copyBytes() const { return copyBytes_; }

 private:
  /// The ids of the base, the size and the root, the root's lane, the size of an element, and where the elements start.
  using Key = std::array<uint32_t, 6>;

  void findIn(const ir::Region& region, uint64_t copiesInUse);
  bool suits(const AccessGroup& group) const;
  void add(const AccessGroup& group, unsigned lane, std::map<Key, Span*>& open);

  const ir::Function& function_;
  const Shapes& shapes_;
  const Accesses& accesses_;
  std::deque<Span> spans_;
  InstMap<std::vector<Place>> places_;
  uint64_t copyBytes_ = 0;
};

}  // namespace lanewise::passes
