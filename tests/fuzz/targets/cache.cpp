// The data of a VkPipelineCache, and the files of the disk cache, which hold one such kernel each.
#include <cstring>
#include <stdexcept>

#include "jit/compiler/kernel_cache.h"
#include "tests/fuzz/targets/targets.h"

namespace lanewise::fuzz {
namespace {

using namespace compiler;

/// No mutation would get past the checksum, so the input is also tried with the right one.
std::string withChecksum(std::string_view input) {
  std::string sealed(input);
  if (input.size() < sizeof(Digest)) return sealed;
  std::memcpy(sealed.data(), digestOf(input.substr(sizeof(Digest))).data(), sizeof(Digest));
  return sealed;
}

bool read(std::string_view input) {
  bool isTaken = false;
  for (const std::string& saved : {std::string(input), withChecksum(input)}) {
    MemoryCache cache;
    cache.restore(saved);
    std::string_view rest = saved;
    const std::optional<Binary> first = unpack(rest);
    if (first && (pack(*first) + std::string(rest) != saved ||
                  pack(cache.find(first->key).value_or(Binary())) != pack(*first))) {
      throw std::logic_error("a kernel did not come back as it was saved");
    }
    isTaken |= first.has_value();
  }
  return isTaken;
}

std::vector<std::string> seeds() {
  const std::string one = pack({digestOf("one"), 64, 10, "object", 128});
  return {one, one + pack({digestOf("two"), 0, 0, std::string(300, 'x')})};
}

}  // namespace

Target cacheTarget() { return {"cache", seeds, read}; }

}  // namespace lanewise::fuzz
