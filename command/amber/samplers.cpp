// The SAMPLER statement.
#include "command/amber/parser.h"

namespace lanewise::amber {
namespace {

using namespace workload;

constexpr std::string_view kFilters[] = {"nearest", "linear"};
constexpr std::string_view kAddressModes[] = {"repeat", "mirrored_repeat", "clamp_to_edge", "clamp_to_border",
                                              "mirrored_clamp_to_edge"};
constexpr std::string_view kBorders[] = {"float_transparent_black", "int_transparent_black", "float_opaque_black",
                                         "int_opaque_black",        "float_opaque_white",    "int_opaque_white"};

// Amber's documentation and its parser spell the last mode differently.
VkSamplerAddressMode parseAddressMode(Tokens& in) {
  if (in.accept("mirror_clamp_to_edge")) return VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
  return in.ordinal<VkSamplerAddressMode>(kAddressModes);
}

using Sampler = VkSamplerCreateInfo;
constexpr Choice<void (*)(Tokens&, Sampler&)> kSamplerOptions[] = {
    {"MAG_FILTER", [](Tokens& in, Sampler& s) { s.magFilter = in.ordinal<VkFilter>(kFilters); }},
    {"MIN_FILTER", [](Tokens& in, Sampler& s) { s.minFilter = in.ordinal<VkFilter>(kFilters); }},
    {"MIPMAP_MODE", [](Tokens& in, Sampler& s) { s.mipmapMode = in.ordinal<VkSamplerMipmapMode>(kFilters); }},
    {"ADDRESS_MODE_U", [](Tokens& in, Sampler& s) { s.addressModeU = parseAddressMode(in); }},
    {"ADDRESS_MODE_V", [](Tokens& in, Sampler& s) { s.addressModeV = parseAddressMode(in); }},
    {"ADDRESS_MODE_W", [](Tokens& in, Sampler& s) { s.addressModeW = parseAddressMode(in); }},
    {"BORDER_COLOR", [](Tokens& in, Sampler& s) { s.borderColor = in.ordinal<VkBorderColor>(kBorders); }},
    {"MIN_LOD", [](Tokens& in, Sampler& s) { s.minLod = in.real(); }},
    {"MAX_LOD", [](Tokens& in, Sampler& s) { s.maxLod = in.real(); }},
    {"LOD_BIAS", [](Tokens& in, Sampler& s) { s.mipLodBias = in.real(); }},
    {"MAX_ANISOTROPY", [](Tokens& in, Sampler& s) { s.maxAnisotropy = static_cast<float>(in.integer(1, 16)); }},
    {"NORMALIZED_COORDS", [](Tokens&, Sampler& s) { s.unnormalizedCoordinates = VK_FALSE; }},
    {"UNNORMALIZED_COORDS", [](Tokens&, Sampler& s) { s.unnormalizedCoordinates = VK_TRUE; }},
    {"COMPARE", [](Tokens& in, Sampler& s) { s.compareEnable = in.onOff(); }},
    {"COMPARE_OP", [](Tokens& in, Sampler& s) { s.compareOp = in.ordinal<VkCompareOp>(kCompareOps); }}};

VkClearColorValue parseCustomBorder(Tokens& in, Sampler& sampler) {
  constexpr Choice<Numeric> kKinds[] = {{"float", Numeric::Float}, {"int", Numeric::Sint}};
  const Field field{.numeric = in.oneOf(kKinds)};
  sampler.borderColor = field.isFloat() ? VK_BORDER_COLOR_FLOAT_CUSTOM_EXT : VK_BORDER_COLOR_INT_CUSTOM_EXT;
  VkClearColorValue color{.uint32 = {}};
  for (uint32_t& channel : color.uint32) channel = static_cast<uint32_t>(field.encode(parseValue(in, field)));
  return color;
}

}  // namespace

void parseSampler(Parser& parser) {
  Tokens& in = parser.in;
  parser.samplers.declare(in, parser.workload.samplers.size());
  Sampler sampler = defaultSampler();
  while (!in.atLineEnd()) {
    if (in.accept("CUSTOM_BORDER")) {
      parser.workload.customBorders[parser.workload.samplers.size()] = parseCustomBorder(in, sampler);
    } else {
      in.oneOf(kSamplerOptions)(in, sampler);
    }
  }
  if (sampler.unnormalizedCoordinates) sampler.minLod = sampler.maxLod = 0;
  if (sampler.maxLod < sampler.minLod) in.fail("MAX_LOD is less than MIN_LOD");
  sampler.anisotropyEnable = sampler.maxAnisotropy > 1;
  if (sampler.anisotropyEnable) parser.workload.require("samplerAnisotropy");
  for (const VkSamplerAddressMode mode : {sampler.addressModeU, sampler.addressModeV, sampler.addressModeW}) {
    if (mode == VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE) parser.workload.require("samplerMirrorClampToEdge");
  }
  parser.workload.samplers.push_back(sampler);
}

}  // namespace lanewise::amber
