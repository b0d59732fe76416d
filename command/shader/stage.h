// The stages of shaders, and what scripts, files and SPIR-V call each.
#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <string_view>

namespace lanewise::shader {

// The values are the numbers of Vulkan's stage bits.
enum class Stage {
  Vertex,
  TessellationControl,
  TessellationEvaluation,
  Geometry,
  Fragment,
  Compute,
  Task,
  Mesh,
  RayGeneration,
  AnyHit,
  ClosestHit,
  Miss,
  Intersection,
  Callable
};

struct StageRow {
  std::string_view name, extension;
  uint32_t executionModel;
};

inline constexpr StageRow kStageRows[] = {{"vertex", "vert", 0},
                                          {"tessellation_control", "tesc", 1},
                                          {"tessellation_evaluation", "tese", 2},
                                          {"geometry", "geom", 3},
                                          {"fragment", "frag", 4},
                                          {"compute", "comp", 5},
                                          {"task", "task", 5364},
                                          {"mesh", "mesh", 5365},
                                          {"ray_generation", "rgen", 5313},
                                          {"any_hit", "rahit", 5315},
                                          {"closest_hit", "rchit", 5316},
                                          {"miss", "rmiss", 5317},
                                          {"intersection", "rint", 5314},
                                          {"callable", "rcall", 5318}};

constexpr std::string_view stageName(Stage stage) { return kStageRows[static_cast<size_t>(stage)].name; }
constexpr uint32_t executionModel(Stage stage) { return kStageRows[static_cast<size_t>(stage)].executionModel; }
constexpr bool isRayStage(Stage stage) { return stage >= Stage::RayGeneration; }
constexpr bool needsSpirv14(Stage stage) { return stage >= Stage::Task; }

// Takes a stage's name, or the extension of its files.
constexpr std::optional<Stage> parseStage(std::string_view name) {
  for (size_t i = 0; i < std::size(kStageRows); ++i) {
    if (name == kStageRows[i].name || name == kStageRows[i].extension) return static_cast<Stage>(i);
  }
  return std::nullopt;
}

constexpr std::optional<Stage> stageOfModel(uint32_t model) {
  for (size_t i = 0; i < std::size(kStageRows); ++i) {
    if (model == kStageRows[i].executionModel) return static_cast<Stage>(i);
  }
  return std::nullopt;
}

}  // namespace lanewise::shader
