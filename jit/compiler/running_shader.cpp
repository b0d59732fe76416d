#include "jit/compiler/running_shader.h"

#include <atomic>
#include <memory>
#include <thread>

namespace lanewise::compiler {

/// Slots form a list that only grows, and so needs no lock. A thread that ends leaves its slot to a later one.
struct alignas(64) RunningShader::Slot {
  static inline std::atomic<Slot*> first = nullptr;

  /// A reader takes it out while it copies the text, and the call cannot end until it is back.
  std::atomic<const std::string*> description = nullptr;
  std::atomic<uint64_t> calls = 0;
  std::atomic<bool> isTaken = true;
  Slot* next = nullptr;
  unsigned depth = 0;  ///< Only its thread uses it.
};

RunningShader::Slot& RunningShader::ownSlot() {
  struct Lease {
    Lease() : slot(Slot::first) {
      while (slot != nullptr && slot->isTaken.exchange(true)) slot = slot->next;
      if (slot != nullptr) return;
      slot = new Slot{.next = Slot::first};
      while (!Slot::first.compare_exchange_weak(slot->next, slot)) {
      }
    }
    ~Lease() { slot->isTaken = false; }
    Slot* slot;
  };
  thread_local const Lease lease;
  return *lease.slot;
}

RunningShader::RunningShader(const std::string& description) : slot_(ownSlot()), description_(description) {
  if (slot_.depth++ != 0) return;
  slot_.calls.store(slot_.calls.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  slot_.description.store(&description_, std::memory_order_release);
}

RunningShader::~RunningShader() {
  if (--slot_.depth != 0) return;
  while (slot_.description.exchange(nullptr) == nullptr) std::this_thread::yield();
}

std::vector<RunningShader::Call> RunningShader::all() {
  std::vector<Call> calls;
  for (Slot* slot = Slot::first; slot != nullptr; slot = slot->next) {
    const auto putBack = [&](const std::string* text) { slot->description = text; };
    const std::unique_ptr<const std::string, decltype(putBack)> text(slot->description.exchange(nullptr), putBack);
    if (text) calls.push_back({slot, slot->calls, *text});
  }
  return calls;
}

}  // namespace lanewise::compiler
