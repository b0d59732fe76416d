// Times a graph of small dispatches with barriers between them, as a neural network's is, on each device that the
// loader finds. A step updates and binds a descriptor set, binds a pipeline, pushes constants, dispatches and waits.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <stdexcept>

#include "command/shader/source.h"
#include "command/vk/device.h"

namespace lanewise {
namespace {

using Clock = std::chrono::steady_clock;

constexpr uint32_t kSteps = 1000;
constexpr uint32_t kGroupSize = 256;
constexpr std::array<uint32_t, 5> kElements{256, 4096, 16384, 65536, 262144};
constexpr std::chrono::milliseconds kTimePerRow{500};

constexpr const char* kShader = R"(#version 450
layout(local_size_x = 256) in;
layout(push_constant) uniform Push { uint count; uint addend; };
layout(binding = 0) buffer Data { uint values[]; } buffers[2];
void main() {
  uint i = gl_GlobalInvocationID.x;
  if (i < count) buffers[1].values[i] = buffers[0].values[i] + addend;
})";

class Graph {
 public:
  explicit Graph(vk::Device& device) : device_(device), sets_(kSteps) {
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2, VK_SHADER_STAGE_COMPUTE_BIT};
    const std::vector setLayouts(
        kSteps,
        device.make(vkCreateDescriptorSetLayout, vkDestroyDescriptorSetLayout,
                    {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &binding}, "set layout"));
    const VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, 8};
    layout_ = device.make(vkCreatePipelineLayout, vkDestroyPipelineLayout,
                          {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, setLayouts.data(), 1, &range},
                          "layout");
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 2 * kSteps};
    VkDescriptorPool pool =
        device.make(vkCreateDescriptorPool, vkDestroyDescriptorPool,
                    {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, kSteps, 1, &size}, "pool");
    const VkDescriptorSetAllocateInfo allocation{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr, pool, kSteps,
                                                 setLayouts.data()};
    vk::check(vkAllocateDescriptorSets(device.handle(), &allocation, sets_.data()), "sets");
    for (VkPipeline& pipeline : pipelines_) pipeline = makePipeline();
    for (VkBuffer& buffer : buffers_) {
      buffer = device
                   .makeLocalBuffer(kBytes, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                                VK_BUFFER_USAGE_TRANSFER_DST_BIT)
                   .handle;
    }
    result_ = device.makeStagingBuffer(kBytes);
  }

  /// The least times of a step, in microseconds: to record it, and to run it.
  std::pair<double, double> time(uint32_t elements) {
    vkCmdFillBuffer(device_.commands(), buffers_[0], 0, kBytes, 0);
    device_.submitAndWait();
    auto recording = Clock::duration::max();
    auto running = Clock::duration::max();
    uint32_t steps = 0;
    for (const auto end = Clock::now() + kTimePerRow; steps < 3 * kSteps || Clock::now() < end; steps += kSteps) {
      const auto start = Clock::now();
      for (uint32_t step = 0; step < kSteps; ++step) record(step, elements);
      const auto recorded = Clock::now();
      device_.submitAndWait();
      running = std::min(running, Clock::now() - recorded);
      recording = std::min(recording, recorded - start);
    }
    expect(elements, steps);
    const auto perStep = [](std::chrono::duration<double, std::micro> all) { return all.count() / kSteps; };
    return {perStep(recording), perStep(running)};
  }

 private:
  static constexpr VkDeviceSize kBytes = kElements.back() * sizeof(uint32_t);

  VkPipeline makePipeline() {
    const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, kShader);
    VkShaderModule module = device_.make(
        vkCreateShaderModule, vkDestroyShaderModule,
        {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, 4 * words.size(), words.data()}, "module");
    const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                           .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, module, "main"},
                                           .layout = layout_};
    VkPipeline pipeline = VK_NULL_HANDLE;
    vk::check(vkCreateComputePipelines(device_.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline), "pipeline");
    return device_.own(pipeline, vkDestroyPipeline);
  }

  void record(uint32_t step, uint32_t elements) {
    const std::array<VkDescriptorBufferInfo, 2> buffers{
        {{buffers_[step % 2], 0, kBytes}, {buffers_[1 - step % 2], 0, kBytes}}};
    const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                     .dstSet = sets_[step],
                                     .descriptorCount = 2,
                                     .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                     .pBufferInfo = buffers.data()};
    vkUpdateDescriptorSets(device_.handle(), 1, &write, 0, nullptr);
    VkCommandBuffer commands = device_.commands();
    const std::array<uint32_t, 2> constants{elements, 1};
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines_[step % 2]);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout_, 0, 1, &sets_[step], 0, nullptr);
    vkCmdPushConstants(commands, layout_, VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof constants, constants.data());
    vkCmdDispatch(commands, elements / kGroupSize, 1, 1);
    device_.barrier();
  }

  void expect(uint32_t elements, uint32_t value) {
    const VkBufferCopy region{0, 0, kBytes};
    vkCmdCopyBuffer(device_.commands(), buffers_[0], result_.handle, 1, &region);
    device_.submitAndWait();
    const std::span values(reinterpret_cast<const uint32_t*>(result_.mapped), elements);
    if (std::ranges::count(values, value) != std::ssize(values)) throw std::runtime_error("a step's result is wrong");
  }

  vk::Device& device_;
  VkPipelineLayout layout_ = VK_NULL_HANDLE;
  std::vector<VkDescriptorSet> sets_;
  std::array<VkPipeline, 2> pipelines_{};
  std::array<VkBuffer, 2> buffers_{};
  vk::Buffer result_;
};

void timeEachDevice() {
  const vk::Instance instance;
  for (VkPhysicalDevice physical : instance.physicalDevices()) {
    vk::Features features(physical);
    vk::Device device(physical, features, false);
    Graph graph(device);
    fmt::print("{}, microseconds a step\nelements  recording    running\n", features.properties.deviceName);
    for (const uint32_t elements : kElements) {
      const auto [recording, running] = graph.time(elements);
      fmt::print("{:8} {:10.2f} {:10.2f}\n", elements, recording, running);
    }
  }
}

}  // namespace
}  // namespace lanewise

int main() try {
  lanewise::timeEachDevice();
  return 0;
} catch (const std::exception& failure) {
  std::fprintf(stderr, "%s\n", failure.what());
  return 1;
}
