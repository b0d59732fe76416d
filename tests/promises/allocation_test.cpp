// A failed allocation gives Vulkan's error and leaks nothing.
#include <fcntl.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "tests/promises/heap.h"
#include "tests/vulkan/fixture/drawing.h"
#include "tests/wsi/chain.h"

namespace lanewise::test {
namespace {

/// Fails each allocation of `attempt` in turn, until it succeeds. For calls that cannot be undone.
void failUntilDone(const std::function<VkResult()>& attempt, const std::function<void()>& checkUnchanged) {
  const auto attemptFailing = [&](int number) {
    const FailingAllocation failing(number);
    return attempt();
  };
  int number = 0;
  for (VkResult result = attemptFailing(0); result != VK_SUCCESS; result = attemptFailing(++number)) {
    CAPTURE(number);
    REQUIRE(result == VK_ERROR_OUT_OF_HOST_MEMORY);
    checkUnchanged();
  }
  CHECK(number > 0);
}

/// The validation layer is not made to survive this.
struct Starved : Gpu {
  Starved() : Gpu({{"LANEWISE_CACHE_SIZE", "0"}}, false) {}

  /// Fails each allocation of `attempt` in turn. `undo` follows an attempt that succeeds.
  void failEach(const std::function<VkResult()>& attempt, const std::function<void()>& undo) {
    REQUIRE_VK(attempt());
    undo();
    int refusals = 0;
    bool hasFailed = true;
    for (int number = 0; hasFailed; ++number) {
      const int64_t before = liveBlocks();
      VkResult result = VK_SUCCESS;
      {
        const FailingAllocation failing(number);
        result = attempt();
        hasFailed = FailingAllocation::hasHappened();
      }
      if (result == VK_SUCCESS) undo();
      takeMessages();  // The loader remarks on a device that fails.
      const int64_t leaked = liveBlocks() - before;
      CAPTURE(number);
      CAPTURE(result);
      CHECK(leaked == 0);
      const bool isRefused = result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
      CHECK((isRefused ? hasFailed : result == VK_SUCCESS));
      refusals += isRefused ? 1 : 0;
    }
    CHECK(refusals > 0);
  }

  template <typename Info, typename Handle>
  void failEach(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
                const std::type_identity_t<Info>& info) {
    CAPTURE(info.sType);
    Handle handle = VK_NULL_HANDLE;
    failEach([&] { return create(device, &info, nullptr, &handle); }, [&] { destroy(device, handle, nullptr); });
  }

  void failEachWhileRecording(const Recorder& recorder) {
    const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = record([](VkCommandBuffer) {});
    const auto attempt = [&] {
      vkBeginCommandBuffer(commands, &begin);
      recorder(commands);
      const VkResult result = vkEndCommandBuffer(commands);
      vkResetCommandBuffer(commands, VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT);
      return result;
    };
    failEach(attempt, [] {});
  }
};

TEST_CASE_FIXTURE(Starved, "each allocation for an object may fail") {
  const Image picture = image(VK_FORMAT_R8G8B8A8_UNORM, 4, 4);
  const Layout one = layout({kStorage});
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, "#version 450\nvoid main() {}");
  const VkDescriptorPoolSize sizes{kStorage, 4};
  const VkAttachmentDescription attachment{.format = VK_FORMAT_R8G8B8A8_UNORM, .samples = VK_SAMPLE_COUNT_1_BIT};
  const VkAttachmentReference reference{0, kGeneral};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &reference};
  const VkRenderPassCreateInfo pass{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &attachment, 1, &subpass};

