#include "command/vk/executor.h"

#include <fmt/core.h>

namespace lanewise::vk {
namespace {

using namespace workload;

// Draws with equal keys can share a VkPipeline.
std::vector<size_t> pipelineKey(const Draw& draw) {
  std::vector<size_t> key = {draw.pipeline, draw.topology};
  for (const VertexInput& input : draw.inputs)
    key.insert(key.end(), {input.location, input.format, input.stride, input.rate, input.divisor});
  return key;
}

bool mayWrite(const Pipeline& pipeline) {
  return !pipeline.feedback.empty() ||
         std::ranges::any_of(pipeline.bindings, [](const auto& entry) { return entry.second.mayBeWritten(); });
}

VkClearValue clearValue(const Clear& clear, const ElementType& type) {
  if (type.hasDepth || type.hasStencil) return {.depthStencil = clear.depthStencil};
  VkClearValue value{};
  for (size_t i = 0; i < clear.color.size(); ++i) {
    if (type.holdsIntegers()) {
      value.color.uint32[i] = clear.color[i];
    } else {
      value.color.float32[i] = static_cast<float>(clear.color[i]) / 255;
    }
  }
  return value;
}

}  // namespace

Executor::Executor(Device& device, const Workload& workload, std::span<const Usage> usages)
    : context_{device, workload}, device_(device), workload_(workload) {
  for (size_t i = 0; i < usages.size(); ++i) {
    context_.storage.emplace_back(device, workload.resources[i], usages[i]);
    for (const Pointer& pointer : workload.resources[i].pointers) pointedTo_.insert(pointer.target);
  }
  context_.structures.emplace(device, workload, context_.storage);
  for (size_t i = 0; i < workload.samplers.size(); ++i) context_.samplers.push_back(makeSampler(context_, i));
  for (const Command& command : workload.commands) scopesOfCommand_.emplace_back(context_, command);
  for (const Pipeline& pipeline : workload.pipelines) {
    const Layouts layouts = findLayouts(pipeline);
    bound_.push_back({pipeline, layouts, makeDescriptorSets(context_, pipeline, layouts),
                      pipeline.graphics ? makeRenderPasses(context_, pipeline.targets, layouts) : RenderPasses{}});
  }
  chargeTo(pipelineSeconds_);
  makePipelines();
  chargeTo(untimed_);
}

void Executor::makePipelines() {
  std::map<std::vector<size_t>, VkPipeline> made;
  for (const Command& command : workload_.commands) {
    VkPipeline& pipeline = pipelineOfCommand_.emplace_back();
    if (const auto* dispatch = std::get_if<Dispatch>(&command.action)) {
      VkPipeline& shared = made[{dispatch->pipeline}];
      if (!shared) shared = makeComputePipeline(context_, bound_[dispatch->pipeline]);
      pipeline = shared;
    } else if (const auto* draw = std::get_if<Draw>(&command.action)) {
      VkPipeline& shared = made[pipelineKey(*draw)];
      if (!shared) shared = makeGraphicsPipeline(context_, bound_[draw->pipeline], *draw);
      pipeline = shared;
    } else if (const auto* trace = std::get_if<TraceRays>(&command.action)) {
      pipeline = rayPipelines_.try_emplace(trace->pipeline, context_, bound_[trace->pipeline]).first->second.handle();
    }
  }
}

// Finishes the work that belongs to the present account, and starts the clock for another.
void Executor::chargeTo(double& account) {
  if (&account == account_) return;
  endPass();
  device_.submitAndWait();
  const Clock::time_point now = Clock::now();
  *account_ += std::chrono::duration<double>(now - since_).count();
  const double busy = device_.takeBusySeconds();
  if (account_ == &times_.execute) times_.onDevice += busy;
  since_ = now;
  account_ = &account;
}

Repetition Executor::run(std::vector<std::string>* failures, bool last) {
  failures_ = failures;
  times_ = {};
  chargeTo(times_.upload);
  for (Storage& storage : context_.storage) storage.reset(context_.storage, last);
  context_.structures->reset();
  for (size_t next = 0; next < workload_.commands.size();) {
    const auto* repeat = std::get_if<Repeat>(&workload_.commands[next].action);
    const size_t first = repeat ? next + 1 : next;
    next = first + (repeat ? repeat->length : 1);
    for (uint32_t round = 0; round < (repeat ? repeat->count : 1); ++round) {
      for (size_t command = first; command < next; ++command) step(command);
    }
  }
  chargeTo(times_.download);
  for (const Output& output : workload_.outputs) context_.storage[output.resource].bringTo(Form::Host);
  chargeTo(untimed_);
  if (last) device_.freeLocalMemory();
  return times_;
}

void Executor::step(size_t index) {
  const Command& command = workload_.commands[index];
  if (command.isExpectation() && !failures_) return;
  command_ = index;
  for (const Build& build : context_.structures->missingFor(command)) {
    chargeTo(untimed_);
    perform(build);
  }
  chargeTo(command.timed && !command.isExpectation() ? times_.execute : untimed_);
  std::visit([this](const auto& action) { perform(action); }, command.action);
}

std::vector<Bytes> Executor::outputs() const {
  std::vector<Bytes> all;
  for (const Output& output : workload_.outputs) {
    const auto bytes = context_.storage[output.resource].hostBytes().subspan(output.byteOffset, output.byteSize());
    all.emplace_back(bytes.begin(), bytes.end());
  }
  return all;
}

void Executor::perform(const Dispatch& dispatch) {
  const BoundPipeline& bound = bound_[dispatch.pipeline];
  endPass();
  prepareRun(bound);
  scopesOfCommand_[command_].begin();
  device_.barrier();
  bind(bound, VK_PIPELINE_BIND_POINT_COMPUTE);
  if (dispatch.indirect) {
    vkCmdDispatchIndirect(device_.commands(), context_.storage[*dispatch.indirect].buffer(), 0);
  } else {
    vkCmdDispatch(device_.commands(), dispatch.groups[0], dispatch.groups[1], dispatch.groups[2]);
  }
  scopesOfCommand_[command_].end();
}

// Draws stay in one render pass, as an application's would, unless one may need what another wrote to memory.
void Executor::perform(const Draw& draw) {
  const BoundPipeline& bound = bound_[draw.pipeline];
  const bool writes = mayWrite(bound.pipeline) || !pointedTo_.empty();
  Scopes& scopes = scopesOfCommand_[command_];
  if (!scopes.empty()) endPass();
  if (openPass_ &&
      (openPass_->pipeline.targets != bound.pipeline.targets || passHasWritten_ || (writes && passHasDrawn_)))
    endPass();
  prepareRun(bound);
  scopes.begin();
  if (!openPass_) beginPass(bound, {});
  passHasWritten_ = writes;
  passHasDrawn_ = true;
  bind(bound, VK_PIPELINE_BIND_POINT_GRAPHICS);
  recordDraw(context_, draw);
  if (!scopes.empty()) endPass();
  scopes.end();
}

void Executor::perform(const TraceRays& trace) {
  const BoundPipeline& bound = bound_[trace.pipeline];
  endPass();
  prepareRun(bound);
  device_.barrier();
  bind(bound, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR);
  rayPipelines_.at(trace.pipeline).record(trace);
}

void Executor::perform(const Build& build) {
  endPass();
  for (const size_t resource : workload_.structures[build.structure].inputs()) needBuffer(resource);
  context_.structures->record(build);
}

void Executor::perform(const Clear& clear) {
  const BoundPipeline& bound = bound_[clear.pipeline];
  std::vector<VkClearValue> values;
  values.reserve(bound.passes.attachments.size());
  for (const size_t resource : bound.passes.attachments)
    values.push_back(clearValue(clear, workload_.resources[resource].type));
  endPass();
  prepareImages(bound);
  beginPass(bound, values);
}

void Executor::perform(const Copy& copy) {
  endPass();
  needBuffer(copy.from);
  device_.barrier();
  const VkBufferCopy whole{.size = workload_.resources[copy.from].data.size()};
  vkCmdCopyBuffer(device_.commands(), context_.storage[copy.from].buffer(), context_.storage[copy.to].buffer(), 1,
                  &whole);
  context_.storage[copy.to].noteWrite(Form::Buffer);
}

void Executor::perform(const ExpectValues& expect) { report(workload::check(expect, fetch(expect.resource))); }
void Executor::perform(const ExpectPixels& expect) { report(workload::check(expect, fetch(expect.resource))); }
void Executor::perform(const ExpectSimilar& expect) {
  report(workload::check(expect, fetch(expect.resource), fetch(expect.other)));
}

void Executor::report(const std::optional<std::string>& failure) {
  if (failure)
    failures_->push_back(fmt::format("{}:{}: {}", workload_.path, workload_.commands[command_].line, *failure));
}

Snapshot Executor::fetch(size_t resource) {
  Storage& storage = context_.storage[resource];
  if (storage.hasBeenWritten()) {
    endPass();
    storage.bringTo(Form::Host);
    device_.submitAndWait();
  }
  return {workload_.resources[resource], storage.hostBytes()};
}

void Executor::needBuffer(size_t resource) {
  Storage& storage = context_.storage[resource];
  if (storage.isIn(Form::Buffer)) return;
  endPass();
  storage.bringTo(Form::Buffer);
}

void Executor::prepareImages(const BoundPipeline& bound) {
  for (const auto& [resource, layout] : bound.layouts) {
    if (context_.storage[resource].isInLayout(layout)) continue;
    endPass();
    context_.storage[resource].bringToLayout(layout);
  }
}

void Executor::prepareRun(const BoundPipeline& bound) {
  for (const BufferUse& use : buffersOf(workload_.commands[command_])) needBuffer(use.resource);
  for (const auto& [binding, buffer] : bound.pipeline.feedback) needBuffer(buffer);
  if (bound.pipeline.pushConstants) {
    const std::span<const uint8_t> bytes = fetch(*bound.pipeline.pushConstants).bytes;
    pushConstants_.assign(bytes.begin(), bytes.end());
    pushConstants_.resize(bound.descriptors.pushConstantBytes);
  }
  for (const auto& [slot, binding] : bound.pipeline.bindings) {
    for (const Descriptor& descriptor : binding.descriptors) {
      if (descriptor.resource && !binding.isImage()) needBuffer(*descriptor.resource);
    }
  }
  prepareImages(bound);
}

void Executor::bind(const BoundPipeline& bound, VkPipelineBindPoint point) {
  const VkCommandBuffer commands = device_.commands();
  const DescriptorSets& sets = bound.descriptors;
  vkCmdBindPipeline(commands, point, pipelineOfCommand_[command_]);
  bindDescriptorSets(device_, sets, point);
  if (sets.pushConstantBytes > 0)
    vkCmdPushConstants(commands, sets.layout, sets.stages, 0, sets.pushConstantBytes, pushConstants_.data());
  for (const auto& [slot, binding] : bound.pipeline.bindings) {
    if (!binding.mayBeWritten()) continue;
    for (const Descriptor& descriptor : binding.descriptors) {
      if (!descriptor.resource) continue;
      context_.storage[*descriptor.resource].noteWrite(binding.isImage() ? Form::Image : Form::Buffer);
    }
  }
  // Whatever a pointer reaches may be written too.
  for (const size_t resource : pointedTo_) context_.storage[resource].noteWrite(Form::Buffer);
}

void Executor::beginPass(const BoundPipeline& bound, std::span<const VkClearValue> clearValues) {
  device_.barrier();
  const VkRenderPassBeginInfo info{.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   .renderPass = clearValues.empty() ? bound.passes.loading : bound.passes.clearing,
                                   .framebuffer = bound.passes.framebuffer,
                                   .renderArea = {{}, {bound.pipeline.targets.width, bound.pipeline.targets.height}},
                                   .clearValueCount = countOf(clearValues),
                                   .pClearValues = clearValues.data()};
  vkCmdBeginRenderPass(device_.commands(), &info, VK_SUBPASS_CONTENTS_INLINE);
  for (const size_t resource : bound.passes.attachments) context_.storage[resource].noteWrite(Form::Image);
  openPass_ = &bound;
  passHasWritten_ = passHasDrawn_ = false;
}

void Executor::endPass() {
  if (openPass_) vkCmdEndRenderPass(device_.commands());
  openPass_ = nullptr;
}

}  // namespace lanewise::vk
