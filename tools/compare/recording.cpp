#include "tools/compare/recording.h"

#include <fmt/core.h>
#include <xxhash.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

#include "tools/compare/device_json.h"

namespace lanewise::compare {
namespace {

using nlohmann::json;
using shader::InputError;
using workload::Bytes;
using workload::Workload;

constexpr std::array<char, 8> kMagic = {'L', 'A', 'N', 'E', 'W', 'R', 'E', 'C'};
constexpr uint64_t kVersion = 1;
constexpr int kCompressionLevel = 12;
constexpr std::array<std::string_view, 3> kStatusNames = {"completed", "skipped", "broken"};

struct Header {
  std::array<char, 8> magic;
  uint64_t version, checksum;
};

std::string hashOf(const Workload& workload) {
  uint64_t hash = XXH3_64bits(workload.identity.data(), workload.identity.size());
  for (const workload::Resource& resource : workload.resources) {
    const workload::ImageShape& shape = resource.shape;
    const uint32_t sizes[] = {shape.width, shape.height, shape.depth, shape.layers, shape.levels};
    hash = XXH3_64bits_withSeed(resource.data.data(), resource.data.size(),
                                XXH3_64bits_withSeed(sizes, sizeof(sizes), hash));
  }
  return fmt::format("{:016x}", hash);
}

std::string_view lastPart(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::span<const uint8_t> initialBytes(const Workload& workload, const workload::Output& output) {
  return std::span(workload.resources[output.resource].data).subspan(output.byteOffset, output.byteSize());
}

json unpack(std::string_view bytes, const std::string& path) {
  Header header{};
  std::memcpy(&header, bytes.data(), std::min(bytes.size(), sizeof(header)));
  if (header.magic != kMagic)
    throw InputError(fmt::format("{} is not a recording; `lanewise record` makes them", path));
  if (bytes.size() >= sizeof(header) && header.version != kVersion) {
    throw InputError(
        fmt::format("{} is a recording of format version {}, and this program reads version {}; record it again", path,
                    header.version, kVersion));
  }
  const std::string_view frame = bytes.substr(std::min(bytes.size(), sizeof(header)));
  const auto damaged = [&] {
    return InputError(fmt::format("{} is damaged or cut short; copy or record it again", path));
  };
  const uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  constexpr uint64_t kBestRatio = ZSTD_BLOCKSIZE_MAX / 4;  // A block takes at least four bytes.
  if (XXH3_64bits(frame.data(), frame.size()) != header.checksum || size > frame.size() * kBestRatio) throw damaged();
  Bytes cbor(size);
  if (ZSTD_decompress(cbor.data(), cbor.size(), frame.data(), frame.size()) != size) throw damaged();
  return json::from_cbor(cbor);
}

}  // namespace

void Recording::add(const Workload& workload, const Reference& reference) {
  const vk::Outcome& outcome = reference.outcome;
  Entry entry{workload.name, hashOf(workload), {outcome.status, outcome.reason, outcome.failures}};
  for (size_t i = 0; i < outcome.outputs.size(); ++i) {
    StoredOutput stored{.name = workload.outputs[i].name,
                        .slack = reference.slack.empty() ? Slack{} : reference.slack[i]};
    if (!std::ranges::equal(outcome.outputs[i], initialBytes(workload, workload.outputs[i])))
      stored.bytes = outcome.outputs[i];
    entry.outputs.push_back(std::move(stored));
  }
  entries_.push_back(std::move(entry));
}

std::optional<Reference> Recording::find(const Workload& workload) const {
  const auto stale = [&] {
    return InputError("the recording is stale: this workload or its options have changed since; record it again");
  };
  const auto entry = std::ranges::find(entries_, hashOf(workload), &Entry::hash);
  if (entry == entries_.end()) {
    if (std::ranges::any_of(entries_,
                            [&](const Entry& other) { return lastPart(other.name) == lastPart(workload.name); }))
      throw stale();
    return std::nullopt;
  }
  Reference reference{entry->outcome};
  reference.outcome.device = device_;
  if (entry->outcome.status != vk::Outcome::Status::Completed) return reference;
  if (entry->outputs.size() != workload.outputs.size()) throw stale();
  for (size_t i = 0; i < workload.outputs.size(); ++i) {
    const workload::Output& output = workload.outputs[i];
    const StoredOutput& stored = entry->outputs[i];
    const std::span<const uint8_t> bytes = stored.bytes ? *stored.bytes : initialBytes(workload, output);
    if (bytes.size() != output.byteSize() ||
        (!stored.slack.empty() && stored.slack.size() != output.count * output.type.fields.size()))
      throw stale();
    reference.outcome.outputs.emplace_back(bytes.begin(), bytes.end());
    reference.slack.push_back(stored.slack);
  }
  return reference;
}

std::string Recording::encode() const {
  json workloads = json::array();
  for (const Entry& entry : entries_) {
    json outputs = json::array();
    for (const StoredOutput& stored : entry.outputs) {
      json& output = outputs.emplace_back(json{{"name", stored.name}});
      if (stored.bytes) output["bytes"] = json::binary(*stored.bytes);
      if (!stored.slack.empty()) output["slack"] = json::binary(workload::toBytes(stored.slack));
    }
    workloads.push_back({{"name", entry.name},
                         {"hash", entry.hash},
                         {"status", kStatusNames[static_cast<size_t>(entry.outcome.status)]},
                         {"reason", entry.outcome.reason},
                         {"failures", entry.outcome.failures},
                         {"outputs", std::move(outputs)}});
  }
  const Bytes cbor = json::to_cbor({{"driver", driver_}, {"device", device_}, {"workloads", std::move(workloads)}});
  std::string frame(ZSTD_compressBound(cbor.size()), '\0');
  const size_t size = ZSTD_compress(frame.data(), frame.size(), cbor.data(), cbor.size(), kCompressionLevel);
  if (ZSTD_isError(size))
    throw std::runtime_error(fmt::format("cannot compress the recording: {}", ZSTD_getErrorName(size)));
  frame.resize(size);
  const Header header{kMagic, kVersion, XXH3_64bits(frame.data(), frame.size())};
  return std::string(reinterpret_cast<const char*>(&header), sizeof(header)) + frame;
}

Recording Recording::decode(std::string_view bytes, const std::string& path) try {
  json document = unpack(bytes, path);
  Recording recording(document.at("driver"), document.at("device"));
  for (json& item : document.at("workloads")) {
    const auto* status = std::ranges::find(kStatusNames, item.at("status").get<std::string>());
    if (status == kStatusNames.end())
      throw InputError(fmt::format("{} is damaged: a workload has an unknown status", path));
    Entry entry{
        item.at("name"),
        item.at("hash"),
        {static_cast<vk::Outcome::Status>(status - kStatusNames.begin()), item.at("reason"), item.at("failures")}};
    for (json& output : item.at("outputs")) {
      StoredOutput& stored = entry.outputs.emplace_back(StoredOutput{output.at("name")});
      if (output.contains("bytes")) stored.bytes = std::move(output["bytes"].get_binary());
      if (!output.contains("slack")) continue;
      const Bytes& slack = output["slack"].get_binary();
      stored.slack.resize(slack.size() / sizeof(float));
      std::copy_n(slack.begin(), stored.slack.size() * sizeof(float), reinterpret_cast<uint8_t*>(stored.slack.data()));
    }
    recording.entries_.push_back(std::move(entry));
  }
  return recording;
} catch (const json::exception& error) {
  throw InputError(fmt::format("{} is damaged: {}", path, error.what()));
}

}  // namespace lanewise::compare
