#include "runtime/exec/host_memory.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <cstdint>
#include <new>
#include <vector>

namespace lanewise::exec {
namespace {

TEST_CASE("host memory of any size is aligned and zero, slack included") {
  for (const size_t size : {0, 1, 4096, 300'000, 5'000'000}) {
    const HostMemory memory(size);
    const std::vector<std::byte> zeros(size + HostMemory::kSlackBytes);
    CHECK(reinterpret_cast<uintptr_t>(memory.data()) % HostMemory::kAlignment == 0);
    CHECK(std::equal(zeros.begin(), zeros.end(), memory.data()));
  }
  CHECK_THROWS_AS(HostMemory(SIZE_MAX), std::bad_alloc);
}

}  // namespace
}  // namespace lanewise::exec
