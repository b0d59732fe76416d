#include "runtime/rays/build/builder.h"

#include "jit/abi/float_mode.h"
#include "runtime/exec/host_memory.h"
#include "runtime/rays/build/copies.h"
#include "runtime/rays/build/fit.h"
#include "runtime/rays/build/instances.h"

namespace lanewise::rays {
namespace {

constexpr uint32_t kPrimitivesPerJob = 2048;

/// The arrays that a build works in. The application's scratch memory is not used, since it could change under the
/// builder, and then every number in it would need a check.
class Workspace {
 public:
  explicit Workspace(uint32_t count) : count_(count) {
    const size_t bytes = count * (2 * sizeof(Item) + sizeof(PrimitiveName));
    if (bytes >= kSmallestMapping) {
      mapped_ = exec::HostMemory(bytes);
    } else {
      allocated_ = std::make_unique_for_overwrite<Item[]>(abi::divideUp(bytes, sizeof(Item)));
    }
  }

  Item* items() const { return allocated_ ? allocated_.get() : reinterpret_cast<Item*>(mapped_.data()); }
  Item* spare() const { return items() + count_; }
  PrimitiveName* names() const { return reinterpret_cast<PrimitiveName*>(spare() + count_); }

 private:
  /// From here on huge pages pay. Below, the heap has pages that were touched before.
  static constexpr size_t kSmallestMapping = 4 << 20;

  uint32_t count_;
  exec::HostMemory mapped_;
  std::unique_ptr<Item[]> allocated_;
};

/// Makes an item of each active primitive.
template <typename Reader>
Range gather(const Build& build, std::span<const Reader> readers, const Workspace& workspace, Loops loops) {
  std::vector<uint32_t> starts{0};
  for (const Geometry& geometry : build.geometries) starts.push_back(starts.back() + geometry.count);
  std::vector<Range> chunks(abi::divideUp(starts.back(), kPrimitivesPerJob));
  loops.forChunks(starts.back(), kPrimitivesPerJob, [&](uint32_t chunk, uint32_t first, uint32_t end) {
    Range found{Box::empty(), Box::empty(), workspace.items() + first};
    for (uint32_t geometry = std::ranges::upper_bound(starts, first) - starts.begin() - 1; first < end; ++geometry) {
      const Reader reader = readers[geometry];
      const uint32_t start = starts[geometry];
      for (const uint32_t stop = std::min(end, starts[geometry + 1]); first < stop; ++first) {
        const auto primitive = reader[first - start];
        if (primitive.presence == Presence::Inactive) continue;
        const Item item = Item::of(primitive.box, {geometry, first - start});
        found.items[found.count++] = item;
        found.box.add(item);
        found.centres.add(item.centre());
      }
    }
    chunks[chunk] = found;
  });

  Range all{Box::empty(), Box::empty(), workspace.items(), workspace.spare()};
  for (Range& chunk : chunks) {
    all.box.add(chunk.box);
    all.centres.add(chunk.centres);
    chunk.first = std::exchange(all.count, all.count + chunk.count);
  }
  if (all.count == starts.back()) return all;
  loops.forEach(chunks.size(),
                [&](uint32_t i) { std::copy_n(chunks[i].items, chunks[i].count, all.spare + chunks[i].first); });
  std::swap(all.items, all.spare);
  return all;
}

/// A top level's instances, once they are placed.
struct InstanceReader {
  Primitive operator[](uint32_t index) const { return primitives[index]; }
  const Primitive* primitives;
};

class Builder {
 public:
  Builder(const Build& build, const Context& context, Loops loops)
      : build_(build), context_(context), loops_(loops), count_(primitivesIn(build)) {}

  /// False if the target holds no structure afterwards.
  bool run() {
    const bool isTop = build_.kind == abi::StructureKind::Instances;
    if (count_ > (isTop ? abi::kMaxInstances : abi::kMaxPrimitives) ||
        build_.geometries.size() > (isTop ? 1 : abi::kMaxGeometries)) {
      return fail(Fault::Room);
    }
    instanceCount_ = isTop ? count_ : 0;
    if (build_.source ? !takeSource() : !fits(layOut(build_.kind, 1, count_, instanceCount_))) return false;
    if (!isTop) return build_.kind == abi::StructureKind::Boxes ? runOn<BoxReader>() : runOn<TriangleReader>();

    std::vector<Primitive> instances;
    if (count_ != 0)
      instances = placeInstances(build_.geometries[0], &build_.target[abi::kFirstInstance], context_, loops_);
    const InstanceReader reader{instances.data()};
    return runWith(std::span(&reader, build_.geometries.size()));
  }

 private:
  bool fail(Fault fault) const {
    context_.report(fault);
    return false;
  }
  bool fits(const abi::StructureHeader& header) const {
    return header.bytes <= build_.target.size() || fail(Fault::Room);
  }

  bool takeSource() {
    source_ = headerOf(*build_.source);
    if (!source_ || source_->kind != build_.kind || source_->instanceCount != instanceCount_)
      return fail(Fault::Source);
    if (!fits(*source_)) return false;
    copyBytes(build_.source->first(source_->bytes), build_.target.data(), loops_);
    return true;
  }

  template <typename Reader>
  bool runOn() const {
    std::vector<Reader> readers;
    readers.reserve(build_.geometries.size());
    for (const Geometry& geometry : build_.geometries) readers.emplace_back(geometry, context_);
    return runWith<Reader>(readers);
  }

  template <typename Reader>
  bool runWith(std::span<const Reader> readers) const {
    if (source_) {
      Fitter<Reader>(build_, *source_, readers, context_).refit(loops_);
      return true;
    }
    const Workspace workspace(count_);
    const Range all = gather(build_, readers, workspace, loops_);
    PrimitiveName* names = workspace.names();
    const std::vector<Children> nodes = makeHierarchy(all, leafRuleOf(build_.kind), names, loops_);
    const abi::StructureHeader header = layOut(build_.kind, nodes.size(), all.count, instanceCount_);
    if (!fits(header)) return false;
    Fitter<Reader>(build_, header, readers, context_)
        .run(
            loops_, [&](uint32_t node) { return nodes[node]; },
            [names](abi::Child leaf, uint32_t slot) { return names[leaf.first() + slot]; });
    return true;
  }

  const Build& build_;
  const Context& context_;
  Loops loops_;
  uint64_t count_;
  uint32_t instanceCount_ = 0;
  std::optional<abi::StructureHeader> source_;
};

void buildOne(const Build& build, const Context& context, Loops loops) {
  if (!Builder(build, context, loops).run()) Builder({.kind = build.kind, .target = build.target}, context, {}).run();
}

}  // namespace

uint64_t primitivesIn(const Build& build) {
  uint64_t count = 0;
  for (const Geometry& geometry : build.geometries) count += geometry.count;
  return count;
}

void buildAll(std::span<const Build> builds, const Context& context, Loops loops) {
  const abi::FloatMode floatMode;
  uint64_t total = 0;
  for (const Build& build : builds) total += primitivesIn(build);
  std::vector<std::pair<uint64_t, const Build*>> jobs;
  for (const Build& build : builds) {
    const uint64_t count = primitivesIn(build);
    if (count > kPrimitivesPerJob && loops.isLargeShare(count, total)) {
      buildOne(build, context, loops);
    } else {
      jobs.emplace_back(count, &build);
    }
  }
  std::ranges::sort(jobs, std::greater());
  loops.forEach(jobs.size(), [&](uint32_t job) { buildOne(*jobs[job].second, context, Loops()); });
}

}  // namespace lanewise::rays
