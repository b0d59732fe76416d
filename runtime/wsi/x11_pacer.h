// Holds a window's pictures to one for each vertical blank, which the Present extension tells of.
#pragma once

#include <cstdint>
#include <memory>

#include "runtime/wsi/platforms.h"

namespace lanewise::wsi {

class X11Pacer {
 public:
  /// Null where there is no vertical blank to wait for: without Present, or if the screen has no refresh rate. Xvfb's
  /// has none, although Present makes one up there.
  static std::shared_ptr<X11Pacer> of(xcb_connection_t* connection, xcb_window_t window);

  X11Pacer(xcb_connection_t* connection, xcb_window_t window);
  ~X11Pacer();
  X11Pacer(const X11Pacer&) = delete;
  X11Pacer& operator=(const X11Pacer&) = delete;

  /// Returns once a vertical blank has begun since the last call returned, or after kLongestFrameWait.
  void pace();

 private:
  void awaitNotification() const;
  bool selectEvents(uint32_t mask) const;

  xcb_connection_t* connection_;
  xcb_window_t window_;
  uint32_t eventId_;
  xcb_special_event_t* events_;  ///< A queue that the application never sees.
  uint32_t serial_ = 0;          ///< Of the last request for a notification.
  bool isRequested_ = false;
};

}  // namespace lanewise::wsi
