// What the front end refuses as too large. Each limit bounds time, memory or stack depth, far above real shaders.
#pragma once

#include <cstdint>

namespace lanewise::frontend {

inline constexpr uint64_t kMaxModuleWords = 1 << 22;
inline constexpr uint64_t kMaxIdBound = 1 << 22;
/// Control flow, calls and the definitions of types and constants, all counted together.
inline constexpr uint64_t kMaxNesting = 1024;
inline constexpr uint64_t kMaxTypeDepth = 255;
/// SPIR-V instructions, once every call is inlined.
inline constexpr uint64_t kMaxInlinedSize = 1 << 20;
/// Scalars that are computed or copied, over the whole shader.
inline constexpr uint64_t kMaxExpandedSize = 1 << 20;
/// The scalars and composites in a value that is loaded, stored or computed as a whole.
inline constexpr uint64_t kMaxValueParts = 1 << 18;
inline constexpr uint64_t kMaxVariableScalars = 1 << 22;
inline constexpr uint64_t kMaxSharedBytes = 1 << 20;
inline constexpr uint64_t kMaxInvocations = 1024;
inline constexpr uint64_t kMaxLocations = 32;

}  // namespace lanewise::frontend
