#include "runtime/rays/records.h"

#include <fmt/core.h>

#include "jit/compiler/monitor.h"

namespace lanewise::rays {
namespace {

using ir::Stage;

struct TableInfo {
  Stage stage;
  RecordTable Launch::* table;
  std::string_view name;
};
constexpr TableInfo kTables[] = {{Stage::RayGeneration, &Launch::generation, "ray generation"},
                                 {Stage::Miss, &Launch::miss, "miss"},
                                 {Stage::ClosestHit, &Launch::hit, "hit"},
                                 {Stage::Callable, &Launch::callable, "callable"}};

const TableInfo& infoOf(Stage stage) { return *std::ranges::find(kTables, stage, &TableInfo::stage); }

}  // namespace

Records::Records(const Launch& launch, Stage stage)
    : launch_(launch),
      stage_(stage),
      table_(launch.*infoOf(stage).table),
      arguments_{&launch.bindings, table_.bytes.data(),
                 static_cast<uint32_t>(std::min<uint64_t>(table_.bytes.size(), UINT32_MAX)), launch.size} {}

Record Records::read(uint32_t index) const {
  const uint64_t start = index * std::min<uint64_t>(table_.stride, UINT32_MAX);
  const uint64_t data = start + abi::kGroupHandleBytes;
  // A table that is left out stands for null handles.
  if (table_.statedSize == 0 && table_.bytes.empty() && stage_ != Stage::RayGeneration) return {};
  if (data > table_.statedSize || data > arguments_.recordBytes) report(index, "lies beyond the table");
  if (data > arguments_.recordBytes) return {};

  uint64_t name = 0;
  std::memcpy(&name, &table_.bytes[start], sizeof name);
  if (name == 0) return {};
  const Program& program = *launch_.program;
  const Group* group = program.findGroup(name);
  if (group == nullptr) return report(index, "holds no handle of the bound pipeline"), Record{};
  const bool isGeneral = group->general != kNoShader;
  if (stage_ != (isGeneral ? program.shaders()[group->general].stage() : Stage::ClosestHit))
    return report(index, "holds the handle of another kind of group"), Record{};
  return {static_cast<uint32_t>(group - program.groups().data()), isGeneral ? group->general : group->closestHit,
          static_cast<uint32_t>(data), true};
}

void Records::report(uint32_t index, std::string_view fault) const {
  const std::string_view table = infoOf(stage_).name;
  reportFault(launch_, fmt::format("{} {}", table, fault),
              [&] { return fmt::format("invalid shader binding table: {} record {} {}", table, index, fault); });
}

void reportFault(const Launch& launch, std::string_view identity, const std::function<std::string()>& describe) {
  if (launch.monitor != nullptr && launch.monitor->settings.checks) launch.monitor->reportOnce(identity, describe);
}

}  // namespace lanewise::rays
