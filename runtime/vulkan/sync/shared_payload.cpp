#include "runtime/vulkan/sync/shared_payload.h"

#include <poll.h>
#include <sys/eventfd.h>

namespace lanewise::vulkan {

bool SharedPayload::isSignaled() const {
  pollfd watched{file.get(), POLLIN, 0};
  return file.get() < 0 || poll(&watched, 1, 0) > 0;
}

void SharedPayload::signal() const {
  if (!isSyncFile) eventfd_write(file.get(), 1);
}

void SharedPayloads::makeExportable() {
  exec::File counter(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK | EFD_SEMAPHORE));
  if (counter.get() < 0)
    throw Error(VK_ERROR_OUT_OF_HOST_MEMORY, "no file descriptor is left for a semaphore or a fence");
  permanent = std::make_shared<SharedPayload>(counter.get(), false);
  counter.release();
}

void SharedPayloads::import(int descriptor, bool isSyncFile, bool isTemporary) {
  if (!isSyncFile && descriptor < 0) throw Error(VK_ERROR_INVALID_EXTERNAL_HANDLE);
  auto payload = std::make_shared<SharedPayload>(descriptor, isSyncFile);
  temporary = nullptr;
  (isTemporary ? temporary : permanent) = std::move(payload);
}

int SharedPayloads::exportOpaqueFile() const {
  if (!current()) throw Error(VK_ERROR_UNKNOWN, "the semaphore or fence was not created for export");
  return exec::File::duplicate(current()->file.get()).release();
}

std::optional<int> SharedPayloads::exportSyncFile() {
  if (!current() || !current()->isSyncFile || current()->file.get() < 0) return std::nullopt;
  const int descriptor = exec::File::duplicate(current()->file.get()).release();
  temporary = nullptr;
  return descriptor;
}

}  // namespace lanewise::vulkan
