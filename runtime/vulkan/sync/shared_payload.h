// The state of a binary semaphore or a fence that other devices or processes can reach.
#pragma once

#include <memory>
#include <optional>

#include "runtime/exec/shared_memory.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

/// It is signalled when its file is readable.
struct SharedPayload {
  /// Takes a bare descriptor, so that it is still the caller's if the allocation for this fails.
  SharedPayload(int descriptor, bool isSync) : file(descriptor), isSyncFile(isSync) {}

  bool isSignaled() const;
  void signal() const;

  exec::File file;  ///< An eventfd, or a sync file. If there is none, it is signalled.
  bool isSyncFile;
};

/// Both are null for an object that is not shared.
struct SharedPayloads {
  const std::shared_ptr<const SharedPayload>& current() const { return temporary ? temporary : permanent; }

  /// Makes it possible to export an opaque file. The eventfd counts, since one queue may signal a semaphore a second
  /// time before another queue's wait has run.
  void makeExportable();
  /// Takes over the descriptor, unless it throws.
  void import(int descriptor, bool isSyncFile, bool isTemporary);
  int exportOpaqueFile() const;
  /// Gives back a sync file that was imported, and ends that import. Only the kernel can make any other.
  std::optional<int> exportSyncFile();

  std::shared_ptr<const SharedPayload> permanent;
  std::shared_ptr<const SharedPayload> temporary;
};

}  // namespace lanewise::vulkan
