#include "runtime/exec/host_memory.h"
#include "runtime/wsi/output.h"

namespace lanewise::wsi {
namespace {

class HeadlessFrame final : public Frame {
 public:
  explicit HeadlessFrame(size_t bytes) : memory_(bytes) {}
  std::byte* pixels() override { return memory_.data(); }
  void show(bool) override {}

 private:
  exec::HostMemory memory_;
};

class HeadlessOutput final : public Output {
 public:
  WindowId window() const override { return {this}; }
  bool canShowFrames() override { return true; }
  bool takesRgba() const override { return true; }
  std::optional<abi::Extent> extent() override { return std::nullopt; }
  std::unique_ptr<Frame> makeFrame(const FrameLayout& layout) override {
    return std::make_unique<HeadlessFrame>(layout.bytes);
  }
};

}  // namespace

std::unique_ptr<Output> makeHeadlessOutput() { return std::make_unique<HeadlessOutput>(); }

}  // namespace lanewise::wsi
