// Accesses through device addresses reach the allocation that the address is in, and nothing else.
#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>
#include <random>

#include "command/shader/source.h"
#include "runtime/exec/device_addresses.h"
#include "tests/compiler/fenced_page.h"
#include "tests/support/compute.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kLanes = 64;
constexpr uint64_t kGiB = uint64_t{1} << 30;

struct Probe {
  uint64_t address;
  uint32_t index;
  uint32_t result;
};

/// Each invocation has a probe. With `which` as 0, all of them use the first one's address.
shader::Spirv probing(const std::string& which, const std::string& statements) {
  return shader::compileGlsl(shader::Stage::Compute, R"(#version 450
    #extension GL_EXT_buffer_reference : require
    #extension GL_KHR_memory_scope_semantics : require
    layout(local_size_x = 64) in;
    layout(buffer_reference, buffer_reference_align = 4) buffer Far { uint words[]; };
    struct Probe { Far far; uint index, result; };
    layout(binding = 0) buffer Probes { Probe probes[]; };
    void main() {
      uint i = gl_LocalInvocationIndex, index = probes[i].index;
      Far far = probes[)" + which + "].far;" + statements +
                                                         "}");
}

void run(const compiler::Kernel& kernel, std::vector<Probe>& probes, const exec::DeviceAddresses& addresses) {
  dispatch(kernel, {{reinterpret_cast<uint32_t*>(probes.data()), 4 * probes.size()}}, 1, {}, addresses.table());
}

TEST_CASE("a wrong device address reads zeros, and its writes and atomics go nowhere") {
  const FencedPage first, second, freed, host;
  exec::DeviceAddresses addresses;
  const auto add = [&](const FencedPage& page) {
    return addresses.addressOf(&page, std::as_writable_bytes(page.words()));
  };
  const uint64_t stale = add(freed);
  addresses.remove(&freed);
  const std::array live{add(first), add(second)};
  const auto own = reinterpret_cast<uint64_t>(host.data());
  const std::array<uint64_t, 9> wrong{0,
                                      0xDEADBEEF,
                                      own,
                                      stale,
                                      ~uint64_t{15},
                                      live[0] + FencedPage::kBytes,
                                      live[0] - kGiB,
                                      live[1] + 8 * kGiB,
                                      live[1] | uint64_t{1} << 60};
  for (const char* which : {"i", "0"}) {
    const shader::Spirv words = probing(which,
                                        "probes[i].result = far.words[index]; far.words[index] += 10;"
                                        "atomicAdd(far.words[index], 100);");
    for (const compiler::Options& options : targets({8, 64})) {
      const compiler::Kernel kernel = compiler::compileCompute({.words = words}, bufferLayout(1), options);
      // In the later rounds, all lanes have the same address.
      for (uint32_t round = 0; round < 2 * (wrong.size() + live.size()); ++round) {
        INFO(describe(options), ", round ", round);
        for (const FencedPage* page : {&first, &second, &freed, &host}) std::ranges::fill(page->words(), 7);
        const size_t kinds = wrong.size() + live.size();
        const auto kindOf = [&](uint32_t i) { return (round + (*which == 'i' && round < kinds ? i : 0)) % kinds; };
        std::vector<Probe> probes;
        for (uint32_t i = 0; i < kLanes; ++i)
          probes.push_back({kindOf(i) < 2 ? live[kindOf(i)] : wrong[kindOf(i) - 2], i, 1});
        run(kernel, probes, addresses);
        bool isRight =
            std::ranges::count(freed.words(), 7) + std::ranges::count(host.words(), 7) == FencedPage::kBytes / 2;
        for (uint32_t i = 0; i < kLanes; ++i) {
          isRight &= probes[i].result == (kindOf(i) < 2 ? 7 : 0);
          isRight &= first.words()[i] == (kindOf(i) == 0 ? 117 : 7) && second.words()[i] == (kindOf(i) == 1 ? 117 : 7);
        }
        CHECK(isRight);
      }
    }
  }
}

