#include "jit/ir/serialize.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "jit/ir/error.h"

namespace lanewise::ir {
namespace {

/// An instruction, with numbers for the ones that it refers to. The root is number 0, and the order is that of the ids.
struct Record {
  Op op;
  Type type;
  uint8_t alignment;
  uint32_t line;
  uint64_t imm;
  uint64_t limit;
  std::vector<uint32_t> args;
  std::vector<uint32_t> target;             ///< One or none.
  std::vector<std::vector<uint32_t>> nest;  ///< By `listsOf`.
};

template <typename AnyNest>
auto listsOf(AnyNest& nest) {
  return std::array{&nest.parameters, &nest.results, &nest.body, &nest.otherwise};
}

/// Passes every field of a value to `archive.bytes`, in the same order for writing and for reading. A field that is
/// added to one of the structures keeps this from compiling until it is listed.
template <typename Archive, typename T>
void transfer(Archive& archive, T& value) {
  using Plain = std::remove_const_t<T>;
  const auto fields = [&](auto&... each) { (transfer(archive, each), ...); };
  if constexpr (std::has_unique_object_representations_v<Plain>) {
    archive.bytes(&value, sizeof value);
  } else if constexpr (std::is_same_v<Plain, Record>) {
    auto& [op, type, alignment, line, imm, limit, args, target, nest] = value;
    fields(op, type, alignment, line, imm, limit, args, target, nest);
  } else if constexpr (std::is_same_v<Plain, Attributes>) {
    auto& [width, scratchBytes, lanes, data, imageOps, laneOrder, stoppable, masked] = value;
    fields(width, scratchBytes, lanes, data, imageOps, laneOrder, stoppable, masked);
  } else if constexpr (std::is_same_v<Plain, Capture>) {
    auto& [stream, stride, words] = value;
    fields(stream, stride, words);
  } else if constexpr (std::is_same_v<Plain, Shader>) {
    auto& [function, stage, name, description, subgroupSize, workgroupSize, sharedBytes, payloadBytes, tessellation,
           outputVertices, outputPrimitives, invocations, outputCorners, usesFeedback, captures, clipDistances,
           cullDistances, earlyFragmentTests, postDepthCoverage, runsPerSample, depthLayout, interlocks,
           derivativeGroup, frame] = value;
    fields(static_cast<std::conditional_t<std::is_const_v<T>, const Attributes, Attributes>&>(function), stage, name,
           description, subgroupSize, workgroupSize, sharedBytes, payloadBytes, tessellation, outputVertices,
           outputPrimitives, invocations, outputCorners, usesFeedback, captures, clipDistances, cullDistances,
           earlyFragmentTests, postDepthCoverage, runsPerSample, depthLayout, interlocks, derivativeGroup, frame);
  } else {
    auto length = static_cast<uint32_t>(value.size());
    fields(length);
    if constexpr (requires { value.resize(length); }) value.resize(length);
    for (auto& element : value) fields(element);
  }
}

struct Writer {
  void bytes(const void* from, size_t count) { written.append(static_cast<const char*>(from), count); }
  std::string written;
};

struct Reader {
  void bytes(void* to, size_t count) {
    ensure(count <= rest.size(), "a cached shader is cut short");
    std::memcpy(to, rest.data(), count);
    rest.remove_prefix(count);
  }
  std::string_view rest;
};

/// All that the code refers to, in the order of the ids.
std::vector<const Inst*> usedIn(const Function& function) {
  std::vector<const Inst*> used(function.size());
  const auto add = [&](const Inst* inst) {
    used[inst->id] = inst;
    for (const Inst* arg : inst->args) used[arg->id] = arg;
    if (!inst->nest) return;
    for (const Values* list : listsOf(*inst->nest)) {
      for (const Inst* inner : *list) used[inner->id] = inner;
    }
  };
  add(function.root());
  forEachInst(function.root(), add);
  std::erase(used, nullptr);
  return used;
}

}  // namespace

std::string serialize(const Shader& shader) {
  const std::vector<const Inst*> used = usedIn(shader.function);
  std::vector<uint32_t> numbers(shader.function.size());
  for (uint32_t i = 0; i < used.size(); ++i) numbers[used[i]->id] = i;
  const auto numbersOf = [&](std::span<const Value> values) {
    std::vector<uint32_t> list(values.size());
    std::ranges::transform(values, list.begin(), [&](const Inst* inst) { return numbers[inst->id]; });
    return list;
  };
  std::vector<Record> records;
  records.reserve(used.size());
  for (const Inst* inst : used) {
    Record& record =
        records.emplace_back(Record{inst->op, inst->type, inst->alignment, inst->line, inst->imm, inst->limit,
                                    numbersOf(inst->args), numbersOf({&inst->target, inst->target ? 1U : 0U})});
    if (!inst->nest) continue;
    for (const Values* list : listsOf(*inst->nest)) record.nest.push_back(numbersOf(*list));
  }
  Writer writer;
  transfer(writer, shader);
  transfer(writer, std::as_const(records));
  return std::move(writer.written);
}

Shader deserialize(std::string_view bytes) {
  Shader shader{.function = Function()};
  std::vector<Record> records;
  Reader reader{bytes};
  transfer(reader, shader);
  transfer(reader, records);

  Function& function = shader.function;
  Values made{function.root()};
  const auto valuesOf = [&](std::span<const uint32_t> numbers) {
    Values values(numbers.size());
    std::ranges::transform(numbers, values.begin(), [&](uint32_t number) { return made.at(number); });
    return values;
  };
  for (const Record& record : std::span(records).subspan(1)) {
    Inst* inst = made.emplace_back(function.create(record.op, record.type, valuesOf(record.args), record.imm));
    inst->alignment = record.alignment;
    inst->line = record.line;
    inst->limit = record.limit;
    if (!record.target.empty()) inst->target = made.at(record.target[0]);
    if (!record.nest.empty()) function.createNest(inst);
  }
  // A nest refers to later instructions.
  for (size_t i = 0; i < records.size(); ++i) {
    for (size_t list = 0; list < records[i].nest.size(); ++list)
      *listsOf(*made[i]->nest).at(list) = valuesOf(records[i].nest[list]);
  }
  return shader;
}

}  // namespace lanewise::ir
