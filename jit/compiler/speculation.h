// A compute kernel that LLVM compiles for the sizes and strides that it is seen to get.
//
// Model. The kernel has versions, each with the facts that it relies on (facts.h). A dispatch runs the version with the
// strongest facts that hold for it, or else the general kernel in its first tier. Each of those keeps a profile of the
// dispatches that it has run, and their time. When the first tier is hot, a version is compiled for its profile, which
// only weakens, and after a few rounds one with no facts. A version may be weaker than this process needs, because it
// was a wary guess or came from a cache. It gets a stronger one beside it once it has run for far longer than LLVM
// does.
//
// Example, for a shader that reads `columns` and `step`:
//
//   columns  step  runs in     and then
//   4096     1     first tier  hot: version 1 takes columns as a multiple of 256, and step as 1
//   2816     1     version 1
//   2816     3     first tier  hot again: version 2 takes columns as a multiple of 256
#pragma once

#include <mutex>

#include "jit/compiler/facts.h"
#include "jit/compiler/kernel_cache.h"
#include "jit/compiler/service.h"
#include "jit/compiler/tiers.h"

namespace lanewise::compiler {

/// Several threads may run it at once.
class Speculation : public std::enable_shared_from_this<Speculation> {
 public:
  /// Takes what the caches have, or else builds the first tier. Throws ir::InputError if that cannot be.
  Speculation(GeneralKernel general, const ir::Shader& shader, const Options& options);

  /// See Kernel::withVersion.
  void run(const abi::Bindings& bindings, bool startsDispatch, const std::function<void(const Kernel&)>& work);

 private:
  struct Version {
    Facts facts;
    unsigned strength = 0;
    Kernel kernel;
    Profile profile;
    Heat heat;
    std::atomic<uint32_t> dispatches = 0;  ///< It stops once they are enough to trust.
    std::atomic<bool> isFinal = false;     ///< Its profile can give nothing stronger, and so is no longer kept.
  };
  static constexpr size_t kMostVersions = 16;

  Version& choose(std::span<const uint32_t> values);
  const Kernel& eagerVersion(std::span<const uint32_t> values);
  Facts nextFacts(Version& from);
  void improve(Version& from);
  void compileVersion(const Facts& facts);
  void add(const Facts& facts, const Binary& binary);
  Digest keyOfSlot(size_t slot) const;
  void load();
  void save(const Facts& facts, Binary binary) const;

  const GeneralKernel general_;
  const std::string name_;
  const std::string description_;
  const Options options_;
  const bool isEager_;
  const Digest key_;
  const double llvmNanoseconds_;
  const std::shared_ptr<KernelHandle> firstTier_;
  Version unmatched_;  ///< Stands for the first tier, and has no kernel.
  std::atomic<unsigned> rounds_ = 0;
  std::mutex compilingEagerly_;
  std::mutex adding_;
  std::array<std::unique_ptr<Version>, kMostVersions> versions_;
  std::atomic<size_t> count_ = 0;
};

}  // namespace lanewise::compiler
