#include "jit/frontend/values/object.h"

namespace lanewise::frontend {

Object plainObject(const DataType& type, ir::Values scalars) {
  Object object{&type, std::move(scalars)};
  if (type.kind != DataType::Pointer) return object;
  using enum spv::StorageClass;
  object.place.isInHeap = type.storage == UniformConstant && type.isUntypedPointer();
  const bool isOfWorkgroup = type.storage == Workgroup || type.storage == TaskPayloadWorkgroupEXT;
  object.place.isMemory =
      object.place.isInHeap || type.storage == StorageBuffer || isOfWorkgroup || type.isPhysicalPointer();
  if (isOfWorkgroup) object.place.access.space = ir::Space::Local;
  // It may have come from a buffer that is decorated Coherent.
  object.place.access.isVolatile = type.storage == StorageBuffer;
  return object;
}

}  // namespace lanewise::frontend