TEST_CASE("atomics at a misaligned address act on the word that it is in") {
  const FencedPage page;
  exec::DeviceAddresses addresses;
  const uint64_t start = addresses.addressOf(&page, std::as_writable_bytes(page.words()));
  const shader::Spirv words = probing("0", R"(
      atomicStore(far.words[0], 5u, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
      probes[i].result = atomicLoad(far.words[1], gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire);
      atomicAdd(far.words[2], 1);)");
  for (const compiler::Options& options : targets({16})) {
    INFO(describe(options));
    std::ranges::fill(page.words(), 7);
    std::vector<Probe> probes(kLanes, {start + 15, 0, 1});
    run(compiler::compileCompute({.words = words}, bufferLayout(1), options), probes, addresses);
    CHECK(std::ranges::equal(page.words().subspan(2, 5), std::array<uint32_t, 5>{7, 5, 7, 7 + kLanes, 7}));
    CHECK(probes.back().result == 7);
  }
}

TEST_CASE("so do atomics in an allocation that fills more than a page of addresses") {
  constexpr uint64_t kBytes = 9 * kGiB;
  void* mapping = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  REQUIRE(mapping != MAP_FAILED);
  const std::span memory(static_cast<uint32_t*>(mapping), kBytes / 4);
  exec::DeviceAddresses addresses;
  std::vector<Probe> probes(kLanes, {addresses.addressOf(mapping, std::as_writable_bytes(memory)) + 15, 0, 0});
  run(compiler::compileCompute({.words = probing("0", "atomicAdd(far.words[0], 1);")}, bufferLayout(1), {}), probes,
      addresses);
  CHECK(memory[3] == kLanes);
  munmap(mapping, kBytes);
}

TEST_CASE("an address and an index reach all of an allocation of any size, from inside it or from below it") {
  const shader::Spirv words = probing("i", "probes[i].result = far.words[index];");
  for (const uint64_t size : {uint64_t{4096}, 4 * kGiB - 4, 4 * kGiB, 5 * kGiB, 9 * kGiB}) {
    // Only the pages that are written take memory.
    void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    REQUIRE(mapping != MAP_FAILED);
    const std::span memory(static_cast<uint32_t*>(mapping), size / 4);
    exec::DeviceAddresses addresses;
    const uint64_t start = addresses.addressOf(mapping, std::as_writable_bytes(memory));
    std::mt19937_64 random(size);
    std::vector<Probe> probes;
    std::vector<uint32_t> expected;
    for (uint32_t i = 0; i < kLanes; ++i) {
      const uint64_t word = i < 8 ? memory.size() - 1 : i < 16 ? 0 : random() % memory.size();
      const auto index = static_cast<uint32_t>(i % 4 == 0 ? 0 : i % 4 == 1 ? kGiB - 2 : random() % kGiB);
      probes.push_back({start + 4 * word - uint64_t{4} * index, index, 0});
      expected.push_back(memory[word] = word % 1000 + 1);
    }
    probes.back() = {start + size - 4, 1, 1};
    expected.back() = 0;
    for (const compiler::Options& options : targets({16})) {
      INFO(describe(options), ", ", size, " bytes");
      run(compiler::compileCompute({.words = words}, bufferLayout(1), options), probes, addresses);
      CHECK(std::ranges::equal(probes, expected, {}, &Probe::result));
    }
    munmap(mapping, size);
  }
}

TEST_CASE("addresses stay valid as the table grows, and those of freed allocations are used again in the end") {
  exec::DeviceAddresses addresses;
  std::vector<uint32_t> words(3000);
  std::iota(words.begin(), words.end(), 1);
  const auto add = [&](uint32_t& word) {
    return addresses.addressOf(&word, std::as_writable_bytes(std::span(&word, 1)));
  };
  std::vector<uint64_t> given;
  for (uint32_t& word : words) given.push_back(add(word));
  CHECK(add(words[5]) == given[5]);
  CHECK(addresses.bytesAt(given[5] + 1).size() == 3);
  CHECK(addresses.bytesAt(given[5] + 4).empty());

  std::vector<Probe> probes;
  for (uint32_t i = 0; i < kLanes; ++i) probes.push_back({given[45 * i], 0, 0});
  const shader::Spirv code = probing("i", "probes[i].result = far.words[index];");
  run(compiler::compileCompute({.words = code}, bufferLayout(1), {}), probes, addresses);
  for (uint32_t i = 0; i < kLanes; ++i) CHECK(probes[i].result == 45 * i + 1);

  for (uint32_t& word : words) addresses.remove(&word);
  CHECK(add(words[9]) == given[0]);
}

}  // namespace
}  // namespace lanewise::test
