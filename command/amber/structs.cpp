// The STRUCT statement. Members lie where GLSL's std430 or std140 rules put them, unless the script says otherwise.
#include <fmt/core.h>

#include <algorithm>

#include "command/amber/parser.h"

namespace lanewise::amber {
namespace {

using namespace workload;

constexpr uint32_t kMaxStructBytes = 1 << 20, kStd140Alignment = 16;

uint32_t roundUp(uint32_t size, uint32_t alignment) { return (size + alignment - 1) / alignment * alignment; }

struct Member {
  std::string type, name;
  std::optional<uint32_t> offset, arrayStride, matrixStride;
};

Member parseMember(Parser& parser) {
  constexpr Choice<std::optional<uint32_t> Member::*> kOptions[] = {
      {"OFFSET", &Member::offset}, {"ARRAY_STRIDE", &Member::arrayStride}, {"MATRIX_STRIDE", &Member::matrixStride}};
  Tokens& in = parser.in;
  if (!parser.structs.contains(in.peek()) && (!parseType(in.peek()) || formatType(in.peek())))
    in.failExpecting("END or a member's type, such as uint32, vec4<float> or an earlier STRUCT");
  Member member{in.word("a type"), in.word("a name for the member")};
  while (!in.atLineEnd()) {
    const auto option = in.oneOf(kOptions);
    member.*option = in.integer(0, kMaxStructBytes);
  }
  if (member.arrayStride && !member.type.ends_with("[]")) in.fail("only an array has an ARRAY_STRIDE");
  if (member.matrixStride && !member.type.starts_with("mat")) in.fail("only a matrix has a MATRIX_STRIDE");
  return member;
}

// The stride of the result is the room that the member takes.
LaidOut layOutMember(const Parser& parser, const Member& member, bool std140) {
  if (const auto declared = parser.structs.find(member.type); declared != parser.structs.end())
    return declared->second[std140 ? 1 : 0];
  ElementType type = *parseType(member.type, std140);
  const bool matrix = member.type.starts_with("mat");
  const uint32_t columns = matrix ? static_cast<uint32_t>(std::ranges::count(type.fields, 0u, &Field::channel)) : 1;
  const uint32_t alignment = type.stride / columns, rows = static_cast<uint32_t>(type.fields.size()) / columns;
  const uint32_t columnBytes = rows * type.fields[0].bits / 8, columnStride = member.matrixStride.value_or(alignment);
  if (columnStride < columnBytes) parser.in.fail(fmt::format("a column takes {} bytes", columnBytes));
  for (uint32_t i = 0; matrix && i < type.fields.size(); ++i)
    type.fields[i].bitOffset = i / rows * columnStride * 8 + i % rows * type.fields[i].bits;
  // A scalar may follow in the fourth place of a vec3.
  type.stride = matrix || member.type.ends_with("[]") ? columns * columnStride : columnBytes;
  const uint32_t used = (columns - 1) * columnStride + columnBytes;
  if (member.arrayStride.value_or(used) < used) parser.in.fail(fmt::format("an element takes {} bytes", used));
  type.stride = member.arrayStride.value_or(type.stride);
  return {type, alignment};
}

void append(LaidOut& whole, const Member& member, const LaidOut& part) {
  uint32_t& end = whole.type.stride;
  const uint32_t offset = member.offset.value_or(roundUp(end, part.alignment));
  if (!part.conflict.empty()) whole.conflict = part.conflict;
  if (offset < end)
    whole.conflict = fmt::format("{} has OFFSET {}, but the member before it ends at {}", member.name, offset, end);
  if (offset + part.type.stride > kMaxStructBytes) whole.conflict = "it is larger than 1 MiB";
  if (!whole.conflict.empty()) return;
  for (Field field : part.type.fields) {
    field.bitOffset += offset * 8;
    field.label = "." + member.name + field.label;
    whole.type.fields.push_back(std::move(field));
  }
  end = offset + part.type.stride;
  whole.alignment = std::max(whole.alignment, part.alignment);
}

}  // namespace

void parseStruct(Parser& parser) {
  Tokens& in = parser.in;
  const std::string name = in.word("a name for the structure");
  if (parser.structs.contains(name) || parseType(name))
    in.fail(fmt::format("there is already a type named '{}'", name));
  const uint32_t stride = in.accept("STRIDE") ? in.integer(1, kMaxStructBytes) : 0;
  in.endLine();
  std::array<LaidOut, 2> layouts{{{{.name = name}}, {{.name = name}, kStd140Alignment}}};
  std::set<std::string> members;
  for (const int line = in.line(); in.inBlock(line);) {
    const Member member = parseMember(parser);
    if (!members.insert(member.name).second) in.fail(fmt::format("there is already a member named '{}'", member.name));
    append(layouts[0], member, layOutMember(parser, member, false));
    append(layouts[1], member, layOutMember(parser, member, true));
    if (!layouts[0].conflict.empty()) in.fail(fmt::format("in {}, {}", name, layouts[0].conflict));
  }
  if (members.empty()) in.fail(fmt::format("{} has no member", name));
  for (LaidOut& layout : layouts) {
    uint32_t& size = layout.type.stride;
    if (stride > 0 && stride < size)
      layout.conflict = fmt::format("STRIDE is {}, but the members take {}", stride, size);
    size = stride > 0 ? stride : roundUp(size, layout.alignment);
  }
  if (!layouts[0].conflict.empty()) in.fail(fmt::format("in {}, {}", name, layouts[0].conflict));
  parser.structs[name] = std::move(layouts);
}

}  // namespace lanewise::amber
