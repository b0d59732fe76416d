#include "command/calls/copy.h"

#include <cstring>
#include <stdexcept>
#include <unordered_map>

namespace lanewise::calls {
namespace {

const Shape* shapeOf(VkStructureType type) {
  static const auto shapes = [] {
    std::unordered_map<VkStructureType, const Shape*> all;
    for (const Structure& structure : structures()) all[structure.type] = &structure.shape;
    return all;
  }();
  const auto found = shapes.find(type);
  return found == shapes.end() ? nullptr : found->second;
}

[[noreturn]] void refuseBlocks() {
  throw std::runtime_error("a stored Vulkan call is damaged, or from a later version");
}

}  // namespace

Copy::Copy(const void* structure) { Copier(*this, false).chain(structure); }

Copy::Copy(const Command& command, const void* arguments) : command_(&command) {
  Copier(*this, false).follow(arguments, command.shape);
}

Copy::Copy(const Command* command, std::vector<Block> stored) : command_(command), blocks_(std::move(stored)) {
  Copier copier(*this, true);
  const void* root = this;  // Of a stored pointer, it only matters that it is not null.
  command != nullptr ? void(copier.follow(root, command->shape)) : copier.chain(root);
  if (!isComplete_) refuseBlocks();
}

void* Copier::take(const void* pointer, uint64_t size) {
  if (pointer == nullptr || size == 0) return nullptr;
  const auto* first = static_cast<const uint8_t*>(pointer);
  if (!isStored_) return copy_.blocks_.emplace_back(first, first + size).data();
  if (nextStored(0).size() != size) refuseBlocks();
  return copy_.blocks_[taken_++].data();
}

const Block& Copier::nextStored(size_t leastSize) const {
  if (taken_ == copy_.blocks_.size() || copy_.blocks_[taken_].size() < leastSize) refuseBlocks();
  return copy_.blocks_[taken_];
}

void* Copier::follow(const void* pointer, const Shape& shape) {
  void* copied = take(pointer, shape.size);
  shape.walk(*this, copied);
  return copied;
}

void Copier::string(const char*& text) {
  if (text == nullptr) return;
  if (isStored_ && nextStored(1).back() != 0) refuseBlocks();
  text = static_cast<const char*>(take(text, isStored_ ? nextStored(1).size() : std::strlen(text) + 1));
}

void Copier::chain(const void*& next) {
  while (next != nullptr) {
    const auto& header =
        *static_cast<const VkBaseInStructure*>(isStored_ ? nextStored(sizeof(VkBaseInStructure)).data() : next);
    if (const Shape* shape = shapeOf(header.sType)) {
      next = follow(next, *shape);
      return;
    }
    if (isStored_) refuseBlocks();
    giveUp();
    next = header.pNext;
  }
}

void Copier::layout(VkImageLayout& layout) const {
  if (isStored_) layout = withoutPresentation(layout);
}

}  // namespace lanewise::calls