  failEach(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, 100});
  failEach(vkCreateBuffer, vkDestroyBuffer, {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = 8, .usage = 1});
  failEach(vkCreateImage, vkDestroyImage, picture.info);
  failEach(vkCreateImageView, vkDestroyImageView,
           {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
            .image = picture.handle,
            .viewType = VK_IMAGE_VIEW_TYPE_2D,
            .format = picture.info.format,
            .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}});
  failEach(vkCreateSampler, vkDestroySampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO});
  failEach(vkCreateFence, vkDestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
  failEach(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
  failEach(vkCreateEvent, vkDestroyEvent, {VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
  failEach(vkCreateQueryPool, vkDestroyQueryPool, {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryCount = 4});
  failEach(vkCreateCommandPool, vkDestroyCommandPool, {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO});
  failEach(vkCreatePipelineCache, vkDestroyPipelineCache, {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO});
  failEach(vkCreateShaderModule, vkDestroyShaderModule,
           {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * words.size(), words.data()});
  failEach(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
           {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, one.bindings.data()});
  failEach(vkCreatePipelineLayout, vkDestroyPipelineLayout,
           {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &one.setLayout});
  failEach(vkCreateDescriptorPool, vkDestroyDescriptorPool,
           {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 2, 1, &sizes});
  failEach(vkCreateRenderPass, vkDestroyRenderPass, pass);
  failEach(vkCreateFramebuffer, vkDestroyFramebuffer,
           {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, make(vkCreateRenderPass, vkDestroyRenderPass, pass),
            1, &picture.view, 4, 4, 1});
}

TEST_CASE_FIXTURE(Starved, "each allocation for a device or a pipeline may fail") {
  VkDevice second = VK_NULL_HANDLE;
  failEach([&] { return createPlainDevice(second); }, [&] { vkDestroyDevice(second, nullptr); });

  const VkComputePipelineCreateInfo info{
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0,
      stage(shader::Stage::Compute, "layout(binding = 0) buffer B { uint x; }; void main() { x = 1; }"),
      layout({kStorage}).handle};
  VkPipeline pipeline = VK_NULL_HANDLE;
  failEach([&] { return vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline); },
           [&] { vkDestroyPipeline(device, pipeline, nullptr); });
}

TEST_CASE_FIXTURE(Starved, "each allocation for a graphics pipeline may fail") {
  PipelineState state;
  state.raster.rasterizerDiscardEnable = VK_TRUE;
  const VkPipelineShaderStageCreateInfo vertex = stage(shader::Stage::Vertex, state.vertexShader);
  const VkPipelineVertexInputStateCreateInfo input{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkGraphicsPipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          .stageCount = 1,
                                          .pStages = &vertex,
                                          .pVertexInputState = &input,
                                          .pInputAssemblyState = &state.assembly,
                                          .pRasterizationState = &state.raster,
                                          .layout = layout({kStorage}).handle};
  VkPipeline pipeline = VK_NULL_HANDLE;
  failEach([&] { return vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline); },
           [&] { vkDestroyPipeline(device, pipeline, nullptr); });
}

TEST_CASE_FIXTURE(Starved, "each allocation for command buffers or descriptor sets may fail") {
  const VkCommandBufferAllocateInfo buffersInfo{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, commandPool,
                                                VK_COMMAND_BUFFER_LEVEL_PRIMARY, 2};
  VkCommandBuffer buffers[2];
  failEach([&] { return vkAllocateCommandBuffers(device, &buffersInfo, buffers); },
           [&] { vkFreeCommandBuffers(device, commandPool, 2, buffers); });

  const VkDescriptorPoolSize size{kStorage, 2};
  VkDescriptorPool pool = make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                               {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, 2, 1, &size});
  const std::vector layouts(2, layout({kStorage}).setLayout);
  const VkDescriptorSetAllocateInfo setsInfo{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, 2,
                                             layouts.data()};
  VkDescriptorSet sets[2];
  failEach([&] { return vkAllocateDescriptorSets(device, &setsInfo, sets); },
           [&] { vkResetDescriptorPool(device, pool, 0); });
}

TEST_CASE_FIXTURE(Starved, "a command that cannot be recorded fails the end of its buffer") {
  const Buffer target = buffer(Words(4096));
  const Words update(4096);
  failEachWhileRecording([&](VkCommandBuffer commands) {
    for (int i = 0; i < 8; ++i) vkCmdUpdateBuffer(commands, target.handle, 0, target.bytes.size(), update.data());
  });
}

TEST_CASE_FIXTURE(Starved, "the commands that follow it do not rely on it") {
  const Image picture = image(VK_FORMAT_R8G8B8A8_UNORM, 4, 4);
  const VkAttachmentDescription cleared{.format = picture.info.format,
                                        .samples = VK_SAMPLE_COUNT_1_BIT,
                                        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                        .finalLayout = kGeneral};
  const VkAttachmentReference reference{0, kGeneral};
  // The second subpass needs the clear value that the beginning of the pass keeps.
  const VkSubpassDescription subpasses[] = {{}, {.colorAttachmentCount = 1, .pColorAttachments = &reference}};
  VkRenderPass pass = make(vkCreateRenderPass, vkDestroyRenderPass,
                           {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &cleared, 2, subpasses});
  VkFramebuffer framebuffer =
      make(vkCreateFramebuffer, vkDestroyFramebuffer,
           {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass, 1, &picture.view, 4, 4, 1});
  const VkClearValue black{};
  const VkRenderPassBeginInfo begin{
      VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass, framebuffer, {{0, 0}, {4, 4}}, 1, &black};
  failEachWhileRecording([&](VkCommandBuffer commands) {
    vkCmdBeginRenderPass(commands, &begin, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdNextSubpass(commands, VK_SUBPASS_CONTENTS_INLINE);
    vkCmdEndRenderPass(commands);
  });
}

TEST_CASE_FIXTURE(Starved, "a submission that fails has not run in part") {
  const Buffer words = buffer({0, 0});
  const auto fill = [&](VkDeviceSize offset) {
    return record([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, words.handle, offset, 4, 7); });
  };
  const VkCommandBuffer fills[] = {fill(0), fill(4)};
  const VkSubmitInfo batches[] = {
      {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &fills[0]},
      {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &fills[1]}};
  VkFence done = fence();
  failUntilDone([&] { return vkQueueSubmit(queue, 2, batches, done); },
                [&] {
                  REQUIRE_VK(vkQueueWaitIdle(queue));
                  CHECK(words.values() == Words{0, 0});
                  CHECK(vkGetFenceStatus(device, done) == VK_NOT_READY);
                });
  REQUIRE_VK(vkWaitForFences(device, 1, &done, VK_TRUE, UINT64_MAX));
  CHECK(words.values() == Words{7, 7});
}

