#include "command/layer/steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "command/layer/attachments.h"
#include "command/layer/bound_state.h"

namespace lanewise::layer {
namespace {

using namespace calls;

class Finder {
 public:
  Finder(const Objects& objects, std::vector<std::string>& labels, bool withInputs)
      : bound_(objects), labels_(labels), withInputs_(withInputs) {}

  void visit(const Held& command, size_t index) {
    index_ = index;
    const Role role = command.command()->role;
    if (role == Role::Draw || (isInPass_ && command.as<CmdExecuteGeneratedCommandsEXT>())) return draw(command);
    if (role == Role::Dispatch) {
      open("dispatch");
      return use(bound_.compute);
    }
    if (role == Role::Trace) {
      open("trace");
      return use(bound_.rays);
    }
    if (const auto* resolve = command.as<CmdResolveImage>()) return addResolve(command, *resolve);
    if (const auto* resolve = command.as<CmdResolveImage2>()) return addResolve(command, *resolve->pResolveImageInfo);
    bound_.apply(command);
    followLabels(command);
    followPasses(command);
  }

  std::vector<FoundStep> steps;

 private:
  void followLabels(const Held& command) {
    if (const auto* begin = command.as<CmdBeginDebugUtilsLabelEXT>())
      labels_.emplace_back(begin->pLabelInfo->pLabelName);
    if (const auto* begin = command.as<CmdDebugMarkerBeginEXT>()) labels_.emplace_back(begin->pMarkerInfo->pMarkerName);
    if ((command.as<CmdEndDebugUtilsLabelEXT>() || command.as<CmdDebugMarkerEndEXT>()) && !labels_.empty())
      labels_.pop_back();
  }

  // A pass that is suspended and resumed is one step.
  void followPasses(const Held& command) {
    if (const auto* begin = command.as<CmdBeginRenderPass>())
      beginPass(attachmentsOf(command, *begin->pRenderPassBegin));
    if (const auto* begin = command.as<CmdBeginRenderPass2>())
      beginPass(attachmentsOf(command, *begin->pRenderPassBegin));
    if (const auto* begin = command.as<CmdBeginRendering>()) {
      if (!isInPass_) beginPass(attachmentsOf(command, *begin->pRenderingInfo));
      suspends_ = (begin->pRenderingInfo->flags & VK_RENDERING_SUSPENDING_BIT) != 0;
    }
    const bool ends = command.as<CmdEndRenderPass>() || command.as<CmdEndRenderPass2>() ||
                      command.as<CmdEndRendering>() || command.as<CmdEndRendering2KHR>();
    if (!ends || !isInPass_) return;
    steps.back().last = index_;
    isInPass_ = suspends_;
  }

  std::string label() const { return fmt::format("{}", fmt::join(labels_, " / ")); }

  void open(const char* kind) {
    steps.push_back({{.kind = kind, .label = label()}, index_, index_, Accesses(withInputs_)});
  }

  void beginPass(const std::vector<AttachmentUse>& attachments) {
    open("pass");
    for (const AttachmentUse& attachment : attachments) steps.back().accesses.addAttachment(attachment);
    isInPass_ = bound_.graphics.hasChanged = true;
    suspends_ = false;
  }

  // Only here can the samples that a pass has stored be seen.
  template <class Resolve>
  void addResolve(const Held& command, const Resolve& resolve) {
    const Object* target = command.objectOf(resolve.dstImage);
    if (target == nullptr) return;
    open("resolve");
    for (const auto& region : std::span(resolve.pRegions, resolve.regionCount)) {
      const VkRect2D area{{region.dstOffset.x, region.dstOffset.y}, {region.extent.width, region.extent.height}};
      steps.back().accesses.addResolved(*target, region.dstSubresource, area, resolve.dstImageLayout);
    }
  }

  void draw(const Held& command) {
    if (!isInPass_) return;
    capture::Step& step = steps.back().step;
    if (step.label.empty() && step.shaders.empty()) step.label = label();
    step.hasHiddenAccesses |= command.command()->role != Role::Draw;
    if (std::exchange(bound_.graphics.hasChanged, false)) use(bound_.graphics);
  }

  void use(const BoundState::Point& point) {
    FoundStep& found = steps.back();
    for (const auto& [bit, stage] : point.stages) {
      if (std::ranges::count(found.shaders, stage.shader) == 0) {
        found.shaders.push_back(stage.shader);
        std::string title = stage.shader->title(*stage.owner);
        if (std::ranges::count(found.step.shaders, title) == 0) found.step.shaders.push_back(std::move(title));
      }
      found.step.hasHiddenAccesses |= stage.shader->interface().hasHiddenAccesses;
      for (const Shader::Binding& binding : stage.shader->interface().bindings) {
        const auto set = point.sets.find(binding.set);
        found.step.hasHiddenAccesses |= set == point.sets.end();
        if (set != point.sets.end() && (binding.isWritten || withInputs_)) use(set->second, *stage.shader, binding);
      }
    }
  }

  void use(const BoundState::Set& set, const Shader& shader, const Shader::Binding& binding) {
    const auto& descriptors = set.contents().descriptors;
    for (auto at = descriptors.lower_bound({binding.binding, 0});
         at != descriptors.end() && at->first.binding == binding.binding; ++at) {
      const auto& [slot, descriptor] = *at;
      const auto offset = set.dynamicOffsets.find(slot);
      const std::string name =
          fmt::format("{}{}(set {} binding {}{})", binding.name, binding.name.empty() ? "" : " ", binding.set,
                      slot.binding, slot.element == 0 ? "" : fmt::format(" element {}", slot.element));
      steps.back().accesses.addDescriptor(descriptor, offset == set.dynamicOffsets.end() ? 0 : offset->second, name,
                                          shader, binding);
    }
  }

  BoundState bound_;
  std::vector<std::string>& labels_;
  bool withInputs_;
  size_t index_ = 0;
  bool isInPass_ = false, suspends_ = false;
};

}  // namespace

std::vector<FoundStep> findSteps(const Objects& objects, Commands commands, std::vector<std::string>& labels,
                                 bool withInputs) {
  Finder finder(objects, labels, withInputs);
  for (size_t i = 0; i < commands.size(); ++i) finder.visit(*commands[i], i);
  for (FoundStep& found : finder.steps) {
    for (const Access& access : found.accesses.all) found.step.outputs.push_back(access.output);
  }
  return std::move(finder.steps);
}

}  // namespace lanewise::layer
