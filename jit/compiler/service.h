// The compile service: the one way to a kernel that is made on demand. A key gives a handle, which can always run, and
// whose code gets better in the background.
//
//   KernelTable::find   the handle of a key, at once; nothing is built yet
//   KernelHandle::get   the first call builds the IR and its first tier in about a millisecond, or links cached code
//   Kernel::run         starts in the first tier; once that has cost enough, LLVM's code replaces it (tiers.h)
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "jit/compiler/compiler.h"

namespace lanewise::compiler {

/// Several threads may use it at once.
class KernelHandle : public std::enable_shared_from_this<KernelHandle> {
 public:
  /// It may run in the background after the table is gone, so it owns all that it refers to.
  using Recipe = std::function<Kernel(const Options& options)>;

  KernelHandle(Recipe recipe, std::shared_ptr<const Options> options)
      : recipe_(std::move(recipe)), options_(std::move(options)) {}

  bool isBuilt() const { return isBuilt_.load(std::memory_order_acquire); }
  const Kernel& get();
  /// For a kernel that only does another's work faster. It gives null until the calls have offered enough `work`, in
  /// pixels or vertices, to repay building it, and that has ended in the background.
  const Kernel* getIfHot(uint32_t work);

 private:
  void build();

  Recipe recipe_;
  const std::shared_ptr<const Options> options_;
  std::mutex mutex_;
  Kernel kernel_;
  std::atomic<bool> isBuilt_ = false;
  std::atomic<uint64_t> workOffered_ = 0;
};

/// The kernels of one owner, which live as long as it does. Several threads may use it at once.
template <typename Key>
class KernelTable {
 public:
  using Entry = std::pair<const Key, std::shared_ptr<KernelHandle>>;

  explicit KernelTable(Options options) : options_(std::make_shared<const Options>(std::move(options))) {}

  /// `makeRecipe()` is called for a new key.
  template <typename MakeRecipe>
  const Entry& find(const Key& key, const MakeRecipe& makeRecipe) {
    const std::lock_guard lock(mutex_);
    if (const auto found = handles_.find(key); found != handles_.end()) return *found;
    return *handles_.emplace(key, std::make_shared<KernelHandle>(makeRecipe(), options_)).first;
  }

  const Options& options() const { return *options_; }

 private:
  struct Hash {
    size_t operator()(const Key& key) const { return key.hash(); }
  };

  const std::shared_ptr<const Options> options_;
  std::mutex mutex_;
  std::unordered_map<Key, std::shared_ptr<KernelHandle>, Hash> handles_;
};

}  // namespace lanewise::compiler
