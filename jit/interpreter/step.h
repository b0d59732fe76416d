// An instruction as the interpreter runs it, and the memory that it works on.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>

#include "jit/ir/function.h"

namespace lanewise::interpreter {

/// A slot holds a value for every lane: in a 64-bit word if it needs one, and otherwise zero-extended in a 32-bit one.
constexpr bool isLong(ir::Type type) { return bitsOf(type) == 64; }
constexpr unsigned wordBytesOf(ir::Type type) { return isLong(type) ? 8 : 4; }

struct Frame {
  template <typename Word>
  Word* at(uint32_t slot) const {
    return reinterpret_cast<Word*>(slots + slot);
  }
  uint64_t get(uint32_t slot, ir::Type type, unsigned lane) const {
    return isLong(type) ? at<uint64_t>(slot)[lane] : at<uint32_t>(slot)[lane];
  }
  void fill(uint32_t slot, ir::Type type, unsigned firstLane, unsigned lanes, uint64_t bits) const {
    if (isLong(type)) return void(std::fill_n(at<uint64_t>(slot) + firstLane, lanes, bits));
    std::fill_n(at<uint32_t>(slot) + firstLane, lanes, static_cast<uint32_t>(bits));
  }

  std::byte* slots;
  unsigned width;
};

struct Step {
  /// Gives the step to run next, or null to stop.
  using Run = const Step* (*)(const Step&, Frame&);

  uint64_t operand(const Frame& frame, size_t index, unsigned lane) const {
    return frame.get(args[index], inst->args[index]->type, lane);
  }

  Run run = nullptr;
  const ir::Inst* inst = nullptr;
  uint32_t result = 0;  ///< This and the operands are slots, as offsets in bytes.
  std::array<uint32_t, 7> args{};
  uint32_t sameLanes = 1;  ///< The result is equal in each group of this many lanes.
  int32_t distance = 0;    ///< To the step that a jump goes to.
};

/// For any instruction but control flow. `sameLanes` is that of the step.
Step::Run choose(const ir::Inst* inst, unsigned sameLanes);

Step::Run chooseArithmetic(const ir::Inst* inst);
Step::Run chooseAccess(const ir::Inst* inst, unsigned sameLanes);
/// For what works across lanes, or once for all of them.
Step::Run chooseWholeBatch(const ir::Inst* inst);

}  // namespace lanewise::interpreter
