// Deep copies of Vulkan's structures and of the arguments of its commands.
//
// A copy is a list of blocks of memory: the structure itself, then what its pointers lead to, in the order in which a
// generated `walk` function meets them. The same walk rebuilds a copy from stored blocks, so nothing else describes a
// structure's form in a file:
//
//   VkRenderingInfo{.colorAttachmentCount = 2, .pDepthAttachment = &depth}
//     =>  [VkRenderingInfo] [two VkRenderingAttachmentInfo] [VkRenderingAttachmentInfo]
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace lanewise::calls {

class Copier;
struct Functions;

using Block = std::vector<uint8_t>;

struct Shape {
  size_t size;
  void (*walk)(Copier&, void*);
};

struct Structure {
  VkStructureType type;
  Shape shape;
};

enum class Role { State, Draw, Dispatch, Trace, Other };

// A vkCmd* function. Its arguments, without the command buffer, are a structure of its name: CmdDraw.
struct Command {
  std::string_view name;
  Shape shape;
  void (*record)(const Functions&, VkCommandBuffer, const void* arguments);
  Role role;
  bool takesAddresses;  // Device addresses, which mean nothing in another process.
};

std::span<const Structure> structures();
std::span<const Command> commands();

struct HandlePlace {
  VkObjectType type;
  uint64_t* handle;
};

class Copy {
 public:
  Copy() = default;
  // Of a structure that starts with its sType.
  explicit Copy(const void* structure);
  Copy(const Command& command, const void* arguments);
  // Without a command, the blocks are those of a structure. Throws if they do not fit it. An image is never presented
  // from stored blocks, so that layout becomes the general one.
  Copy(const Command* command, std::vector<Block> stored);
  Copy(Copy&&) = default;
  Copy& operator=(Copy&&) = default;

  const Command* command() const { return command_; }
  // Null for any other command.
  template <class Arguments>
  const Arguments* as() const {
    return command_ == &commands()[Arguments::kIndex] ? &get<Arguments>() : nullptr;
  }
  template <class T>
  T& get() const {
    return *reinterpret_cast<T*>(const_cast<uint8_t*>(blocks_.at(0).data()));
  }
  VkStructureType type() const { return get<VkBaseInStructure>().sType; }
  void record(const Functions& functions, VkCommandBuffer target) const {
    command_->record(functions, target, blocks_[0].data());
  }

  const std::vector<Block>& blocks() const { return blocks_; }
  // Null ones too.
  std::span<const HandlePlace> handles() const { return handles_; }
  // False if some part could not be copied. A structure in a chain is then left out.
  bool isComplete() const { return isComplete_; }

 private:
  friend Copier;

  const Command* command_ = nullptr;
  std::vector<Block> blocks_;
  std::vector<HandlePlace> handles_;
  bool isComplete_ = true;
};

// What a walk calls for each member. A pointer is changed to lead into the copy, or to be null if nothing is there.
class Copier {
 public:
  Copier(Copy& copy, bool isStored) : copy_(copy), isStored_(isStored) {}

  template <class T>
  std::span<T> array(const T*& pointer, uint64_t count, size_t stride = sizeof(T)) {
    T* copied = static_cast<T*>(take(pointer, count == 0 ? 0 : (count - 1) * stride + sizeof(T)));
    pointer = copied;
    return {copied, copied != nullptr && stride == sizeof(T) ? count : 0};
  }
  void bytes(const void*& pointer, uint64_t size) { pointer = take(pointer, size); }
  void string(const char*& text);
  void chain(const void*& next);
  void chain(void*& next) { chain(const_cast<const void*&>(next)); }
  void handle(VkObjectType type, void* place) { copy_.handles_.push_back({type, static_cast<uint64_t*>(place)}); }
  void layout(VkImageLayout& layout) const;
  void giveUp() { copy_.isComplete_ = false; }

  void* follow(const void* pointer, const Shape& shape);

 private:
  void* take(const void* pointer, uint64_t size);
  const Block& nextStored(size_t leastSize) const;

  Copy& copy_;
  const bool isStored_;
  size_t taken_ = 0;
};

constexpr VkImageLayout withoutPresentation(VkImageLayout layout) {
  return layout == VK_IMAGE_LAYOUT_PRESENT_SRC_KHR ? VK_IMAGE_LAYOUT_GENERAL : layout;
}

// The structure of that type in a pNext chain, or null.
template <class T>
T* find(const void* chain, VkStructureType type) {
  auto* next = static_cast<const VkBaseInStructure*>(chain);
  while (next != nullptr && next->sType != type) next = next->pNext;
  return reinterpret_cast<T*>(const_cast<VkBaseInStructure*>(next));
}

}  // namespace lanewise::calls
