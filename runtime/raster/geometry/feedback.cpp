#include "runtime/raster/geometry/feedback.h"

#include <cstring>

namespace lanewise::raster {
namespace {

/// A chunk that holds more than this waits for its turn early, and keeps it.
constexpr size_t kMostHeldBytes = size_t{4} << 20;

static_assert(kMaxStreams == ir::kMaxStreams && kMaxFeedbackBuffers == ir::kMaxFeedbackBuffers);

}  // namespace

bool ChunkOrder::await(uint64_t slot) const {
  for (uint64_t now = slot_.load(); now != slot; now = slot_.load()) {
    if (now == kAbandoned) return false;
    slot_.wait(now);
  }
  return true;
}

void ChunkOrder::pass(uint64_t from, uint64_t to) {
  slot_.compare_exchange_strong(from, to);
  slot_.notify_all();
}

void ChunkOrder::abandon() {
  slot_ = kAbandoned;
  slot_.notify_all();
}

void FeedbackWriter::beginChunk(ChunkOrder& order, uint64_t firstSlot) {
  order_ = &order;
  firstSlot_ = firstSlot;
  held_.clear();
  records_.clear();
}

void FeedbackWriter::add(const GeometryState& state, uint32_t stream, const std::byte* records,
                         std::span<const uint32_t> corners, uint32_t cornerCount) {
  held_.push_back({&state, stream, cornerCount, static_cast<uint32_t>(corners.size() / cornerCount), records_.size()});
  records_.resize(records_.size() + corners.size() * state.recordBytes);
  std::byte* next = records_.data() + held_.back().start;
  // The rasterizer has a triangle's provoking vertex first even if it is the last.
  const bool rotates = cornerCount == 3 && state.raster.lastVertexProvokes;
  for (size_t i = 0; i < corners.size(); ++i) {
    const uint32_t corner = corners[!rotates ? i : i % 3 == 2 ? i - 2 : i + 1];
    next = std::copy_n(records + size_t{corner} * state.recordBytes, state.recordBytes, next);
  }
  if (records_.size() + held_.size() * sizeof(Held) < kMostHeldBytes) return;
  claim();
  write();
}

void FeedbackWriter::endChunk(uint64_t endSlot) {
  claim();
  order_->pass(firstSlot_, endSlot);
  write();
}

/// A primitive is written to all buffers of its stream, or to none.
void FeedbackWriter::claim() {
  if (!order_->await(firstSlot_)) return held_.clear();
  for (Held& held : held_) {
    const Queries& queries = held.state->queries;
    const auto forEachBuffer = [&](const auto& visit) {
      for (size_t index = 0; index < held.targets.size(); ++index) {
        const stages::FeedbackLayout& layout = held.state->linkage->feedback[index];
        if (layout.stream != held.stream || layout.copies.empty() || !queries.feedback[index].data) continue;
        visit(index, queries.feedback[index], uint64_t{layout.stride} * held.cornerCount);
      }
    };
    const uint32_t needed = held.primitives;
    forEachBuffer([&](size_t, const FeedbackBuffer& buffer, uint64_t primitiveBytes) {
      const uint32_t room = buffer.size - std::min(buffer.offset, buffer.size);
      held.primitives = std::min<uint64_t>(held.primitives, room / primitiveBytes);
    });
    forEachBuffer([&](size_t index, FeedbackBuffer& buffer, uint64_t primitiveBytes) {
      if (held.primitives != 0) held.targets[index] = buffer.data + buffer.offset;
      buffer.offset += held.primitives * primitiveBytes;
    });
    if (uint64_t* counters = queries.captured[held.stream]) {
      addTo(counters[0], held.primitives);
      addTo(counters[1], needed);
    }
  }
}

void FeedbackWriter::write() {
  for (const Held& held : held_) {
    for (size_t index = 0; index < held.targets.size(); ++index) {
      if (!held.targets[index]) continue;
      const stages::FeedbackLayout& layout = held.state->linkage->feedback[index];
      for (size_t vertex = 0; vertex < size_t{held.primitives} * held.cornerCount; ++vertex) {
        const std::byte* record = &records_[held.start + vertex * held.state->recordBytes];
        std::byte* target = held.targets[index] + vertex * layout.stride;
        for (const auto& copy : layout.copies) std::memcpy(target + copy.target, record + copy.source, copy.bytes);
      }
    }
  }
  held_.clear();
  records_.clear();
}

}  // namespace lanewise::raster
