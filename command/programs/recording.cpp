#include "command/programs/recording.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "command/capture/encoding.h"
#include "command/compare/container.h"
#include "command/compare/device_json.h"
#include "command/programs/outputs.h"
#include "command/registry/registry.h"

namespace lanewise::programs {

using nlohmann::json;
using shader::InputError;

namespace {

json toJson(const Run& run) {
  return {
      {"journal", json::binary(capture::encode(run.journal))}, {"accident", run.accident}, {"seconds", run.seconds}};
}

Run runOf(const json& stored) {
  return {capture::decodeJournal(stored.at("journal").get_binary()), stored.at("accident"), "", stored.at("seconds")};
}

// A step that runs alone has no window.
bool needsWindow(std::string_view name) {
  if (name.find("surface") != name.npos || name.find("swapchain") != name.npos || name.find("display") != name.npos)
    return true;
  const registry::Extension* extension = registry::find(registry::deviceExtensions(), name);
  return extension != nullptr && std::ranges::any_of(extension->dependencies, needsWindow);
}

}  // namespace

std::string encode(const Recording& recording, std::span<const uint8_t> data) {
  const workload::Bytes map = json::to_cbor({{"driver", recording.driver},
                                             {"device", recording.device},
                                             {"program", recording.program},
                                             {"outputs", toJson(recording.outputs)},
                                             {"times", toJson(recording.times)},
                                             {"dataBytes", data.size()}});
  return compare::pack(compare::kProgramVersion, map, data);
}

Decoded readRecording(const std::string& path) try {
  compare::Unpacked content = compare::unpack(shader::readFile(path), path);
  if (content.version != compare::kProgramVersion)
    throw InputError(fmt::format("{} is a recording of scripts or shaders, not of a program", path));
  const json stored = json::from_cbor(content.cbor, false);
  Decoded decoded{{stored.at("driver"), stored.at("device"), stored.at("program"), runOf(stored.at("outputs")),
                   runOf(stored.at("times"))},
                  std::move(content.cbor)};
  decoded.data = std::span(decoded.bytes).last(std::min(stored.at("dataBytes").get<size_t>(), decoded.bytes.size()));
  return decoded;
} catch (const json::exception& error) {
  throw InputError(fmt::format("{} is damaged: {}", path, error.what()));
}

workload::Workload readSavedStep(const std::string& path) {
  Decoded saved = readRecording(path);
  capture::Journal& journal = saved.outputs.journal;
  if (!journal.excerpt || journal.steps.size() != 1 ||
      journal.steps[0].outputs.size() != journal.excerpt->footprints.size())
    throw InputError(fmt::format("{} holds no single step; `lanewise record --step` saves one", path));
  workload::Workload workload{path, path, std::to_string(capture::hashOf(saved.bytes))};
  for (const std::string& name : journal.excerpt->features) {
    if (!needsWindow(name)) workload.requirements.push_back({.anyOf = {name}, .optional = true});
  }
  for (const capture::Blob& shader : journal.excerptShaders) workload.addShader(wordsOf(shader, saved.data));
  OutputTypes types(saved.data);
  for (size_t i = 0; i < journal.steps[0].outputs.size(); ++i) {
    const capture::Output& output = journal.steps[0].outputs[i];
    const calls::Footprint& footprint = journal.excerpt->footprints[i];
    if (footprint.region.bytes > workload::kMaxResourceBytes)
      throw InputError(fmt::format("{}: {} is larger than 2 GiB", path, capture::printable(output.name)));
    const std::span before = capture::bytesOf(output.before, saved.data);
    workload::Bytes content(before.begin(), before.end());
    content.resize(footprint.region.bytes);
    // The tolerances follow the scale of what the step wrote when it was saved.
    const std::span after = capture::bytesOf(output.after, saved.data);
    if (footprint.isWritten && after.size() == content.size())
      std::ranges::move(types.partsOf(output, i, after), std::back_inserter(workload.outputs));
    workload.addResource({output.name, *workload::parseType("uint8"), {}, std::move(content)});
  }
  workload.excerpt = std::make_shared<calls::Excerpt>(std::move(*journal.excerpt));
  return workload;
}

}  // namespace lanewise::programs
