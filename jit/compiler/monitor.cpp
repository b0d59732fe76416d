#include "jit/compiler/monitor.h"

#include <fmt/printf.h>

#include <chrono>
#include <optional>
#include <tuple>

namespace lanewise::compiler {
namespace {

using Clock = std::chrono::steady_clock;

/// One call of a kernel. It costs nothing until the kernel asks for something.
class Call : public abi::Supervisor {
 public:
  Call(Monitor& monitor, const std::string& shader) : monitor_(monitor), shader_(shader) {}

  void report(const abi::Site& site, const std::array<uint32_t, abi::kReportedNumbers>& numbers) noexcept override {
    const auto print = [&](auto... number) { return fmt::sprintf(site.format, number...); };
    guard([&] {
      monitor_.reportOnce(site.identity,
                          [&] { return fmt::format("{}: {}", site.heading, std::apply(print, numbers)); });
    });
  }

  const abi::AddressRange& findBuffer(uint64_t address, uint64_t bytes) noexcept override {
    if (!monitor_.settings.addresses) return found_ = {0, UINT64_MAX};
    if (!buffers_) guard([&] { buffers_ = monitor_.settings.addresses->snapshot(); });
    return found_ = buffers_ ? buffers_->find(address, bytes) : abi::AddressRange{};
  }

  bool mustStop() noexcept override {
    if (!start_) start_ = Clock::now();
    guard([&] { monitor_.checkTime(*start_, shader_); });
    return failure_ != nullptr;
  }

  void rethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  template <typename Work>
  void guard(const Work& work) noexcept {
    try {
      work();
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  Monitor& monitor_;
  const std::string& shader_;
  std::optional<Clock::time_point> start_;
  std::shared_ptr<const AddressSpace::Snapshot> buffers_;
  abi::AddressRange found_;
  std::exception_ptr failure_;
};

}  // namespace

void Monitor::reportOnce(std::string_view identity, const std::function<std::string()>& describe) {
  std::unique_lock lock(mutex_);
  if (reported_.contains(identity)) return;
  reported_.emplace(identity);
  lock.unlock();
  settings.report(describe());
}

void Monitor::checkTime(Clock::time_point start, std::string_view shader, std::string_view awaited) const {
  if (settings.timeout == 0 || std::chrono::duration<double>(Clock::now() - start).count() < settings.timeout) return;
  throw ShaderTimeout(
      fmt::format("{} was stopped, since {} had not ended after {} s", shader, awaited, settings.timeout));
}

void Monitor::supervise(const std::string& shader, const std::function<void()>& call) {
  Call supervisor(*this, shader);
  call();
  supervisor.rethrowFailure();
}

}  // namespace lanewise::compiler
