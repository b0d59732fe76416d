// Where each scalar of an Input or Output variable is, and how it travels as 32-bit words.
#pragma once

#include "jit/frontend/context.h"

namespace lanewise::frontend {

struct Slot {
  ir::Type type = ir::Type::Void;
  bool isSigned = false;
  std::optional<spv::BuiltIn> builtIn;
  ir::InputSlot place;  ///< For a built-in, its `slot` is the component.
};
/// By leaf, then by element.
using Slots = std::vector<std::vector<Slot>>;

/// Assigns slots by the rules of Vulkan's "Location and Component Assignment". For an output, it also notes in the
/// shader what transform feedback captures.
Slots assignSlots(Context& context, const Instruction& declaration, const DataType& type);

/// Whether the variable belongs to a patch as a whole.
bool isPerPatch(const Module& module, Id variable, const DataType& type);

/// The slot's number in jit/ir/varyings.h, which a built-in has too.
uint32_t varyingOf(const Slot& slot);

/// One word, or two with the low half first.
ir::Values toWords(ir::Builder& b, const Slot& slot, ir::Value value);
/// `word(step, type)` gives each of them.
ir::Value fromWords(ir::Builder& b, const Slot& slot, const std::function<ir::Value(uint32_t, ir::Type)>& word);

/// Reads the slot that an index picks. An index past the end picks the last.
ir::Value readIndexed(std::span<const Slot> slots, ir::UInt index, const std::function<ir::Value(const Slot&)>& read);

}  // namespace lanewise::frontend
