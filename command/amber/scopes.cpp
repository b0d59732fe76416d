// The clauses of a RUN that put it under a condition or a query.
#include "command/amber/parser.h"

namespace lanewise::amber {
namespace {

using namespace workload;

constexpr Query statistic(VkQueryPipelineStatisticFlags flag) { return {VK_QUERY_TYPE_PIPELINE_STATISTICS, flag}; }

constexpr Choice<Query> kGraphicsQueries[] = {
    {"samples_passed", {VK_QUERY_TYPE_OCCLUSION}},
    {"primitives_generated", {VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT}},
    {"primitives_written", {VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT}},
    {"input_vertices", statistic(VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_VERTICES_BIT)},
    {"input_primitives", statistic(VK_QUERY_PIPELINE_STATISTIC_INPUT_ASSEMBLY_PRIMITIVES_BIT)},
    {"geometry_primitives", statistic(VK_QUERY_PIPELINE_STATISTIC_GEOMETRY_SHADER_PRIMITIVES_BIT)},
    {"patches", statistic(VK_QUERY_PIPELINE_STATISTIC_TESSELLATION_CONTROL_SHADER_PATCHES_BIT)}};
constexpr Choice<Query> kMeshQueries[] = {
    {"samples_passed", {VK_QUERY_TYPE_OCCLUSION}},
    {"mesh_primitives", {VK_QUERY_TYPE_MESH_PRIMITIVES_GENERATED_EXT}},
    {"task_invocations", statistic(VK_QUERY_PIPELINE_STATISTIC_TASK_SHADER_INVOCATIONS_BIT_EXT)},
    {"mesh_invocations", statistic(VK_QUERY_PIPELINE_STATISTIC_MESH_SHADER_INVOCATIONS_BIT_EXT)}};
constexpr Choice<Query> kComputeQueries[] = {
    {"invocations", statistic(VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT)}};

Query parseQuery(Parser& parser, const Pipeline& pipeline) {
  Tokens& in = parser.in;
  Query query = pipeline.has(shader::Stage::Mesh) ? in.oneOf(kMeshQueries)
                : pipeline.graphics               ? in.oneOf(kGraphicsQueries)
                                                  : in.oneOf(kComputeQueries);
  const bool perStream =
      query.type == VK_QUERY_TYPE_PRIMITIVES_GENERATED_EXT || query.type == VK_QUERY_TYPE_TRANSFORM_FEEDBACK_STREAM_EXT;
  if (perStream && in.accept("STREAM")) query.stream = in.integer();
  in.expect("INTO");
  query.resource = parseBufferOf(parser, query.byteSize());
  query.byteOffset = parsePlace(parser, query.resource, query.byteSize(), 4);
  return query;
}

}  // namespace

void parseScopes(Parser& parser, const Pipeline& pipeline, Command& command) {
  Tokens& in = parser.in;
  const bool inverted = in.accept("UNLESS");
  if (inverted || in.accept("IF")) {
    const size_t buffer = parseBufferOf(parser, 4);
    command.condition = {buffer, parsePlace(parser, buffer, 4, 4), inverted};
  }
  if (in.accept("QUERY")) command.query = parseQuery(parser, pipeline);
}

}  // namespace lanewise::amber
