#include "command/programs/outputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "command/capture/data.h"

namespace lanewise::programs {
namespace {

using namespace workload;

// A script's author chooses inputs on which drivers agree closely, and a program's does not. Drivers choose levels of
// detail and anisotropic samples differently, and sum in other orders. docs/programs.md has the measurements.
constexpr double kEdges = 0.05, kOutliers = 0.01;
constexpr uint32_t kPatch = 16;
// As shares of a value, and of the output's scale.
constexpr double kColorError = 8.0 / 256, kFloatError = 1e-3, kHalfError = 3e-2;

// A typical magnitude of the floats: the median of some distinct ones, so that masks and sentinels do not raise it.
double scaleOf(const Output& output, std::span<const uint8_t> content) {
  constexpr uint64_t kSamples = 4093;
  constexpr double kSentinel = 1e9;
  std::set<double> magnitudes;
  for (uint64_t i = 0; i < std::min(output.count, kSamples); ++i) {
    const uint64_t element = output.count <= kSamples ? i : i * 2654435761 % output.count;
    for (const Field& field : output.type.fields) {
      const double value = field.decode(field.load(&content[output.byteOffset + element * output.type.stride]));
      if (field.isFloat() && value != 0 && std::abs(value) < kSentinel) magnitudes.insert(std::abs(value));
    }
  }
  return magnitudes.empty() ? 0 : *std::next(magnitudes.begin(), static_cast<ptrdiff_t>(magnitudes.size() - 1) / 2);
}

}  // namespace

shader::Spirv wordsOf(const capture::Blob& shader, std::span<const uint8_t> data) {
  const std::span bytes = capture::bytesOf(shader, data);
  shader::Spirv words(bytes.size() / sizeof(uint32_t));
  std::copy_n(bytes.begin(), std::span(words).size_bytes(), reinterpret_cast<uint8_t*>(words.data()));
  return words;
}

const OutputTypes::Block& OutputTypes::blockOf(const capture::Output& output) {
  const auto [entry, isNew] = blocks_.try_emplace({output.shader.hash, output.variable});
  Block& block = entry->second;
  if (!isNew) return block;
  const spirv::Module module(wordsOf(output.shader, data_));
  const spirv::Types types(module);
  spirv::Id type = types.valueType(output.variable);
  while (types.isArray(type)) type = types.part(type, 0);
  block.members = membersOf(module, types, type);
  block.computesInHalves =
      std::ranges::any_of(module.all(spv::OpTypeFloat), [](const auto* in) { return (*in)[0] == 16; });
  return block;
}

std::vector<Output> OutputTypes::partsOf(const capture::Output& output, size_t resource,
                                         std::span<const uint8_t> content) {
  const std::string name = capture::printable(output.name);
  if (const std::optional<ElementType> type = formatType(output.format)) {
    Output whole{name, resource, *type, 0, content.size() / type->stride, output.width, output.width > 0};
    if (output.width > 0 && whole.count % output.width != 0)
      throw std::runtime_error("the capture is damaged: " + name);
    const double scale = scaleOf(whole, content), share = type->hasDepth ? kFloatError : kColorError;
    whole.leeway = output.width > 0 ? Leeway{share, std::max(scale, 1.0) * share, kEdges, kOutliers, kPatch}
                                    : Leeway{kFloatError, scale * kFloatError};
    return {whole};
  }
  std::vector<Output> parts;
  const Block& block = blockOf(output);
  for (const BlockMember& member : block.members) {
    const uint64_t room = (content.size() - std::min<uint64_t>(member.byteOffset, content.size())) / member.type.stride;
    const uint64_t count = member.count == 0 ? room : std::min(member.count, room);
    if (count == 0 || member.type.fields.empty()) continue;
    Output& part =
        parts.emplace_back(Output{block.members.size() > 1 ? name + " " + capture::printable(member.label) : name,
                                  resource, member.type, member.byteOffset, count});
    const double share = block.computesInHalves ? kHalfError : kFloatError;
    part.leeway = {share, scaleOf(part, content) * share};
  }
  return parts;
}

}  // namespace lanewise::programs
