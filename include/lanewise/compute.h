// Compiles a compute shader and runs it on the program's own memory, without Vulkan. See docs/embedding.md.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

// What the library exports.
#define LANEWISE_API __attribute__((visibility("default")))

namespace lanewise {

/// A shader or an argument that cannot be used. The message says why.
struct LANEWISE_API Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct ShaderOptions {
  std::string entryPoint;                       ///< If empty, the module's first compute shader.
  std::map<uint32_t, uint64_t> specialization;  ///< The bits of each constant, by its ID.
  unsigned subgroupSize = 32;                   ///< 8, 16, 32 or 64.
};

/// Machine code for this CPU. Copies share it, and any thread may use them.
class ComputeShader {
 public:
  LANEWISE_API explicit ComputeShader(std::span<const uint32_t> spirv, const ShaderOptions& options = {});

 private:
  friend class Runtime;
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

/// A uniform or storage buffer. The shader reads zeros past its end, and its writes there are dropped.
struct Buffer {
  /// `values` is any contiguous range. It must not be constant if the shader writes to it.
  template <typename Range>
  Buffer(uint32_t bindingNumber, Range& values, uint32_t setNumber = 0)
      : binding(bindingNumber), set(setNumber), bytes(std::as_bytes(std::span(values))) {}

  uint32_t binding;
  uint32_t set;
  std::span<const std::byte> bytes;
};

struct Workgroups {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;
};

/// Owns the threads that shaders run on. Dispatches from several threads take turns.
class Runtime {
 public:
  /// With 0, LANEWISE_THREADS or the CPUs at hand decide.
  LANEWISE_API explicit Runtime(unsigned threads = 0);
  LANEWISE_API ~Runtime();
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;

  /// Returns when the shader has finished. Every buffer that it uses must be given.
  LANEWISE_API void dispatch(const ComputeShader& shader, Workgroups groups, const std::vector<Buffer>& buffers,
                             std::span<const std::byte> pushConstants = {});

 private:
  struct Threads;
  std::unique_ptr<Threads> threads_;
};

}  // namespace lanewise
