// No mutation would get past a recording's checksum and compression, so the first byte of an input says at which layer
// the rest goes in.
#include "command/compare/recording.h"

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <array>

#include "command/amber/amber.h"
#include "tests/fuzz/targets/targets.h"

namespace lanewise::fuzz {
namespace {

enum Layer : char { kFile = 'f', kFrame = 'z', kDocument = 'd' };
constexpr size_t kHeaderBytes = 24;

const workload::Workload& doubling() {
  static const workload::Workload kWorkload = amber::parse(R"(#!amber
SHADER compute twice GLSL
#version 450
layout(binding = 0) buffer Data { float values[]; };
void main() { values[0] *= 2; }
END
BUFFER data DATA_TYPE float SIZE 2 FILL 1
PIPELINE compute main
  ATTACH twice
  BIND BUFFER data AS storage DESCRIPTOR_SET 0 BINDING 0
END
RUN main 1 1 1
)",
                                                           "twice.amber");
  return kWorkload;
}

std::string fileOf(std::string_view frame) {
  const std::array<uint64_t, 2> fields{1, XXH3_64bits(frame.data(), frame.size())};
  return "LANEWREC" + std::string(reinterpret_cast<const char*>(fields.data()), sizeof fields) + std::string(frame);
}

std::string frameOf(std::string_view document) {
  std::string frame(ZSTD_compressBound(document.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), document.data(), document.size(), 1));
  return frame;
}

bool read(std::string_view input) try {
  if (input.empty()) return false;
  std::string bytes(input.substr(1));
  if (input[0] == kDocument) bytes = frameOf(bytes);
  if (input[0] != kFile) bytes = fileOf(bytes);
  return compare::Recording::decode(bytes, "fuzz.lwrec").find(doubling()).has_value();
} catch (const shader::InputError&) {
  return false;
}

std::vector<std::string> seeds() {
  compare::Recording recording("peer", {"name", "CPU", "1.0", "1.3", 32});
  recording.add(doubling(), {{.failures = {"one"}, .outputs = {workload::Bytes(8, 7)}}, {{{0.5F, 1.0F}, 1}}});
  const std::string file = recording.encode();
  const std::string frame = file.substr(kHeaderBytes);
  std::string document(ZSTD_getFrameContentSize(frame.data(), frame.size()), '\0');
  ZSTD_decompress(document.data(), document.size(), frame.data(), frame.size());
  return {char{kFile} + file, char{kFrame} + frame, char{kDocument} + document};
}

}  // namespace

Target recordingTarget() { return {"recording", seeds, read}; }

}  // namespace lanewise::fuzz
