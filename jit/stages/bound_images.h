// The views and samplers that a shader can be specialized on, and the state that they had at some moment.
#pragma once

#include <optional>

#include "jit/abi/bindings.h"
#include "jit/ir/function.h"
#include "jit/stages/image/call.h"

namespace lanewise::stages {

class BoundImages {
 public:
  BoundImages() = default;
  /// Finds the records that image instructions name with constant indices. All their states are null.
  BoundImages(const ir::Function& function, const abi::Layout& layout);

  bool empty() const { return views_.empty(); }
  /// The same records, with the states that they have now.
  BoundImages capture(const abi::Bindings& bindings) const;
  /// Whether `capture` would give the same again.
  bool matches(const abi::Bindings& bindings) const;

  /// What an `image` instruction of the function works on, if that is among these records.
  std::optional<ImageState> stateOf(const ir::ImageOp& op, const ir::Inst* inst, const abi::Layout& layout) const;

  size_t hash() const;
  bool operator==(const BoundImages&) const = default;

  struct Place {
    uint32_t set = 0;
    uint32_t offset = 0;  ///< In the set's records.
    bool operator==(const Place&) const = default;
  };

 private:
  std::vector<std::pair<Place, abi::ViewState>> views_;
  std::vector<std::pair<Place, abi::SamplerState>> samplers_;
};

/// Queries, and storage accesses whose format the shader declares, are the same code whatever is bound.
bool dependsOnBoundState(const ir::ImageOp& op);

/// The binding that an instruction's `imm` names. It throws if the layout has none.
const abi::BindingLayout& findBinding(const abi::Layout& layout, const ir::Inst* inst);

}  // namespace lanewise::stages
