// Surfaces of a Wayland compositor, reached through shared memory.
#pragma once

#include "runtime/wsi/output.h"

struct wl_display;
struct wl_surface;

namespace lanewise::wsi {

std::unique_ptr<Output> makeWaylandOutput(wl_display* display, wl_surface* surface);

}  // namespace lanewise::wsi
