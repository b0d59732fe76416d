#include "runtime/vulkan/present/swapchain.h"

#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/entry/failure.h"
#include "runtime/vulkan/present/surface.h"
#include "runtime/vulkan/sync/fence.h"
#include "runtime/vulkan/sync/semaphore.h"

namespace lanewise::vulkan {
namespace {

bool isPacedIn(VkPresentModeKHR mode) {
  return mode == VK_PRESENT_MODE_FIFO_KHR || mode == VK_PRESENT_MODE_FIFO_RELAXED_KHR;
}

struct Picture {
  void show() const {
    try {
      swapchain->slots[index].frame->show(isPaced);
    } catch (...) {
      swapchain->status = reportFailure(&swapchain->device);
    }
    swapchain->device.queue.tasks.signal([this] {
      swapchain->freeSlots.push_back(index);
      if (fence != nullptr) fence->signal();
    });
  }

  Swapchain* swapchain;
  uint32_t index;
  bool isPaced;
  Fence* fence;
};

/// It is all one task, since a presentation that cannot be queued must not have happened in part.
struct Presentation {
  Presentation(exec::Queue& queue, const VkPresentInfoKHR& info) : tasks(queue) {
    const auto* modes = find<VkSwapchainPresentModeInfoKHR>(info.pNext);
    const auto* fences = find<VkSwapchainPresentFenceInfoKHR>(info.pNext);
    for (uint32_t i = 0; i < info.swapchainCount; ++i) {
      Swapchain* swapchain = from(info.pSwapchains[i]);
      if (modes != nullptr) swapchain->isPaced = isPacedIn(modes->pPresentModes[i]);
      pictures.push_back({swapchain, info.pImageIndices[i], swapchain->isPaced,
                          fences != nullptr ? from(fences->pFences[i]) : nullptr});
    }
    for (VkSemaphore semaphore : items(info.pWaitSemaphores, info.waitSemaphoreCount)) {
      semaphores.addWait(*from(semaphore));
    }
  }

  void operator()() const {
    semaphores.wait(tasks);
    for (const Picture& picture : pictures) picture.show();
  }

  void enqueue() && {
    std::list<exec::Queue::Task> list;
    auto* queued = list.emplace_back(std::move(*this)).target<Presentation>();
    queued->tasks.submit(std::move(list), [queued](exec::Queue::Ticket ticket) {
      queued->semaphores.commit(ticket);
      for (const Picture& picture : queued->pictures) picture.swapchain->lastPresent = ticket;
    });
  }

  bool mustShowInCall() const {
    return std::ranges::any_of(pictures, [](const Picture& each) { return each.swapchain->output.showsInCall(); });
  }

  /// Without a semaphore the pictures ought to be finished, but some programs count on the order of the queue.
  void showInCall(bool hasSemaphores) {
    if (!hasSemaphores) resultOf(tasks.finishUnlessBlocked());
    semaphores.waitOnHost(tasks);
    for (const Picture& picture : pictures) {
      tasks.finish(picture.swapchain->lastPresent);
      picture.show();
    }
  }

