#include "runtime/vulkan/swapchain.h"

#include "runtime/vulkan/device.h"
#include "runtime/vulkan/failure.h"
#include "runtime/vulkan/semaphore.h"
#include "runtime/vulkan/surface.h"
#include "runtime/vulkan/sync.h"

namespace lanewise::vulkan {
namespace {

void show(Swapchain& swapchain, uint32_t index) {
  try {
    swapchain.slots[index].frame->show(swapchain.isPaced);
  } catch (...) {
    swapchain.status = reportFailure(&swapchain.device);
  }
  swapchain.device.queue.tasks.signal([&] { swapchain.freeSlots.push_back(index); });
}

/// It is all one task, since a presentation that cannot be queued must not have happened in part.
struct Presentation {
  Presentation(exec::Queue& queue, const VkPresentInfoKHR& info) : tasks(queue) {
    for (uint32_t i = 0; i < info.swapchainCount; ++i) {
      images.emplace_back(from(info.pSwapchains[i]), info.pImageIndices[i]);
    }
    for (VkSemaphore semaphore : items(info.pWaitSemaphores, info.waitSemaphoreCount)) {
      semaphores.addWait(*from(semaphore));
    }
  }

  void operator()() const {
    semaphores.wait(tasks);
    for (const auto& [swapchain, index] : images) show(*swapchain, index);
  }

  exec::Queue& tasks;
  SemaphoreOperations semaphores;
  std::vector<std::pair<Swapchain*, uint32_t>> images;
};

/// A window that has changed size still shows the pictures, in its top left corner.
VkResult resultOfLastPresent(Swapchain& swapchain) try {
  exec::Queue& tasks = swapchain.device.queue.tasks;
  if (swapchain.output.showsInCall()) tasks.finish(swapchain.lastPresent);
  throwIfLost(tasks);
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
      {shape.extent, abi::layoutOf(shape, abi::Aspect::Color, 0).rowPitch, abi::sizeOf(shape), hasAlpha});
  image.texels.memory = frame->pixels();
}

Swapchain::Swapchain(Device& parent, const VkSwapchainCreateInfoKHR& info)
    : device(parent),
      output(from(info.surface)->output()),
      extent{info.imageExtent.width, info.imageExtent.height},
      isPaced(info.presentMode == VK_PRESENT_MODE_FIFO_KHR || info.presentMode == VK_PRESENT_MODE_FIFO_RELAXED_KHR) {
  const VkImageCreateInfo image{.imageType = VK_IMAGE_TYPE_2D,
                                .format = info.imageFormat,
                                .extent = {extent.width, extent.height, 1},
                                .mipLevels = 1,
                                .arrayLayers = info.imageArrayLayers,
                                .samples = VK_SAMPLE_COUNT_1_BIT};
  for (uint32_t index = 0; index < info.minImageCount; ++index) {
    slots.emplace_back(device, output, image, info.compositeAlpha == VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR);
    freeSlots.push_back(index);
  }
}

Swapchain::~Swapchain() { device.queue.tasks.finish(lastPresent); }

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
  tasks.signal([&] {
    index = swapchain.freeSlots.front();
    swapchain.freeSlots.erase(swapchain.freeSlots.begin());
    if (fence != nullptr) fence->signaled = true;
  });
  semaphores.signal(tasks);
  return status;
}

VkResult api::acquireNextImage2(Device& device, const VkAcquireNextImageInfoKHR& info, uint32_t& index) {
  return acquireNextImage(device, *from(info.swapchain), info.timeout, from(info.semaphore), from(info.fence), index);
}

VkResult api::queuePresent(Queue& queue, const VkPresentInfoKHR& info) {
  const exec::Queue::Ticket ticket = queue.tasks.submit(Presentation(queue.tasks, info));
  VkResult overall = VK_SUCCESS;
  for (uint32_t i = 0; i < info.swapchainCount; ++i) {
    Swapchain& swapchain = *from(info.pSwapchains[i]);
    swapchain.lastPresent = ticket;
    const VkResult result = resultOfLastPresent(swapchain);
    if (info.pResults != nullptr) info.pResults[i] = result;
    if (result != VK_SUCCESS && overall >= VK_SUCCESS) overall = result;
  }
  return overall;
}

}  // namespace lanewise::vulkan
