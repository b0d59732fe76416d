#include "command/layer/submission.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "command/layer/excerpt.h"

namespace lanewise::layer {
namespace {

using calls::Direction;
using capture::Mode;

std::span<const uint8_t> bytesOf(const shader::Spirv& code) {
  return {reinterpret_cast<const uint8_t*>(code.data()), std::span(code).size_bytes()};
}

// The runs of words in which two contents differ. Those that are no more than `gap` bytes apart are one.
std::vector<VkBufferCopy> changesOf(std::span<const uint8_t> before, std::span<const uint8_t> after, size_t gap) {
  constexpr size_t kWord = 4;
  std::vector<VkBufferCopy> runs;
  for (size_t at = 0; at < after.size(); at += kWord) {
    const size_t size = std::min(kWord, after.size() - at);
    if ((size == kWord ? std::memcmp(&before[at], &after[at], kWord) : std::memcmp(&before[at], &after[at], size)) == 0)
      continue;
    if (runs.empty() || at > runs.back().srcOffset + runs.back().size + gap) runs.push_back({at, at, 0});
    runs.back().size = at + size - runs.back().srcOffset;
  }
  return runs;
}

// Instances name their structures by address, and binding tables hold the driver's handles of shader groups.
bool mayHoldHandles(const Objects& objects, const calls::Region& region) {
  const ObjectRef buffer = objects.find(VK_OBJECT_TYPE_BUFFER, region.resource);
  if (!buffer) return false;
  const auto& info = buffer->info.get<VkBufferCreateInfo>();
  const auto* more =
      calls::find<VkBufferUsageFlags2CreateInfo>(info.pNext, VK_STRUCTURE_TYPE_BUFFER_USAGE_FLAGS_2_CREATE_INFO);
  constexpr VkFlags kUses = VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR |
                            VK_BUFFER_USAGE_SHADER_BINDING_TABLE_BIT_KHR;
  return ((more != nullptr ? more->usage : info.usage) & kUses) != 0;
}

}  // namespace

bool Submission::admit(Commands commands, FoundStep& found) {
  Session& session = device_.session;
  if (!session.admit(found.step)) return false;
  if (session.mode() == Mode::Times) return true;
  if (found.accesses.hasUnreadableOutput)
    session.note("an image that Vulkan cannot copy, such as a multisampled one, is seen only in what is made of it");
  if (session.mode() == Mode::OneStep) excerpt_ = extract(device_, commands, found);
  uint64_t bytes = 0;
  for (const auto& [footprint, output, shader] : found.accesses.all)
    bytes += footprint.region.bytes * (footprint.isRead + footprint.isWritten) + (shader ? bytesOf(*shader).size() : 0);
  if (!session.reserve(bytes)) return false;
  reserved_ += bytes;
  return true;
}

VkCommandBuffer Submission::instrument(Commands commands, std::vector<FoundStep> steps) {
  VkCommandBuffer target = VK_NULL_HANDLE;
  size_t at = 0;
  const auto recordUpTo = [&](size_t end) {
    for (; at < end; ++at) commands[at]->record(device_.next, target);
  };
  device_.session.number(steps, device_.name);
  for (FoundStep& found : steps) {
    if (!admit(commands, found)) continue;
    if (target == VK_NULL_HANDLE) target = beginBuffer();
    Captured& captured = captured_.emplace_back(Captured{std::move(found)});
    recordUpTo(captured.found.first);
    recordBefore(target, captured);
    recordUpTo(captured.found.last + 1);
    recordAfter(target, captured);
  }
  if (target == VK_NULL_HANDLE) return target;
  recordUpTo(commands.size());
  require(device_.next.EndCommandBuffer(target), "vkEndCommandBuffer");
  return target;
}

VkCommandBuffer Submission::beginBuffer() {
  const calls::Functions& next = device_.next;
  if (!pool_) {
    const VkCommandPoolCreateInfo poolInfo{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family_};
    VkCommandPool pool = VK_NULL_HANDLE;
    require(next.CreateCommandPool(device_.handle, &poolInfo, nullptr, &pool), "vkCreateCommandPool");
    pool_ = device_.own(pool, next.DestroyCommandPool);
    const VkFenceCreateInfo fenceInfo{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkFence fence = VK_NULL_HANDLE;
    require(next.CreateFence(device_.handle, &fenceInfo, nullptr, &fence), "vkCreateFence");
    fence_ = device_.own(fence, next.DestroyFence);
  }
  const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                        .commandPool = static_cast<VkCommandPool>(pool_.get()),
                                        .commandBufferCount = 1};
  VkCommandBuffer buffer = VK_NULL_HANDLE;
  require(next.AllocateCommandBuffers(device_.handle, &one, &buffer), "vkAllocateCommandBuffers");
  // The loader does this for a program's own: layers further down find their device by the first word.
  std::memcpy(buffer, device_.handle, sizeof(void*));
  const VkCommandBufferBeginInfo begin{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                       .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  require(next.BeginCommandBuffer(buffer, &begin), "vkBeginCommandBuffer");
  return buffer;
}

void Submission::recordBefore(VkCommandBuffer target, Captured& captured) {
  const calls::Functions& next = device_.next;
  calls::recordBarrier(next, target);
  if (device_.session.mode() == Mode::Times) {
    if (device_.families.at(family_).timestampValidBits == 0) throw std::runtime_error("the queue has no timestamps");
    const VkQueryPoolCreateInfo info{
        .sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 2};
    VkQueryPool pool = VK_NULL_HANDLE;
    require(next.CreateQueryPool(device_.handle, &info, nullptr, &pool), "vkCreateQueryPool");
    captured.timestamps = device_.own(pool, next.DestroyQueryPool);
    next.CmdResetQueryPool(target, pool, 0, 2);
    return next.CmdWriteTimestamp(target, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, 0);
  }
  for (const Access& access : captured.found.accesses.all) {
    const calls::Footprint& footprint = access.footprint;
    captured.before.push_back(footprint.isRead ? staging_.take(footprint.region.bytes) : calls::StagingPlace{});
    if (footprint.isRead)
      recordTransfer(next, target, Direction::Download, footprint.region, footprint.layoutBefore,
                     captured.before.back());
  }
  calls::recordBarrier(next, target);
}

void Submission::recordAfter(VkCommandBuffer target, Captured& captured) {
  const calls::Functions& next = device_.next;
  calls::recordBarrier(next, target);
  if (captured.timestamps) {
    return next.CmdWriteTimestamp(target, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                  static_cast<VkQueryPool>(captured.timestamps.get()), 1);
  }
  const FoundStep& found = captured.found;
  for (const Access& access : found.accesses.all) {
    const calls::Footprint& footprint = access.footprint;
    captured.after.push_back(footprint.isWritten ? staging_.take(footprint.region.bytes) : calls::StagingPlace{});
    if (footprint.isWritten)
      recordTransfer(next, target, Direction::Download, footprint.region, footprint.layoutAfter, captured.after.back());
  }
  calls::recordBarrier(next, target);
  for (size_t i = 0; found.partner != nullptr && i < found.accesses.all.size(); ++i) {
    // Such a step may write addresses, and those of another run would lead nowhere.
    const calls::Region& region = found.accesses.all[i].footprint.region;
    if (!region.isImage() && (found.step.hasHiddenAccesses || mayHoldHandles(device_.objects, region))) continue;
    replaceOutput(target, found.accesses.all[i], found.partner->outputs[i]);
    calls::recordBarrier(next, target);
  }
}

void Submission::replaceOutput(VkCommandBuffer target, const Access& access, const capture::Output& reference) {
  const calls::Region& region = access.footprint.region;
  if (reference.format != access.output.format || reference.after.size != region.bytes) return;
  const std::span content = device_.session.referenceBytes(reference.after);
  const calls::StagingPlace place = staging_.take(region.bytes);
  if (region.isImage()) {
    std::ranges::copy(content, place.mapped);
    return recordTransfer(device_.next, target, Direction::Upload, region, access.footprint.layoutAfter, place);
  }
  // The rest of a buffer may belong to anything else. A gap of one word cannot hold an address.
  if (reference.before.size != region.bytes) return;
  const size_t gap = std::ranges::count(device_.features, "bufferDeviceAddress") > 0 ? 4 : 64;
  std::vector<VkBufferCopy> runs = changesOf(device_.session.referenceBytes(reference.before), content, gap);
  for (VkBufferCopy& run : runs) {
    std::memcpy(place.mapped + run.srcOffset, &content[run.srcOffset], run.size);
    run.srcOffset += place.offset;
    run.dstOffset += region.offset;
  }
  if (!runs.empty())
    device_.next.CmdCopyBuffer(target, place.buffer, reinterpret_cast<VkBuffer>(region.resource), runs.size(),
                               runs.data());
}

std::vector<std::string> Submission::titles() const {
  std::vector<std::string> all;
  for (const Captured& captured : captured_) all.push_back(captured.found.step.title());
  return all;
}

double Submission::secondsOf(const Captured& captured) const {
  std::array<uint64_t, 2> ticks{};
  require(device_.next.GetQueryPoolResults(device_.handle, static_cast<VkQueryPool>(captured.timestamps.get()), 0, 2,
                                           sizeof(ticks), ticks.data(), sizeof(ticks[0]),
                                           VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
          "vkGetQueryPoolResults");
  const uint64_t elapsed = (ticks[1] - ticks[0]) & UINT64_MAX >> (64 - device_.families[family_].timestampValidBits);
  return static_cast<double>(elapsed) * device_.secondsPerTick;
}

capture::Journal Submission::collect() {
  Session& session = device_.session;
  capture::Journal entry{.running = std::vector<std::string>(), .excerpt = std::move(excerpt_)};
  for (Captured& captured : captured_) {
    capture::Step& step = entry.steps.emplace_back(std::move(captured.found.step));
    if (captured.timestamps) step.seconds = secondsOf(captured);
    for (size_t i = 0; i < captured.before.size(); ++i) {
      const auto& [footprint, output, shader] = captured.found.accesses.all[i];
      const auto store = [&, size = footprint.region.bytes](const calls::StagingPlace& place) {
        return place.mapped != nullptr ? session.store({place.mapped, size}) : capture::Blob{};
      };
      step.outputs[i].before = store(captured.before[i]);
      step.outputs[i].after = store(captured.after[i]);
      if (shader) step.outputs[i].shader = session.store(bytesOf(*shader));
    }
    if (!entry.excerpt) continue;
    for (const auto& shader : captured.found.shaders)
      entry.excerptShaders.push_back(session.store(bytesOf(*shader->code)));
  }
  return entry;
}

}  // namespace lanewise::layer
