// Synchronization, time, and the memory and semaphores that devices share.
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <ctime>

#include "tests/vulkan/fixture/blocked_queue.h"
#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

constexpr VkPipelineStageFlags kAllStages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
constexpr uint64_t kBriefly = 2'000'000;
constexpr auto kSyncFile = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT;
constexpr VkExportSemaphoreCreateInfo kExportSyncFile{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr,
                                                      kSyncFile};

struct Device : Gpu {
  using Gpu::Gpu;

  VkSemaphore semaphore(const void* chain = nullptr) {
    return make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, chain});
  }
  VkResult waitFor(VkFence done, uint64_t timeout = UINT64_MAX) {
    return vkWaitForFences(device, 1, &done, VK_TRUE, timeout);
  }

  VkCommandBuffer fill(VkBuffer target, uint32_t word) {
    return record([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, target, 0, VK_WHOLE_SIZE, word); });
  }

  /// Either semaphore may be null.
  void submitBetween(VkSemaphore wait, uint64_t waitValue, VkCommandBuffer commands, VkSemaphore signal,
                     uint64_t signalValue, VkFence done = VK_NULL_HANDLE) {
    const VkSemaphoreSubmitInfo before{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, wait, waitValue, kAllStages};
    const VkSemaphoreSubmitInfo after{VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, nullptr, signal, signalValue,
                                      kAllStages};
    const VkCommandBufferSubmitInfo work{VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, nullptr, commands};
    const VkSubmitInfo2 info{
        VK_STRUCTURE_TYPE_SUBMIT_INFO_2, nullptr, 0, wait ? 1U : 0U, &before, 1, &work, signal ? 1U : 0U, &after};
    REQUIRE_VK(vkQueueSubmit2(queue, 1, &info, done));
  }

  /// An eventfd stands in for a sync file: both are signalled once they are readable.
  VkSemaphore semaphoreOfSyncFile(int file) {
    const VkImportSemaphoreFdInfoKHR info{VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR,
                                          nullptr,
                                          semaphore(&kExportSyncFile),
                                          VK_SEMAPHORE_IMPORT_TEMPORARY_BIT,
                                          kSyncFile,
                                          dup(file)};
    REQUIRE_VK(EXTENSION_FUNCTION(*this, vkImportSemaphoreFdKHR)(device, &info));
    return info.semaphore;
  }

  int exportSyncFile(VkSemaphore exported) {
    const VkSemaphoreGetFdInfoKHR info{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, exported, kSyncFile};
    int file = 0;
    CHECK(EXTENSION_FUNCTION(*this, vkGetSemaphoreFdKHR)(device, &info, &file) == VK_SUCCESS);
    return file;
  }

  VkDeviceMemory memory(VkDeviceSize size, const void* chain = nullptr) {
    return make(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, chain, size});
  }

  VkBuffer sharedBuffer(VkDeviceMemory backing, VkExternalMemoryHandleTypeFlags type) {
    const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
                                                    type};
    VkBuffer made = make(vkCreateBuffer, vkDestroyBuffer,
                         {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &external, 0, 8, VK_BUFFER_USAGE_TRANSFER_DST_BIT});
    REQUIRE_VK(vkBindBufferMemory(device, made, backing, 0));
    return made;
  }
};

TEST_CASE_FIXTURE(Device, "a submission returns at once, and runs when the host has moved its timeline on") {
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE, 3};
  VkSemaphore timeline = semaphore(&type);
  const Buffer word = buffer({0});
  VkFence done = fence();
  submitBetween(timeline, 5, fill(word.handle, 1), timeline, 9, done);
  CHECK(waitFor(done, kBriefly) == VK_TIMEOUT);
  CHECK(vkGetFenceStatus(device, done) == VK_NOT_READY);
  CHECK(word.values() == Words{0});

  const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline, 5};
  REQUIRE_VK(vkSignalSemaphore(device, &signal));
  REQUIRE_VK(waitFor(done));
  uint64_t value = 0;
  REQUIRE_VK(vkGetSemaphoreCounterValue(device, timeline, &value));
  CHECK(value == 9);
  CHECK(word.values() == Words{1});
  REQUIRE_VK(vkResetFences(device, 1, &done));
  CHECK(vkGetFenceStatus(device, done) == VK_NOT_READY);
}

