#include "command/layer/objects.h"

namespace lanewise::layer {

Held Objects::hold(calls::Copy copy) const {
  Held held{std::move(copy)};
  for (const auto& [type, handle] : held.handles()) held.objects.push_back(find(type, *handle));
  return held;
}

Object& Objects::add(VkObjectType type, uint64_t handle, calls::Copy info) {
  auto object = std::make_shared<Object>(Object{type, handle, hold(std::move(info))});
  return *(live_[{type, handle}] = std::move(object));
}

ObjectRef Objects::find(VkObjectType type, uint64_t handle) const {
  const auto found = live_.find({type, handle});
  return found == live_.end() ? nullptr : found->second;
}

void Objects::remove(VkObjectType type, uint64_t handle) {
  const auto entry = live_.extract({type, handle});
  if (!entry) return;
  entry.mapped()->isAlive = false;
  for (const ObjectRef& child : entry.mapped()->children) remove(child->type, child->handle);
}

}  // namespace lanewise::layer
