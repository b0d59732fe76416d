#include "command/capture/encoding.h"

#include <nlohmann/json.hpp>

using nlohmann::json;

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& stored, const std::optional<T>& value) { stored = value ? json(*value) : json(); }
  static void from_json(const json& stored, std::optional<T>& value) {
    value = stored.is_null() ? std::nullopt : std::optional(stored.get<T>());
  }
};

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VkOffset3D, x, y, z)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VkExtent3D, width, height, depth)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VkImageSubresourceLayers, aspectMask, mipLevel, baseArrayLayer, layerCount)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VkBufferImageCopy, imageSubresource, imageOffset, imageExtent)

namespace lanewise::calls {

void to_json(json& stored, const StoredCall& call) {
  stored = {{"command", call.command}, {"blocks", json::array()}};
  for (const Block& block : call.blocks) stored["blocks"].push_back(json::binary(block));
}

void from_json(const json& stored, StoredCall& call) {
  call.command = stored.at("command");
  for (const json& block : stored.at("blocks")) call.blocks.push_back(block.get_binary());
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Region, resource, offset, bytes, texels, imageAspects)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Footprint, region, layoutBefore, layoutAfter, isRead, isWritten)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Excerpt, features, setUp, commands, footprints)

}  // namespace lanewise::calls

namespace lanewise::capture {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, mode, frames, mostDataBytes, step, devices, journal, data, reference)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Blob, offset, size, hash)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Output, name, format, shader, variable, width, elements, isAttachment, before, after)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Step, device, number, frame, kind, label, shaders, hasHiddenAccesses, outputs,
                                   seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Journal, steps, running, frameSeconds, compileSeconds, notes, ending, excerpt,
                                   excerptShaders)

Encoded encode(const Plan& plan) { return json::to_cbor(plan); }
Encoded encode(const Journal& journal) { return json::to_cbor(journal); }
Plan decodePlan(std::span<const uint8_t> bytes) { return json::from_cbor(bytes); }
Journal decodeJournal(std::span<const uint8_t> bytes) { return json::from_cbor(bytes); }

}  // namespace lanewise::capture
