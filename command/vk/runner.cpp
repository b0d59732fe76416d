#include "command/vk/runner.h"

#include <fmt/core.h>

#include "command/vk/executor.h"
#include "command/vk/isolate.h"
#include "command/vk/replayer.h"
#include "command/vk/support.h"
#include "command/vk/wire.h"

namespace lanewise::vk {
namespace {

using workload::Workload;

// Workers stop one by one, the last within twice the timeout. This is for what came before the shader.
constexpr double kSecondsToStop = 5;

std::string printVersion(uint32_t version) {
  return fmt::format("{}.{}.{}", VK_API_VERSION_MAJOR(version), VK_API_VERSION_MINOR(version),
                     VK_API_VERSION_PATCH(version));
}

DeviceInfo describe(const Features& features) {
  constexpr const char* kTypes[] = {"other", "integrated GPU", "discrete GPU", "virtual GPU", "CPU"};
  const VkPhysicalDeviceProperties& properties = features.properties;
  const std::string info = features.driver.driverInfo;
  return {properties.deviceName, kTypes[properties.deviceType % std::size(kTypes)],
          info.empty() ? printVersion(properties.driverVersion) : info, printVersion(properties.apiVersion),
          features.subgroups.subgroupSize};
}

void repeat(const std::function<Repetition()>& runOnce, const RunOptions& options,
            std::vector<Repetition>& repetitions) {
  using Clock = std::chrono::steady_clock;
  const auto after = [](double seconds) { return Clock::now() + std::chrono::duration<double>(seconds); };
  // An idle GPU runs at a fraction of its clock, and takes a while under load to raise it.
  for (const auto warm = after(options.warmUp - repetitions[0].execute); Clock::now() < warm;) runOnce();
  constexpr uint32_t kFewest = 3;
  const auto deadline = after(options.budget);
  for (uint32_t i = 0; i < options.repetitions && (i < kFewest || Clock::now() < deadline); ++i) {
    repetitions.push_back(runOnce());
  }
}

void replay(Device& device, VkPhysicalDevice physical, const Workload& workload, const RunOptions& options,
            Outcome& outcome) {
  Replayer replayer(device, physical, workload);
  outcome.pipelineSeconds = replayer.pipelineSeconds();
  outcome.repetitions.push_back(replayer.run());
  if (options.keepOutputs) outcome.outputs = replayer.outputs();
  if (options.repetitions > 0) repeat([&] { return replayer.run(); }, options, outcome.repetitions);
}

void execute(const Workload& workload, const Driver& driver, const RunOptions& options, Outcome& outcome) {
  const std::vector<Usage> usages = findUsage(workload);
  const bool listens = options.validate || options.check || options.stopsShaders;
  const Instance instance(workload.instanceExtensions, listens ? &outcome.failures : nullptr, options.validate);
  const std::vector<VkPhysicalDevice> physicals = instance.physicalDevices();
  if (driver.device >= physicals.size())
    throw std::runtime_error(fmt::format("the driver has {} devices", physicals.size()));
  Features features(physicals[driver.device]);
  // A validation layer that is older than the driver objects to being asked about the driver's newer extensions.
  std::erase_if(outcome.failures,
                [](const std::string& text) { return text.find("unknown VkStructureType") != text.npos; });
  outcome.device = describe(features);
  requireSupport(workload, usages, physicals[driver.device], features);

  Device device(physicals[driver.device], features,
                workload.excerpt || std::ranges::any_of(workload.pipelines, &workload::Pipeline::graphics));
  if (options.repetitions > 0) device.startTimestamps();
  if (workload.excerpt) return replay(device, physicals[driver.device], workload, options, outcome);
  Executor executor(device, workload, usages);
  outcome.pipelineSeconds = executor.pipelineSeconds();
  const bool once = options.repetitions == 0;
  outcome.repetitions.push_back(executor.run(&outcome.failures, once));
  if (options.keepOutputs) outcome.outputs = executor.outputs();

  if (!once) repeat([&] { return executor.run(nullptr); }, options, outcome.repetitions);
}

// A driver may do anything with an invalid module, so that is the likelier cause of a failure.
std::string blameShaders(const Workload& workload) {
  for (const workload::Shader& shader : workload.shaders) {
    if (const auto violation = shader::findViolation(shader.words)) return "; a shader is invalid: " + *violation;
  }
  return {};
}

}  // namespace

Outcome run(const Workload& workload, const Driver& driver, const RunOptions& options) {
  const double seconds = std::max(options.timeout, workload.secondsAllowed);
  const auto job = [&](std::FILE* answer) {
    selectDriver(driver);
    superviseShaders(options.check, options.stopsShaders ? seconds : 0);
    Outcome outcome;
    try {
      execute(workload, driver, options, outcome);
    } catch (const workload::Unsupported& missing) {
      outcome.status = Outcome::Status::Skipped;
      outcome.reason = missing.what();
    } catch (const std::exception& error) {
      outcome.status = Outcome::Status::Broken;
      outcome.reason = error.what();
    }
    encode(std::move(outcome), answer);
  };
  Isolated child = isolate(job, options.stopsShaders ? 2 * seconds + kSecondsToStop : seconds, options.onWait);
  Outcome outcome =
      child.accident.empty() ? decode<Outcome>(child.answer.get()) : Outcome{Outcome::Status::Broken, child.accident};
  if (outcome.status == Outcome::Status::Broken) outcome.reason += blameShaders(workload);
  outcome.log = std::move(child.log);
  // Lanewise both prints a message and sends it.
  for (const std::string& failure : outcome.failures) {
    const std::string printed = fmt::format("lanewise: {}\n", failure);
    if (const size_t start = outcome.log.find(printed); start != std::string::npos)
      outcome.log.erase(start, printed.size());
  }
  return outcome;
}

std::vector<DeviceInfo> listDevices(const Driver& driver) {
  const auto job = [&](std::FILE* answer) {
    selectDriver(driver);
    const Instance instance;
    std::vector<DeviceInfo> devices;
    for (const VkPhysicalDevice physical : instance.physicalDevices()) devices.push_back(describe(Features(physical)));
    encode(std::move(devices), answer);
  };
  const Isolated child = isolate(job, RunOptions().timeout);
  if (!child.accident.empty()) return {};
  return decode<std::vector<DeviceInfo>>(child.answer.get());
}

}  // namespace lanewise::vk
