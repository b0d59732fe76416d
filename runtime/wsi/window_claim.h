// A window belongs to one swapchain at a time, through however many surfaces and instances it is reached.
#pragma once

#include <compare>
#include <cstdint>
#include <stdexcept>

namespace lanewise::wsi {

/// A connection and a window's number in it, or an object that stands for the window.
struct WindowId {
  const void* owner = nullptr;
  uint32_t number = 0;
  auto operator<=>(const WindowId&) const = default;
};

struct WindowInUse : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class WindowClaim {
 public:
  /// Throws WindowInUse.
  explicit WindowClaim(WindowId window);
  ~WindowClaim();
  WindowClaim(const WindowClaim&) = delete;
  WindowClaim& operator=(const WindowClaim&) = delete;

 private:
  WindowId window_;
};

}  // namespace lanewise::wsi
