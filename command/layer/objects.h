// What the layer knows of a device's objects. An object's record lasts as long as a command or another object names it.
#pragma once

#include <map>
#include <memory>
#include <unordered_map>
#include <unordered_set>

#include "command/calls/functions.h"
#include "command/layer/descriptors.h"
#include "command/layer/shader.h"

namespace lanewise::layer {

// A copy, with the objects that its handles named when it was made.
struct Held : calls::Copy {
  // Null for a null handle, and for one that the layer does not know.
  template <class Handle>
  const Object* objectOf(Handle handle) const {
    for (size_t i = 0; i < objects.size(); ++i) {
      if (handles()[i].type == calls::typeOf(handle) && *handles()[i].handle == calls::bitsOf(handle))
        return objects[i].get();
    }
    return nullptr;
  }

  std::vector<ObjectRef> objects;  // One for each of handles().
};

struct Object {
  VkObjectType type;
  uint64_t handle;
  Held info;
  std::string name;
  bool isAlive = true;
  std::vector<ObjectRef> children;  // The images of a swapchain.

  std::shared_ptr<const shader::Spirv> code;     // Of a shader module.
  std::vector<std::shared_ptr<Shader>> shaders;  // Of a pipeline or a shader object.
  DescriptorSet descriptors;
  std::shared_ptr<void> keeper;  // Destroys the Vulkan object, if the layer needs it for longer than the program does.
};

class Objects {
 public:
  Held hold(calls::Copy copy) const;

  template <class Handle>
  Object& add(Handle handle, calls::Copy info = {}) {
    return add(calls::typeOf(handle), calls::bitsOf(handle), std::move(info));
  }
  template <class Handle>
  ObjectRef find(Handle handle) const {
    return find(calls::typeOf(handle), calls::bitsOf(handle));
  }
  template <class Handle>
  void remove(Handle handle) {
    remove(calls::typeOf(handle), calls::bitsOf(handle));
  }

  ObjectRef find(VkObjectType type, uint64_t handle) const;
  void remove(VkObjectType type, uint64_t handle);

  std::unordered_map<VkDescriptorPool, std::unordered_set<VkDescriptorSet>> setsOfPools;

 private:
  Object& add(VkObjectType type, uint64_t handle, calls::Copy info);

  std::map<std::pair<VkObjectType, uint64_t>, ObjectRef> live_;
};

}  // namespace lanewise::layer
