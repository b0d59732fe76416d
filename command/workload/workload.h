// A workload: everything that a driver is asked to do, as plain data. Scripts and bare shaders both become one.
// Its parts refer to each other by index.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "command/calls/excerpt.h"
#include "command/workload/command.h"
#include "command/workload/pipeline.h"
#include "command/workload/resource.h"

namespace lanewise::workload {

// The workload needs something that the device, or this tool, does not offer. The message names it.
struct Unsupported : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Any one of these Vulkan versions, extensions, features or properties will do.
struct Requirement {
  std::vector<std::string> anyOf;
  std::string reason;     // Empty when the workload declared it.
  bool optional = false;  // Enabled where it exists.
};

struct Shader {
  shader::Spirv words;
  bool usesSubgroups = false;
  std::string name;  // What a script calls it.
};

// How far two drivers may differ. What is left open here takes the comparison's defaults.
struct Tolerance {
  std::optional<double> ulps, absolute, steps, edges, outliers;
  bool isStrict = false;  // Grants neither slack to a script nor leeway to a program.

  bool limitsValues() const { return ulps || absolute || steps; }
};

// The wider defaults of a program's output.
struct Leeway {
  double share = 0;  // Of a float's value, or of a normalized channel's range.
  double absolute = 0, edges = 0, outliers = 0;
  uint32_t patch = 0;  // No outliers are allowed if they fill a square of this side.
};

// A typed range of a resource whose final content is a result of the workload.
struct Output {
  std::string name;
  size_t resource;
  ElementType type;
  uint64_t byteOffset = 0, count = 0;
  uint32_t width = 0;       // Pixels in a row, for an image. Layers and slices follow each other as further rows.
  bool rasterized = false;  // Drivers may then disagree on which primitive covers a pixel at an edge.
  Tolerance tolerance;
  uint32_t undefinedChannels = 0;  // One bit for each channel that is left out of comparisons.
  Leeway leeway;

  uint64_t byteSize() const { return count * type.stride; }
  bool isUndefined(const Field& field) const { return (undefinedChannels >> field.channel & 1) != 0; }
};

// Variants of a workload's shaders that make another choice wherever Vulkan leaves the driver one.
struct Probe {
  // Rounding moves results as far as they may go, and Noise by a different amount for each value.
  enum class Kind { Undefined, Rounding, Noise };
  Kind kind;
  std::map<size_t, shader::Spirv> shaders;  // What replaces each, by its index.
};

// A shader group as its pipeline numbers it: its own groups come first, and then those of each library.
struct LinkedGroup {
  uint32_t number;
  GroupKind kind;
};

struct Workload {
  std::string path;
  std::string name;      // The path, and the entry point where a file has several.
  std::string identity;  // Its source, without the differences that editors make.
  std::vector<Requirement> requirements;
  std::vector<std::string> instanceExtensions;
  std::vector<Shader> shaders;
  std::vector<Resource> resources;
  std::vector<VkSamplerCreateInfo> samplers;
  std::map<size_t, VkClearColorValue> customBorders;  // By sampler.
  std::vector<Structure> structures;
  std::vector<Pipeline> pipelines;
  std::vector<Command> commands;
  std::vector<Output> outputs;
  std::vector<Probe> probes;
  std::map<std::string, std::string> peerFaults;  // Why a driver, by its short name, is known to get it wrong.
  double secondsAllowed = 0;                      // Lengthens the time limit.
  bool followsSubgroupSize = false;               // Its results may rightly differ between subgroup sizes.
  // A step that was saved from a program has this in place of pipelines and commands, and a resource for each
  // footprint.
  std::shared_ptr<const calls::Excerpt> excerpt;

  // Each returns the index of what it added. A shader brings the requirements of its version, capabilities and
  // extensions with it.
  size_t addShader(shader::Spirv words);
  size_t addResource(Resource resource);
  void require(std::string feature, std::string reason = {});
  void addToIdentity(std::string_view text);
  void addToIdentity(const shader::Source& source, const shader::Spirv& words);

  // The pipeline, and after it all the libraries that it reaches, depth first.
  std::vector<const Pipeline*> withLibraries(const Pipeline& pipeline) const;
  std::optional<LinkedGroup> findGroup(const Pipeline& pipeline, std::string_view group) const;
};

// One output for each level and aspect of an image.
std::vector<Output> imageOutputs(const Workload& workload, size_t resource, const std::string& name);

VkSamplerCreateInfo defaultSampler();

}  // namespace lanewise::workload
