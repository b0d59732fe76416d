// One page, in the middle of all that a 32-bit offset of either sign can reach. To touch the rest is to crash.
#pragma once

#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <span>

namespace lanewise::test {

class FencedPage {
 public:
  static inline const auto kBytes = static_cast<uint32_t>(sysconf(_SC_PAGESIZE));

  FencedPage() { REQUIRE(mprotect(data(), kBytes, PROT_READ | PROT_WRITE) == 0); }
  ~FencedPage() { munmap(mapping_, 2 * kReach); }
  FencedPage(const FencedPage&) = delete;
  FencedPage& operator=(const FencedPage&) = delete;

  uint8_t* data() const { return static_cast<uint8_t*>(mapping_) + kReach; }
  std::span<uint32_t> words() const { return {reinterpret_cast<uint32_t*>(data()), kBytes / 4}; }

 private:
  static constexpr size_t kReach = size_t{5} << 30;
  void* mapping_ = mmap(nullptr, 2 * kReach, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
};

}  // namespace lanewise::test
