#include "runtime/wsi/x11_pacer.h"

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <new>
#include <span>

#include "runtime/wsi/output.h"
#include "runtime/wsi/xcb_library.h"

namespace lanewise::wsi {
namespace {

/// xcb's own wait for an event has no timeout, and the event never comes if the window is destroyed. A wait on the
/// socket misses an event that another thread reads first, so it is kept this short.
constexpr int kSocketWaitMilliseconds = 2;

const XcbLibrary& xcb() { return library<XcbLibrary>(); }
const XcbPresentLibrary& present() { return library<XcbPresentLibrary>(); }
const XcbRandrLibrary& randr() { return library<XcbRandrLibrary>(); }

bool hasRefreshRate(xcb_connection_t* connection, xcb_window_t window) {
  if (!xcb().hasExtension(connection, randr().xcb_randr_id)) return false;
  xcb_generic_error_t* error = nullptr;
  const auto screen = owned(randr().xcb_randr_get_screen_resources_current_reply(
      connection, randr().xcb_randr_get_screen_resources_current(connection, window), &error));
  if (owned(error) != nullptr || screen == nullptr) return false;
  const std::span modes(randr().xcb_randr_get_screen_resources_current_modes(screen.get()), screen->num_modes);
  return std::ranges::any_of(modes, [](const xcb_randr_mode_info_t& mode) { return mode.dot_clock != 0; });
}

}  // namespace

std::shared_ptr<X11Pacer> X11Pacer::of(xcb_connection_t* connection, xcb_window_t window) {
  if (!xcb().hasExtension(connection, present().xcb_present_id) || !hasRefreshRate(connection, window)) return nullptr;
  auto pacer = std::make_shared<X11Pacer>(connection, window);
  return pacer->events_ != nullptr && pacer->selectEvents(XCB_PRESENT_EVENT_MASK_COMPLETE_NOTIFY) ? pacer : nullptr;
}

X11Pacer::X11Pacer(xcb_connection_t* connection, xcb_window_t window)
    : connection_(connection),
      window_(window),
      eventId_(xcb().xcb_generate_id(connection)),
      events_(xcb().xcb_register_for_special_xge(connection, present().xcb_present_id, eventId_, nullptr)) {}

X11Pacer::~X11Pacer() {
  selectEvents(XCB_PRESENT_EVENT_MASK_NO_EVENT);
  xcb().xcb_unregister_for_special_event(connection_, events_);
}

bool X11Pacer::selectEvents(uint32_t mask) const {
  return xcb().succeeded(connection_, present().xcb_present_select_input_checked(connection_, eventId_, window_, mask));
}

void X11Pacer::pace() {
  if (isRequested_) awaitNotification();
  // A target in the past, with a divisor of 1, is the next vertical blank.
  isRequested_ =
      xcb().succeeded(connection_, present().xcb_present_notify_msc_checked(connection_, window_, ++serial_, 0, 1, 0));
}

void X11Pacer::awaitNotification() const {
  const auto deadline = std::chrono::steady_clock::now() + kLongestFrameWait;
  while (xcb().xcb_connection_has_error(connection_) == 0 && std::chrono::steady_clock::now() < deadline) {
    if (const auto event = owned(xcb().xcb_poll_for_special_event(connection_, events_))) {
      if (reinterpret_cast<const xcb_present_complete_notify_event_t*>(event.get())->serial == serial_) return;
    } else {
      pollfd socket{xcb().xcb_get_file_descriptor(connection_), POLLIN, 0};
      poll(&socket, 1, kSocketWaitMilliseconds);
    }
  }
}

}  // namespace lanewise::wsi
