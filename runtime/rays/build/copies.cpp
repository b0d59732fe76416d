#include "runtime/rays/build/copies.h"

#include "runtime/rays/build/layout.h"

namespace lanewise::rays {
namespace {

constexpr uint32_t kBytesPerJob = 256 << 10;

/// As Vulkan defines it. The references follow, and then the structure.
struct SerialHeader {
  Version version;
  Sizes sizes;
};

size_t offsetOfReference(uint64_t index) { return sizeof(SerialHeader) + index * sizeof(uint64_t); }
size_t offsetOfInstance(uint64_t index) { return abi::kFirstInstance + index * sizeof(abi::Instance); }

}  // namespace

Sizes sizesOf(ConstBytes structure) {
  const std::optional<abi::StructureHeader> header = headerOf(structure);
  if (!header) return {};
  return {offsetOfReference(header->instanceCount) + header->bytes, header->bytes, header->instanceCount};
}

void copyBytes(ConstBytes source, std::byte* target, Loops loops) {
  if (source.data() == target) return;
  loops.forChunks(source.size(), kBytesPerJob, [&](uint32_t, uint64_t first, uint64_t end) {
    std::memmove(target + first, &source[first], end - first);
  });
}

void copyStructure(ConstBytes source, Bytes target, const Context& context, Loops loops) {
  const uint64_t bytes = sizesOf(source).bytes;
  if (bytes == 0) return context.report(Fault::Source);
  if (bytes > target.size()) return context.report(Fault::Room);
  copyBytes(source.first(bytes), target.data(), loops);
}

void serialize(ConstBytes source, Bytes target, const Version& version, const Context& context, Loops loops) {
  const Sizes sizes = sizesOf(source);
  if (sizes.bytes == 0) return context.report(Fault::Source);
  if (sizes.serialized > target.size()) return context.report(Fault::Room);
  write(target.data(), SerialHeader{version, sizes});
  const size_t member = context.isOnHost() ? offsetof(abi::Instance, reference) : offsetof(abi::Instance, structure);
  for (uint64_t i = 0; i < sizes.references; ++i)
    write(&target[offsetOfReference(i)], read<uint64_t>(&source[offsetOfInstance(i) + member]));
  copyBytes(source.first(sizes.bytes), &target[offsetOfReference(sizes.references)], loops);
}

void deserialize(ConstBytes source, Bytes target, const Version& version, const Context& context, Loops loops) {
  if (source.size() < sizeof(SerialHeader)) return context.report(Fault::Source);
  const auto header = read<SerialHeader>(source.data());
  const Sizes& sizes = header.sizes;
  if (header.version != version || sizes.references > abi::kMaxInstances || sizes.serialized > source.size() ||
      offsetOfReference(sizes.references) > sizes.serialized) {
    return context.report(Fault::Source);
  }
  const ConstBytes structure = source.first(sizes.serialized).subspan(offsetOfReference(sizes.references));
  const Sizes found = sizesOf(structure);
  if (found.bytes == 0 || found.references != sizes.references) return context.report(Fault::Source);
  if (found.bytes > target.size()) return context.report(Fault::Room);
  copyBytes(structure.first(found.bytes), target.data(), loops);
  for (uint64_t i = 0; i < sizes.references; ++i) {
    const auto reference = read<uint64_t>(&source[offsetOfReference(i)]);
    write(&target[offsetOfInstance(i) + offsetof(abi::Instance, reference)], reference);
    write(&target[offsetOfInstance(i) + offsetof(abi::Instance, structure)], context.addressOf(reference));
  }
}

}  // namespace lanewise::rays