  exec::Queue& tasks;
  SemaphoreOperations semaphores;
  std::vector<Picture> pictures;
};

/// A window that has changed size still shows the pictures, in its top left corner.
VkResult resultOfLastPresent(Swapchain& swapchain) try {
  throwIfLost(swapchain.device.queue.tasks);
  VkResult before = swapchain.status;
  if (before < VK_SUCCESS) return before;
  const bool fits = swapchain.output.extent().value_or(swapchain.extent) == swapchain.extent;
  // The queue may have stored an error meanwhile.
  swapchain.status.compare_exchange_strong(before, fits ? VK_SUCCESS : VK_SUBOPTIMAL_KHR);
  return swapchain.status;
} catch (...) {
  // The queue, which is showing the picture, meets the same fault and reports it.
  swapchain.device.queue.tasks.finish(swapchain.lastPresent);
  return swapchain.status < VK_SUCCESS ? swapchain.status.load() : swapchain.status = reportFailure(&swapchain.device);
}

}  // namespace

Swapchain::Slot::Slot(Device& device, wsi::Output& output, const VkImageCreateInfo& info, bool hasAlpha)
    : image(device, info) {
  const abi::ImageShape& shape = image.texels.shape;
  frame = output.makeFrame(
      {shape.extent, abi::linearLayoutOf(shape, abi::Aspect::Color, 0).rowPitch, abi::sizeOf(shape), hasAlpha});
  image.texels.memory = frame->pixels();
}

Swapchain::Swapchain(Device& parent, const VkSwapchainCreateInfoKHR& info)
    : device(parent),
      output(from(info.surface)->output()),
      claim(std::in_place, output.window()),
      extent{info.imageExtent.width, info.imageExtent.height},
      isPaced(isPacedIn(info.presentMode)) {
  const VkImageCreateInfo image{.imageType = VK_IMAGE_TYPE_2D,
                                .format = info.imageFormat,
                                .extent = {extent.width, extent.height, 1},
                                .mipLevels = 1,
                                .arrayLayers = info.imageArrayLayers,
                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                .tiling = VK_IMAGE_TILING_LINEAR};
  for (uint32_t index = 0; index < info.minImageCount; ++index) {
    slots.emplace_back(device, output, image, info.compositeAlpha == VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR);
    freeSlots.push_back(index);
  }
}

Swapchain::~Swapchain() { device.queue.tasks.finish(lastPresent); }

void retire(Swapchain* swapchain) {
  if (swapchain != nullptr) swapchain->claim.reset();
}

void api::getSwapchainImages(Device&, Swapchain& swapchain, Enumeration<VkImage>& listed) {
  for (Swapchain::Slot& slot : swapchain.slots) listed.next() = handleOf(&slot.image);
}

/// An image is handed out only when it is ready for use, so the semaphore and the fence are signalled at once.
VkResult api::acquireNextImage(Device& device, Swapchain& swapchain, uint64_t timeout, Semaphore* semaphore,
                               Fence* fence, uint32_t& index) {
  const VkResult status = swapchain.status;
  if (status < VK_SUCCESS) return status;
  exec::Queue& tasks = device.queue.tasks;
  const VkResult waited = resultOf(tasks.waitUntil([&] { return !swapchain.freeSlots.empty(); }, timeout),
                                   timeout == 0 ? VK_NOT_READY : VK_TIMEOUT);
  if (waited != VK_SUCCESS) return waited;
  SemaphoreOperations semaphores;
  if (semaphore != nullptr) semaphores.addSignal(*semaphore);
  semaphores.commit();
  tasks.signal([&] {
    index = swapchain.freeSlots.front();
    swapchain.freeSlots.erase(swapchain.freeSlots.begin());
    if (fence != nullptr) fence->signal();
  });
  semaphores.signal(tasks);
  return status;
}

VkResult api::acquireNextImage2(Device& device, const VkAcquireNextImageInfoKHR& info, uint32_t& index) {
  return acquireNextImage(device, *from(info.swapchain), info.timeout, from(info.semaphore), from(info.fence), index);
}

void api::releaseSwapchainImages(Device& device, const VkReleaseSwapchainImagesInfoKHR& info) {
  device.queue.tasks.signal([&] {
    std::ranges::copy(items(info.pImageIndices, info.imageIndexCount),
                      std::back_inserter(from(info.swapchain)->freeSlots));
  });
}

/// It describes colours beyond sRGB's, which no surface has.
void api::setHdrMetadata(Device&, std::span<const VkSwapchainKHR>, std::span<const VkHdrMetadataEXT>) {}

VkResult api::queuePresent(Queue& queue, const VkPresentInfoKHR& info) {
  if (Presentation presentation(queue.tasks, info); presentation.mustShowInCall()) {
    presentation.showInCall(info.waitSemaphoreCount != 0);
  } else {
    std::move(presentation).enqueue();
  }
  VkResult overall = VK_SUCCESS;
  for (uint32_t i = 0; i < info.swapchainCount; ++i) {
    const VkResult result = resultOfLastPresent(*from(info.pSwapchains[i]));
    if (info.pResults != nullptr) info.pResults[i] = result;
    if (result != VK_SUCCESS && overall >= VK_SUCCESS) overall = result;
  }
  return overall;
}

}  // namespace lanewise::vulkan