TEST_CASE_FIXTURE(Device, "a binary semaphore orders two submissions, and a wait for any fence needs only one") {
  const Buffer word = buffer({0});
  VkSemaphore between = semaphore();
  const VkFence fences[] = {fence(), fence()};
  submitBetween(VK_NULL_HANDLE, 0, fill(word.handle, 1), between, 0);
  submitBetween(between, 0, fill(word.handle, 2), VK_NULL_HANDLE, 0, fences[1]);
  CHECK(vkWaitForFences(device, 2, fences, VK_FALSE, UINT64_MAX) == VK_SUCCESS);
  CHECK(word.values() == Words{2});
  CHECK(vkWaitForFences(device, 2, fences, VK_TRUE, 0) == VK_TIMEOUT);
}

TEST_CASE_FIXTURE(Device, "events are set and reset by the host and by commands") {
  VkEvent first = make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  VkEvent second = make(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  CHECK(vkGetEventStatus(device, second) == VK_EVENT_RESET);
  REQUIRE_VK(vkSetEvent(device, first));
  run([&](VkCommandBuffer commands) {
    vkCmdWaitEvents(commands, 1, &first, VK_PIPELINE_STAGE_HOST_BIT, kAllStages, 0, nullptr, 0, nullptr, 0, nullptr);
    vkCmdSetEvent(commands, second, kAllStages);
    vkCmdResetEvent(commands, first, kAllStages);
  });
  CHECK(vkGetEventStatus(device, first) == VK_EVENT_RESET);
  CHECK(vkGetEventStatus(device, second) == VK_EVENT_SET);
}

TEST_CASE_FIXTURE(Device, "timestamps are nanoseconds of the monotonic clock") {
  VkQueryPool pool = queryPool(VK_QUERY_TYPE_TIMESTAMP, 2);
  timespec start{};
  clock_gettime(CLOCK_MONOTONIC, &start);
  submit(record([&](VkCommandBuffer commands) {
    vkCmdResetQueryPool(commands, pool, 0, 2);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    vkCmdWriteTimestamp2(commands, kAllStages, pool, 1);
  }));
  uint64_t times[4] = {static_cast<uint64_t>(start.tv_sec) * 1'000'000'000 + start.tv_nsec};
  REQUIRE_VK(
      vkGetQueryPoolResults(device, pool, 0, 2, 16, &times[1], 8, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT));
  const VkCalibratedTimestampInfoEXT now{VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, nullptr,
                                         VK_TIME_DOMAIN_DEVICE_EXT};
  uint64_t deviation = 0;
  REQUIRE_VK(EXTENSION_FUNCTION(*this, vkGetCalibratedTimestampsEXT)(device, 1, &now, &times[3], &deviation));
  for (int i = 0; i < 3; ++i) CHECK(times[i] <= times[i + 1]);
}

TEST_CASE_FIXTURE(Device, "commands write straight into the application's own memory") {
  constexpr auto kType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
  alignas(4096) static uint32_t page[1024];
  const VkImportMemoryHostPointerInfoEXT own{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr, kType,
                                             page};
  submit(fill(sharedBuffer(memory(sizeof page, &own), kType), 6));
  REQUIRE_VK(vkQueueWaitIdle(queue));
  CHECK(Words(page, page + 3) == Words{6, 6, 0});
}

TEST_CASE_FIXTURE(Device, "two devices share memory and a semaphore through file descriptors") {
  constexpr auto kMemoryType = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
  constexpr auto kSemaphoreType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
  Device other;
  const VkExportMemoryAllocateInfo exportMemory{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr, kMemoryType};
  const VkMemoryGetFdInfoKHR ownMemory{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory(8, &exportMemory),
                                       kMemoryType};
  VkImportMemoryFdInfoKHR theirMemory{VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, nullptr, kMemoryType};
  REQUIRE_VK(EXTENSION_FUNCTION(*this, vkGetMemoryFdKHR)(device, &ownMemory, &theirMemory.fd));
  const VkExportSemaphoreCreateInfo exportSemaphore{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr,
                                                    kSemaphoreType};
  const VkSemaphoreGetFdInfoKHR own{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, semaphore(&exportSemaphore),
                                    kSemaphoreType};
  VkImportSemaphoreFdInfoKHR theirs{VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR, nullptr, other.semaphore(), 0,
                                    kSemaphoreType};
  REQUIRE_VK(EXTENSION_FUNCTION(*this, vkGetSemaphoreFdKHR)(device, &own, &theirs.fd));
  REQUIRE_VK(EXTENSION_FUNCTION(other, vkImportSemaphoreFdKHR)(other.device, &theirs));

  // A timeline holds the first device back, so that the second has to wait for it.
  const VkSemaphoreTypeCreateInfo type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                       VK_SEMAPHORE_TYPE_TIMELINE};
  const VkSemaphoreSignalInfo release{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore(&type), 1};
  VkFence done = other.fence();
  submitBetween(release.semaphore, 1, fill(sharedBuffer(ownMemory.memory, kMemoryType), 1), own.semaphore, 0);
  other.submitBetween(theirs.semaphore, 0,
                      other.fill(other.sharedBuffer(other.memory(8, &theirMemory), kMemoryType), 2), VK_NULL_HANDLE, 0,
                      done);
  CHECK(other.waitFor(done, kBriefly) == VK_TIMEOUT);
  REQUIRE_VK(vkSignalSemaphore(device, &release));
  REQUIRE_VK(other.waitFor(done));
  void* mapped = nullptr;
  REQUIRE_VK(vkMapMemory(device, ownMemory.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  CHECK(*static_cast<uint32_t*>(mapped) == 2);
}

TEST_CASE("exporting a sync file waits for the semaphore's signal, and for nothing after it") {
  Device gpu({}, false);  // The layer follows the queue on a thread of its own, and waits for that.
  const Buffer words = gpu.buffer(Words(1 << 20));
  VkSemaphore done = gpu.semaphore(&kExportSyncFile);
  gpu.submit(gpu.fill(words.handle, 1));
  CHECK(returnsWhileQueueIsBlocked(gpu, done, [&] {
    CHECK(gpu.exportSyncFile(done) == -1);
    CHECK(words.values().back() == 1);
  }));
}

TEST_CASE("an imported sync file is exported again without a wait") {
  Device gpu({}, false);  // The layer does not count an import as a signal.
  const int original = eventfd(0, 0);
  const int again = gpu.exportSyncFile(gpu.semaphoreOfSyncFile(original));
  eventfd_write(original, 5);
  eventfd_t value = 0;
  eventfd_read(again, &value);
  CHECK(value == 5);
  close(again);
  close(original);
}

TEST_CASE("a queue that waits for a file sleeps until it is signalled") {
  Device gpu({{"LANEWISE_THREADS", "1"}}, false);
  const int file = eventfd(0, 0);
  VkFence done = gpu.fence();
  gpu.submitBetween(gpu.semaphoreOfSyncFile(file), 0, gpu.record([](VkCommandBuffer) {}), VK_NULL_HANDLE, 0, done);
  const auto sleepsSoFar = [] {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_nvcsw;
  };
  CHECK(gpu.waitFor(done, 25 * kBriefly) == VK_TIMEOUT);
  const long before = sleepsSoFar();
  usleep(500'000);
  CHECK(sleepsSoFar() - before < 6);
  eventfd_write(file, 1);
  CHECK(gpu.waitFor(done) == VK_SUCCESS);
  close(file);
}

}  // namespace
}  // namespace lanewise::test
