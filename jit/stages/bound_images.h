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
  /// Finds the records that image instructions name with constant indices, and short arrays of storage views. All their
  /// states are those of null descriptors.
  BoundImages(const ir::Function& function, const abi::Layout& layout);

  bool empty() const { return views_.empty() && declared_.empty(); }
  /// Whether it holds only storage views with a declared format. If they have that format, as in a valid program, then
  /// the kernel for no bindings at all is the only one.
  bool isPredictable() const { return views_.empty(); }
  /// The same records, with the states that they have now.
  BoundImages capture(const abi::Bindings& bindings) const;
  /// Whether `capture` would give the same again.
  bool matches(const abi::Bindings& bindings) const;

  /// What an `image` instruction of the function works on, if that is among these records.
  std::optional<ImageState> stateOf(const ir::ImageOp& op, const ir::Inst* inst, const abi::Layout& layout) const;

  bool operator==(const BoundImages&) const = default;

  struct Place {
    uint32_t set = 0;
    uint32_t offset = 0;  ///< In the set's records, or else in the record that is mapped.
    std::optional<abi::BindingLayout> mapped;
    bool operator==(const Place&) const = default;
  };

  /// The storage views that one access may reach, and the Format::index that the shader declares for them.
  struct DeclaredViews {
    Place first;
    uint32_t stride = 0;
    uint32_t count = 1;
    uint32_t format = 0;
    bool operator==(const DeclaredViews&) const = default;
  };

 private:
  std::vector<std::pair<Place, abi::ViewState>> views_;
  std::vector<std::pair<Place, abi::SamplerState>> samplers_;
  /// The state that serves all the views, or the null one if they need different code.
  std::vector<std::pair<DeclaredViews, abi::ViewState>> declared_;
};

/// Queries that take no sampler are the same code whatever is bound.
bool dependsOnBoundState(const ir::ImageOp& op);

/// For a storage access whose format the shader declares, the state that serves the null descriptor and every view of
/// that format. A view of another format is accessed in its own.
std::optional<abi::ViewState> declaredState(const ir::ImageOp& op);

/// The binding that an instruction's `imm` names. It throws if the layout has none.
const abi::BindingLayout& findBinding(const abi::Layout& layout, const ir::Inst* inst);

}  // namespace lanewise::stages
