#include "command/compare/recording.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "command/compare/container.h"
#include "command/compare/device_json.h"

namespace lanewise::compare {
namespace {

using nlohmann::json;
using shader::InputError;
using workload::Bytes;
using workload::Workload;

constexpr std::array<std::string_view, 3> kStatusNames = {"completed", "skipped", "broken"};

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

}  // namespace

void Recording::add(const Workload& workload, Reference reference) {
  vk::Outcome& outcome = reference.outcome;
  Entry entry{workload.name, hashOf(workload), {outcome.status, outcome.reason, outcome.failures}};
  for (size_t i = 0; i < outcome.outputs.size(); ++i) {
    StoredOutput stored{.name = workload.outputs[i].name,
                        .slack = reference.slack.empty() ? Slack{} : std::move(reference.slack[i])};
    if (!std::ranges::equal(outcome.outputs[i], initialBytes(workload, workload.outputs[i])))
      stored.bytes = std::move(outcome.outputs[i]);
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
    const std::span<const uint8_t> bytes = stored.bytes ? std::span(*stored.bytes) : initialBytes(workload, output);
    if (bytes.size() != output.byteSize() ||
        (!stored.slack.values.empty() && stored.slack.values.size() != output.count * output.type.fields.size()))
      throw stale();
    reference.outcome.outputs.emplace_back(bytes.begin(), bytes.end());
    reference.slack.push_back(stored.slack);
  }
  return reference;
}

std::string Recording::encode() {
  json workloads = json::array();
  size_t bulk = 0;
  for (Entry& entry : std::exchange(entries_, {})) {
    json outputs = json::array();
    for (StoredOutput& stored : entry.outputs) {
      json& output = outputs.emplace_back(json{{"name", stored.name}});
      const std::vector<float> slack = std::move(stored.slack.values);
      bulk += (stored.bytes ? stored.bytes->size() : 0) + slack.size() * sizeof(float);
      if (stored.bytes) output["bytes"] = json::binary(std::move(*stored.bytes));
      if (!slack.empty()) output["slack"] = json::binary(workload::toBytes(slack));
      if (stored.slack.escapes > 0) output["escapes"] = stored.slack.escapes;
    }
    workloads.push_back({{"name", entry.name},
                         {"hash", entry.hash},
                         {"status", kStatusNames[static_cast<size_t>(entry.outcome.status)]},
                         {"reason", entry.outcome.reason},
                         {"failures", entry.outcome.failures},
                         {"outputs", std::move(outputs)}});
  }
  Bytes cbor;
  cbor.reserve(2 * bulk);  // Growing would copy it, and what stays unused takes no memory.
  json::to_cbor({{"driver", driver_}, {"device", device_}, {"workloads", std::move(workloads)}}, cbor);
  return pack(kWorkloadsVersion, cbor);
}

Recording Recording::decode(std::string_view bytes, const std::string& path) try {
  const Unpacked content = unpack(bytes, path);
  if (content.version != kWorkloadsVersion)
    throw InputError(fmt::format("{} is the recording of a program: give that program after --", path));
  json document = json::from_cbor(content.cbor);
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
      std::vector<float>& values = stored.slack.values;
      values.resize(slack.size() / sizeof(float));
      std::copy_n(slack.begin(), values.size() * sizeof(float), reinterpret_cast<uint8_t*>(values.data()));
      stored.slack.escapes = output.value("escapes", uint64_t{0});
    }
    recording.entries_.push_back(std::move(entry));
  }
  return recording;
} catch (const json::exception& error) {
  throw InputError(fmt::format("{} is damaged: {}", path, error.what()));
}

}  // namespace lanewise::compare
