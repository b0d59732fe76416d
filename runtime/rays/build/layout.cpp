#include "runtime/rays/build/layout.h"

#include <algorithm>

#include "runtime/rays/build/box.h"

namespace lanewise::rays {

abi::StructureHeader layOut(abi::StructureKind kind, uint32_t nodes, uint32_t primitives, uint32_t instances) {
  abi::StructureHeader header{kind, nodes, primitives, instances};
  header.nodes = abi::kFirstInstance + instances * sizeof(abi::Instance);
  header.leaves = header.nodes + nodes * sizeof(abi::Node);
  header.bytes = header.leaves + primitives * sizeof(uint32_t) * rowsOf(kind) + abi::kLeafSlack;
  header.bounds = Box::empty().bounds();
  return header;
}

std::optional<abi::StructureHeader> headerOf(ConstBytes bytes) {
  using enum abi::StructureKind;
  if (bytes.size() < sizeof(abi::StructureHeader)) return {};
  const auto header = read<abi::StructureHeader>(bytes.data());
  const bool isBottom = (header.kind == Triangles || header.kind == Boxes) && header.instanceCount == 0;
  if ((!isBottom && header.kind != Instances) || header.nodeCount == 0) return {};
  const abi::StructureHeader due = layOut(header.kind, header.nodeCount, header.primitiveCount, header.instanceCount);
  const bool isSame = header.nodes == due.nodes && header.leaves == due.leaves && header.bytes == due.bytes;
  return isSame && header.bytes <= bytes.size() ? std::optional(header) : std::nullopt;
}

// A node is full, or else it has only leaves. Of F full nodes and B others, the full ones have 7F + 1 children that are
// not full. Each of those has a primitive, and B of them have more than a leaf takes. So 7F + 1 + B * most <= n and
// B <= 7F + 1, and then F + B is greatest where B is either 0 or all that it can be.
uint64_t mostBytes(abi::StructureKind kind, uint64_t primitives) {
  constexpr uint64_t kFanOut = abi::kNodeChildren;
  const uint64_t count = std::min<uint64_t>(primitives, abi::kMaxPrimitives);
  const uint64_t nodes = 1 + count * kFanOut / ((kFanOut - 1) * (leafRuleOf(kind).most + 1));
  static_assert(abi::kMaxLeafPrimitives < kFanOut);
  return layOut(kind, nodes, count, kind == abi::StructureKind::Instances ? count : 0).bytes;
}

}  // namespace lanewise::rays
