// VkCommandBuffer and VkCommandPool. A command is a struct with a member `void run(Execution&) const`.
#pragma once

#include <memory>
#include <memory_resource>

#include "runtime/exec/polling.h"
#include "runtime/vulkan/commands/execution.h"
#include "runtime/vulkan/entry/pooled.h"

namespace lanewise::vulkan {

struct CommandPool : Object {
  CommandPool(Device& parent, const VkCommandPoolCreateInfo&);
  ~CommandPool();

  Device& device;
  Pooled<CommandBuffer> buffers;
};

struct CommandBuffer : PooledObject {
  explicit CommandBuffer(CommandPool& pool) : device(pool.device) {}

  template <typename Command>
  void record(const Command& command) {
    struct Entry : Link {
      Command command;
    };
    const auto run = [](const Link& link, Execution& execution) {
      static_cast<const Entry&>(link).command.run(execution);
    };
    *end_ = new (allocate<Entry>(1)) Entry{{run}, command};
    end_ = &(*end_)->next;
    exec::Polling::ofThisThread().noteWork();
  }

  /// Default-constructed objects that last until the buffer is reset.
  template <typename T>
  std::span<T> make(size_t count) {
    T* first = static_cast<T*>(allocate<T>(count));
    std::uninitialized_value_construct_n(first, count);
    return {first, count};
  }

  /// A copy that lasts as long.
  template <typename T>
  std::span<const T> keep(std::span<const T> values) {
    T* first = static_cast<T*>(allocate<T>(values.size()));
    std::uninitialized_copy(values.begin(), values.end(), first);
    return {first, values.size()};
  }

  void run(Execution& execution) const {
    for (const Link* link = first_; link != nullptr; link = link->next) link->run(*link, execution);
  }

  void reset();

  /// What recording has to remember from one command to the next.
  struct Recording {
    struct PushedSet {
      std::span<const std::byte> records;
      uint32_t index;
      size_t signature;  ///< Of its layout.
    };
    PerBindPoint<PushedSet> pushedSets;
    std::span<const VkDescriptorBufferBindingInfoEXT> descriptorBuffers;
    const RenderPass* renderPass = nullptr;
    uint32_t subpass = 0;
    VkRect2D renderArea{};
    uint32_t layers = 0;
    std::span<const VkImageView> attachments;
    std::span<const VkClearValue> clearValues;
  };

  Device& device;
  VkResult result = VK_SUCCESS;  ///< After a failure, the entry points record nothing more.
  Recording recording;

 private:
  struct Link {
    void (*run)(const Link& link, Execution& execution) = nullptr;
    Link* next = nullptr;
  };

  template <typename T>
  void* allocate(size_t count) {
    static_assert(std::is_trivially_destructible_v<T>, "a reset frees memory and runs no destructor");
    return arena_.allocate(count * sizeof(T), std::max(alignof(T), alignof(Link)));
  }

  std::pmr::monotonic_buffer_resource arena_{std::pmr::new_delete_resource()};
  Link* first_ = nullptr;
  Link** end_ = &first_;
};

}  // namespace lanewise::vulkan
