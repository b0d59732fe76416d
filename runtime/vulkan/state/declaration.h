// How a state of graphics pipelines is declared. Each has one constant, in the file of the pipeline part that owns it,
// with its vkCmdSet* command below it. The constant names the VkDynamicState, the fields of raster::DrawState and their
// source in a create info. Nothing else lists the states: creating, linking and binding pipelines follow from these.
//
// No two states share a field. A field that is in none, such as a vertex buffer, is never touched by a pipeline.
#pragma once

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/state/fixed_state.h"

namespace lanewise::vulkan {

using State = raster::DrawState;

template <typename T, typename Tuple>
inline constexpr bool kHolds = false;
template <typename T, typename... Elements>
inline constexpr bool kHolds<T, std::tuple<Elements...>> = (std::is_same_v<T, Elements> || ...);

/// The structures of a create info that Vulkan does not say to ignore.
class StateSource {
 public:
  StateSource(const VkGraphicsPipelineCreateInfo& info, Parts parts);

  /// One of them, or a structure that extends one. Null if there is none.
  template <typename Info>
  const Info* get() const {
    const Info* found = nullptr;
    const auto search = [&]<typename Given>(const Given* given) {
      if constexpr (std::is_same_v<Given, Info>) {
        found = given;
      } else if constexpr (!kHolds<const Info*, decltype(structures_)>) {
        if (found == nullptr && given != nullptr) found = find<Info>(given->pNext);
      }
    };
    std::apply([&](const auto*... given) { (search(given), ...); }, structures_);
    return found;
  }

 private:
  std::tuple<const VkGraphicsPipelineCreateInfo*, const VkPipelineVertexInputStateCreateInfo*,
             const VkPipelineInputAssemblyStateCreateInfo*, const VkPipelineTessellationStateCreateInfo*,
             const VkPipelineViewportStateCreateInfo*, const VkPipelineRasterizationStateCreateInfo*,
             const VkPipelineMultisampleStateCreateInfo*, const VkPipelineDepthStencilStateCreateInfo*,
             const VkPipelineColorBlendStateCreateInfo*>
      structures_;
};

/// Either of them makes a state dynamic.
struct DynamicNames {
  VkDynamicState first = VK_DYNAMIC_STATE_MAX_ENUM;
  VkDynamicState second = VK_DYNAMIC_STATE_MAX_ENUM;
};
inline constexpr DynamicNames kNeverDynamic;

/// Only for constants at namespace scope, which link themselves into one list as the driver is loaded.
class StateDeclaration {
 public:
  /// `Read` is a lambda `(State&, const Info&)` without captures. It is called only if the state is not dynamic and the
  /// create info has an `Info`; without one, the pipeline fixes the fields at their defaults.
  template <typename Read>
  StateDeclaration(Parts part, DynamicNames names, CopyState copy, Read) noexcept
      : part_(part), names_(names), copy_(copy), next_(std::exchange(first, this)) {
    read_ = [](State& state, const StateSource& source) {
      if (const auto* info = source.get<decltype(infoOf(&Read::operator()))>()) Read{}(state, *info);
    };
  }
  StateDeclaration(const StateDeclaration&) = delete;
  StateDeclaration& operator=(const StateDeclaration&) = delete;

 private:
  friend class FixedState;
  friend void resetStateOfPipelines(State& live);

  template <typename Read, typename Info>
  static Info infoOf(void (Read::*)(State&, const Info&) const);

  static inline constinit const StateDeclaration* first = nullptr;

  Parts part_;
  DynamicNames names_;
  CopyState copy_;
  void (*read_)(State& state, const StateSource& source);
  const StateDeclaration* next_;
};

/// Copies the field at the end of a path of members.
template <auto... Path>
void copyField(State& to, const State& from) {
  (to.*....*Path) = (from.*....*Path);
}

/// Copies some members of every element of an array.
template <auto Group, auto Array, auto... Members>
void copyEach(State& to, const State& from) {
  auto& elements = to.*Group.*Array;
  for (size_t i = 0; i < elements.size(); ++i) ((elements[i].*Members = (from.*Group.*Array)[i].*Members), ...);
}

template <CopyState... Copies>
void copyAll(State& to, const State& from) {
  (Copies(to, from), ...);
}

/// The rasterizer's enumerators have Vulkan's values.
template <typename To, typename From>
void convert(To& field, From value) {
  field = static_cast<To>(value);
}

template <typename Change>
struct ChangeState {
  Change change;

  void run(Execution& execution) const {
    change(execution.drawState);
    execution.drawStateChanged = true;
  }
};

/// Records a command that calls `apply(state)`.
template <typename Change>
void change(CommandBuffer& commands, const Change& apply) {
  commands.record(ChangeState<Change>{apply});
}

template <typename Info, typename Value>
Info structureOf(Value Info::*);

/// A state that is one member of a create info, `Given`, and one field, at the end of `Path`.
template <auto Given, auto... Path>
class ScalarState : StateDeclaration {
 public:
  ScalarState(Parts part, VkDynamicState name) noexcept
      : StateDeclaration(part, {name}, copyField<Path...>,
                         [](State& state, const Info& info) { assign(state, info.*Given); }) {}

  template <typename Value>
  void set(CommandBuffer& commands, Value value) const {
    change(commands, [value](State& state) { assign(state, value); });
  }

 private:
  using Info = decltype(structureOf(Given));

  template <typename Value>
  static void assign(State& state, Value value) {
    convert((state.*....*Path), value);
  }
};

}  // namespace lanewise::vulkan
