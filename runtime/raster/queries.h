// Where draws leave their results besides the attachments: the counters of queries, and transform feedback buffers.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace lanewise::raster {

/// The positions of VkQueryPipelineStatisticFlagBits.
enum Statistic : uint8_t {
  kInputVertices = 0,
  kInputPrimitives = 1,
  kVertexInvocations = 2,
  kGeometryInvocations = 3,
  kGeometryPrimitives = 4,
  kClippingInvocations = 5,
  kClippingPrimitives = 6,
  kFragmentInvocations = 7,
  kControlPatches = 8,
  kEvaluationInvocations = 9,
  kTaskInvocations = 11,
  kMeshInvocations = 12,
  kStatisticCount = 13,
};

/// A transform feedback buffer. Draws append to it, and move `offset` on.
struct FeedbackBuffer {
  std::byte* data = nullptr;
  uint32_t size = 0;
  uint32_t offset = 0;
};
inline constexpr uint32_t kMaxStreams = 4;
inline constexpr uint32_t kMaxFeedbackBuffers = 4;

/// Where the active queries count; null if there is none. Draws add to the counters at any time until their tasks
/// have finished.
struct Queries {
  uint64_t* samplesPassed = nullptr;
  uint64_t* statistics = nullptr;                  ///< kStatisticCount of them.
  std::array<uint64_t*, kMaxStreams> generated{};  ///< The primitives of each stream.
  std::array<uint64_t*, kMaxStreams> captured{};   ///< Two each: the primitives written, and those that were to be.
  uint64_t* meshPrimitives = nullptr;
  FeedbackBuffer* feedback = nullptr;  ///< All of the buffers, while transform feedback is active.
};

/// Any worker may add at any time.
inline void addTo(uint64_t& counter, uint64_t amount) {
  std::atomic_ref(counter).fetch_add(amount, std::memory_order_relaxed);
}

}  // namespace lanewise::raster
