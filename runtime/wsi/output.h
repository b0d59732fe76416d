// Somewhere to show pictures, whatever the window system.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <stdexcept>

#include "jit/abi/image_layout.h"
#include "runtime/wsi/window_claim.h"

namespace lanewise::wsi {

/// A window system may never ask for the next picture of a window that is hidden, and nothing must stand still for
/// that.
inline constexpr std::chrono::milliseconds kLongestFrameWait{250};

/// The window or the connection is gone, or the window system's library is missing.
struct OutputLost : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Rows of four-byte pixels: blue, green, red, alpha.
struct FrameLayout {
  abi::Extent extent;
  uint32_t rowPitch = 0;
  size_t bytes = 0;
  bool hasAlpha = false;  ///< If so, the colours have been multiplied by it.
  bool operator==(const FrameLayout&) const = default;
};

/// What a window system does with a picture's alpha. With Either, the FrameLayout decides.
enum class Alpha : uint8_t { Ignored, Blended, Either };

/// Memory to draw a picture in, which the window system shares if it can.
class Frame {
 public:
  virtual ~Frame() = default;
  virtual std::byte* pixels() = 0;
  /// Returns once the pixels may be drawn over. Any thread may call it. If it is `paced`, it first waits until the
  /// window system wants another picture, where that can be known.
  virtual void show(bool paced) = 0;
};

class Output {
 public:
  virtual ~Output() = default;
  virtual WindowId window() const = 0;
  /// Whether its pixels are those of a FrameLayout.
  virtual bool canShowFrames() = 0;
  /// Nothing, if it takes the size of its frames.
  virtual std::optional<abi::Extent> extent() = 0;
  /// Whether a frame has to be shown before the application's call returns, to keep its place among its own requests.
  virtual bool showsInCall() const { return false; }
  virtual Alpha alpha() { return Alpha::Ignored; }
  /// Whether its frames may as well have red first.
  virtual bool takesRgba() const { return false; }
  /// The frame does not depend on this object.
  virtual std::unique_ptr<Frame> makeFrame(const FrameLayout& layout) = 0;
};

/// Shows nothing.
std::unique_ptr<Output> makeHeadlessOutput();

}  // namespace lanewise::wsi
