#include "command/layer/excerpt.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

namespace lanewise::layer {
namespace {

using namespace calls;

// Of two commands with the same key, the later one leaves nothing of the earlier.
std::optional<std::array<uint64_t, 4>> keyOf(const Held& command) {
  if (const auto* bind = command.as<CmdBindPipeline>()) return {{0, bind->pipelineBindPoint}};
  if (const auto* bind = command.as<CmdBindDescriptorSets>())
    return {{1, bind->pipelineBindPoint, bind->firstSet, bind->descriptorSetCount}};
  if (const auto* bind = command.as<CmdBindVertexBuffers>()) return {{2, bind->firstBinding, bind->bindingCount}};
  if (const auto* bind = command.as<CmdBindVertexBuffers2>()) return {{3, bind->firstBinding, bind->bindingCount}};
  if (command.as<CmdBindIndexBuffer>() || command.as<CmdBindIndexBuffer2>()) return {{4}};
  return std::nullopt;
}

template <class... Bind>
bool bindsForRays(const Held& command) {
  return ((command.as<Bind>() && command.as<Bind>()->pipelineBindPoint == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) ||
          ...);
}

// Queries, events, labels and the state of ray tracing belong to the program around the step.
bool isLeftOut(const Held& command) {
  if (bindsForRays<CmdBindPipeline, CmdBindDescriptorSets, CmdPushDescriptorSet>(command) ||
      command.as<CmdSetRayTracingPipelineStackSizeKHR>())
    return true;
  const std::string_view name = command.command()->name;
  return name.find("Debug") != name.npos || std::ranges::any_of(command.handles(), [](const HandlePlace& place) {
           return place.type == VK_OBJECT_TYPE_QUERY_POOL || place.type == VK_OBJECT_TYPE_EVENT;
         });
}

// The step's own commands, after the earlier ones whose state it may use.
std::vector<const Held*> commandsOf(Commands commands, const FoundStep& found) {
  std::vector<const Held*> kept;
  std::set<std::array<uint64_t, 4>> later;
  for (const Held* command : commands.first(found.first) | std::views::reverse) {
    const auto key = keyOf(*command);
    // These last only as long as their pass.
    const bool isOfPass = command->command()->name.starts_with("vkCmdSetRendering") ||
                          command->command()->name.ends_with("TransformFeedbackEXT");
    if (command->command()->role == Role::State && !isOfPass && (!key || later.insert(*key).second))
      kept.push_back(command);
  }
  std::ranges::reverse(kept);
  kept.insert(kept.end(), &commands[found.first], &commands[found.last] + 1);
  std::erase_if(kept, [](const Held* command) { return isLeftOut(*command); });
  return kept;
}

class Extractor {
 public:
  explicit Extractor(const Objects& objects) : objects_(objects) {}

  StoredCall store(const Held& held) {
    std::vector<uint64_t> numbers;
    for (const ObjectRef& object : held.objects) numbers.push_back(object ? numberOf(*object) : 0);
    const auto exchange = [&] {
      for (size_t i = 0; i < numbers.size(); ++i) std::swap(*held.handles()[i].handle, numbers[i]);
    };
    exchange();
    StoredCall stored{held.command() != nullptr ? std::string(held.command()->name) : "", held.blocks()};
    exchange();
    return stored;
  }

  uint64_t numberOf(const Object& object) {
    if (const auto known = numbers_.find(&object); known != numbers_.end()) return known->second;
    StoredCall creation = store(object.info);
    setUp.push_back(std::move(creation));
    const uint64_t number = numbers_[&object] = setUp.size();
    if (object.type == VK_OBJECT_TYPE_DESCRIPTOR_SET) storeDescriptors(object);
    return number;
  }

  std::vector<StoredCall> setUp;

 private:
  template <class Handle>
  static Handle handleOf(const ObjectRef& object) {
    return object ? reinterpret_cast<Handle>(object->handle) : VK_NULL_HANDLE;
  }

  void storeDescriptors(const Object& set) {
    VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                               .dstSet = reinterpret_cast<VkDescriptorSet>(set.handle)};
    const auto add = [&] {
      StoredCall stored = store(objects_.hold(Copy(&write)));
      setUp.push_back(std::move(stored));
    };
    for (const auto& [slot, descriptor] : set.descriptors.descriptors) {
      if (!descriptor.isUsable() || descriptor.type > VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT) continue;
      const VkDescriptorImageInfo image{handleOf<VkSampler>(descriptor.sampler),
                                        handleOf<VkImageView>(descriptor.resource), descriptor.layout};
      const VkDescriptorBufferInfo buffer{handleOf<VkBuffer>(descriptor.resource), descriptor.offset, descriptor.range};
      const auto view = handleOf<VkBufferView>(descriptor.resource);
      write = {write.sType, nullptr,         write.dstSet, slot.binding, slot.element,
               1,           descriptor.type, &image,       &buffer,      &view};
      add();
    }
    for (const auto& [binding, bytes] : set.descriptors.inlineBlocks) {
      const VkWriteDescriptorSetInlineUniformBlock block{VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK,
                                                         nullptr, static_cast<uint32_t>(bytes.size()), bytes.data()};
      write = {write.sType, &block, write.dstSet, binding, 0, block.dataSize, VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK};
      add();
    }
  }

  const Objects& objects_;
  std::map<const Object*, uint64_t> numbers_;
};

}  // namespace

Excerpt extract(const Device& device, Commands commands, FoundStep& found) {
  const auto refuse = [&](const std::string& reason) {
    throw std::runtime_error(fmt::format("step {} cannot run alone: {}", found.step.id(), reason));
  };
  const auto searches = [](const auto& shader) { return shader->interface().searchesStructures; };
  if (found.step.kind == "trace" || std::ranges::any_of(found.shaders, searches))
    refuse("it traces rays, and only the driver that made its acceleration structures can read them");
  if (found.step.hasHiddenAccesses) refuse("it uses device addresses, descriptor buffers, heaps or shader binaries");
  if (!found.accesses.unreadable.empty()) refuse("Vulkan cannot copy its input " + found.accesses.unreadable);
  Extractor extractor(device.objects);
  Excerpt excerpt{.features = device.features};
  for (const Held* command : commandsOf(commands, found)) {
    if (command->command()->takesAddresses) refuse(fmt::format("{} takes device addresses", command->command()->name));
    excerpt.commands.push_back(extractor.store(*command));
    const bool readsBuffers = found.step.kind == "pass" || command->command()->role != Role::State;
    for (const ObjectRef& object : command->objects) {
      if (readsBuffers && object && object->type == VK_OBJECT_TYPE_BUFFER && !command->as<CmdPushDescriptorSet>())
        found.accesses.addWholeBuffer(*object);
    }
  }
  found.step.outputs.clear();
  for (const Access& access : found.accesses.all) {
    found.step.outputs.push_back(access.output);
    Region& region = excerpt.footprints.emplace_back(access.footprint).region;
    region.resource = extractor.numberOf(
        *device.objects.find(region.isImage() ? VK_OBJECT_TYPE_IMAGE : VK_OBJECT_TYPE_BUFFER, region.resource));
  }
  excerpt.setUp = std::move(extractor.setUp);
  return excerpt;
}

}  // namespace lanewise::layer
