#include "tools/vk/runner.h"

#include <fmt/core.h>

#include "tools/vk/executor.h"
#include "tools/vk/isolate.h"
#include "tools/vk/outcome_json.h"
#include "tools/vk/support.h"

namespace lanewise::vk {
namespace {

using nlohmann::json;
using workload::Bytes;
using workload::Workload;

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

void execute(const Workload& workload, const Driver& driver, const RunOptions& options, Outcome& outcome) {
  const std::vector<Usage> usages = findUsage(workload);
  const Instance instance(workload.instanceExtensions, options.validate ? &outcome.failures : nullptr);
  const std::vector<VkPhysicalDevice> physicals = instance.physicalDevices();
  if (driver.device >= physicals.size())
    throw std::runtime_error(fmt::format("the driver has {} devices", physicals.size()));
  Features features(physicals[driver.device]);
  outcome.device = describe(features);
  requireSupport(workload, usages, physicals[driver.device], features);

  Device device(physicals[driver.device], features,
                std::ranges::any_of(workload.pipelines, &workload::Pipeline::graphics));
  Executor executor(device, workload, usages);
  outcome.pipelineSeconds = executor.pipelineSeconds();
  outcome.repetitions.push_back(executor.run(&outcome.failures));
  if (options.keepOutputs) outcome.outputs = executor.outputs();

  constexpr uint32_t kFewest = 3;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::duration<double>(options.budget);
  for (uint32_t i = 0; i < options.repetitions && (i < kFewest || std::chrono::steady_clock::now() < deadline); ++i) {
    outcome.repetitions.push_back(executor.run(nullptr));
  }
}

Bytes encode(Outcome outcome) {
  json outputs = json::array();
  for (Bytes& bytes : outcome.outputs) outputs.push_back(json::binary(std::move(bytes)));
  return json::to_cbor(json::array({outcome.status, outcome.reason, outcome.failures, outcome.device,
                                    outcome.pipelineSeconds, outcome.repetitions, std::move(outputs)}));
}

Outcome decode(const Bytes& bytes) {
  json parts = json::from_cbor(bytes);
  Outcome outcome{.status = parts[0],
                  .reason = parts[1],
                  .failures = parts[2],
                  .device = parts[3],
                  .pipelineSeconds = parts[4],
                  .repetitions = parts[5]};
  for (json& output : parts[6]) outcome.outputs.push_back(std::move(output.get_binary()));
  return outcome;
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
  const auto job = [&] {
    selectDriver(driver);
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
    return encode(std::move(outcome));
  };
  Isolated child = isolate(job, std::max(options.timeout, workload.secondsAllowed));
  Outcome outcome = child.accident.empty() ? decode(child.answer) : Outcome{Outcome::Status::Broken, child.accident};
  if (outcome.status == Outcome::Status::Broken) outcome.reason += blameShaders(workload);
  outcome.log = std::move(child.log);
  return outcome;
}

std::vector<DeviceInfo> listDevices(const Driver& driver) {
  const auto job = [&] {
    selectDriver(driver);
    const Instance instance;
    std::vector<DeviceInfo> devices;
    for (const VkPhysicalDevice physical : instance.physicalDevices()) devices.push_back(describe(Features(physical)));
    return json::to_cbor(devices);
  };
  const Isolated child = isolate(job, RunOptions().timeout);
  if (!child.accident.empty()) return {};
  return json::from_cbor(child.answer);
}

}  // namespace lanewise::vk