TEST_CASE_FIXTURE(Starved, "nor has it consumed a semaphore's temporary payload") {
  const int unsignalled = eventfd(0, 0);  // It stands in for a sync file.
  VkSemaphore semaphore = make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
  const VkImportSemaphoreFdInfoKHR in{
      VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR, nullptr,         semaphore, VK_SEMAPHORE_IMPORT_TEMPORARY_BIT,
      VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_SYNC_FD_BIT,  dup(unsignalled)};
  REQUIRE_VK(EXTENSION_FUNCTION(*this, vkImportSemaphoreFdKHR)(device, &in));
  const VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkSubmitInfo batch{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 1, &semaphore, &stages};
  VkFence done = fence();
  failUntilDone([&] { return vkQueueSubmit(queue, 1, &batch, done); }, [] {});
  CHECK(vkWaitForFences(device, 1, &done, VK_TRUE, 100'000'000) == VK_TIMEOUT);
  eventfd_write(unsignalled, 1);
  CHECK(vkWaitForFences(device, 1, &done, VK_TRUE, UINT64_MAX) == VK_SUCCESS);
  close(unsignalled);
}

TEST_CASE_FIXTURE(Starved, "a presentation that fails can be tried again") {
  Chain chain(*this, headlessSurface(*this));
  chain.resize({4, 4});
  REQUIRE_VK(chain.prepare(0));
  failUntilDone([&] { return chain.present(); }, [] {});
  for (const uint32_t index : {1, 0, 1}) {
    CHECK(chain.show(0) == VK_SUCCESS);
    CHECK(chain.index == index);
  }
}

TEST_CASE_FIXTURE(Starved, "an import that fails leaves the file with the application") {
  constexpr auto kType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
  const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, nullptr, kType};
  VkSemaphore semaphore =
      make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported});
  const VkSemaphoreGetFdInfoKHR out{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, semaphore, kType};
  VkImportSemaphoreFdInfoKHR in{VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_FD_INFO_KHR, nullptr, semaphore, 0, kType};
  REQUIRE_VK(EXTENSION_FUNCTION(*this, vkGetSemaphoreFdKHR)(device, &out, &in.fd));
  const auto importFile = EXTENSION_FUNCTION(*this, vkImportSemaphoreFdKHR);
  failUntilDone([&] { return importFile(device, &in); }, [&] { REQUIRE(fcntl(in.fd, F_GETFD) != -1); });
}

TEST_CASE_FIXTURE(Starved, "an allocator of the application that gives nothing fails the object") {
  const VkAllocationCallbacks empty{.pfnAllocation = [](void*, size_t, size_t, auto) -> void* { return nullptr; },
                                    .pfnFree = [](void*, void*) {}};
  const VkFenceCreateInfo info{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
  VkFence fence = VK_NULL_HANDLE;
  CHECK(vkCreateFence(device, &info, &empty, &fence) == VK_ERROR_OUT_OF_HOST_MEMORY);
}

TEST_CASE_FIXTURE(Starved, "absurd sizes are refused") {
  const auto attempt = [&]<typename Info, typename Handle>(
                           VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
                           const std::type_identity_t<Info>& info) {
    Handle handle = VK_NULL_HANDLE;
    return create(device, &info, nullptr, &handle);
  };
  VkImageCreateInfo huge = image(VK_FORMAT_R32G32B32A32_SFLOAT, 1, 1).info;
  huge.extent = {16384, 16384, 1};
  huge.arrayLayers = 2048;
  CHECK(attempt(vkCreateImage, huge) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
  for (const VkDeviceSize size : {VkDeviceSize{1} << 50, ~VkDeviceSize{0}}) {
    CHECK(attempt(vkAllocateMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, size}) ==
          VK_ERROR_OUT_OF_DEVICE_MEMORY);
    CHECK(attempt(vkCreateBuffer, {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = size, .usage = 1}) ==
          VK_ERROR_OUT_OF_DEVICE_MEMORY);
  }
  CHECK(attempt(vkCreateQueryPool, {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryCount = UINT32_MAX}) ==
        VK_ERROR_OUT_OF_HOST_MEMORY);
  takeMessages();
}

}  // namespace
}  // namespace lanewise::test
