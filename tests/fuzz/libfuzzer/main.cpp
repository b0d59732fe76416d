// FUZZ_TARGET names the target, and its seeds are written into the folder FUZZ_CORPUS.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "tests/fuzz/targets/targets.h"

namespace {

lanewise::fuzz::Target chosen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): libFuzzer names these.
extern "C" [[gnu::visibility("default")]] int LLVMFuzzerInitialize(int*, char***) {
  const std::vector<lanewise::fuzz::Target> targets = lanewise::fuzz::targets();
  const char* name = std::getenv("FUZZ_TARGET");
  const auto found = std::ranges::find(targets, name ? name : "", &lanewise::fuzz::Target::name);
  if (found == targets.end()) throw std::invalid_argument("FUZZ_TARGET takes spirv, amberscript, cache or recording");
  chosen = *found;
  if (const char* corpus = std::getenv("FUZZ_CORPUS")) {
    int count = 0;
    for (const std::string& seed : chosen.seeds()) std::ofstream(corpus + ("/seed-" + std::to_string(count++))) << seed;
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen.read({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
