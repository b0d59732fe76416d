#include "runtime/vulkan/device/clocks.h"

#include <ctime>

#include "generated/api.h"

namespace lanewise::vulkan {
namespace {

uint64_t read(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<uint64_t>(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

}  // namespace

uint64_t deviceTime() { return read(CLOCK_MONOTONIC); }

void api::getPhysicalDeviceCalibrateableTimeDomains(PhysicalDevice&, Enumeration<VkTimeDomainEXT>& listed) {
  listed.next() = VK_TIME_DOMAIN_DEVICE_EXT;
  listed.next() = VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
  listed.next() = VK_TIME_DOMAIN_CLOCK_MONOTONIC_RAW_EXT;
}

void api::getCalibratedTimestamps(Device&, std::span<const VkCalibratedTimestampInfoEXT> infos,
                                  std::span<uint64_t> times, uint64_t& deviation) {
  const uint64_t start = deviceTime();
  for (size_t i = 0; i < infos.size(); ++i) {
    times[i] = infos[i].timeDomain == VK_TIME_DOMAIN_CLOCK_MONOTONIC_RAW_EXT ? read(CLOCK_MONOTONIC_RAW) : start;
  }
  deviation = deviceTime() - start + 1;
}

}  // namespace lanewise::vulkan
