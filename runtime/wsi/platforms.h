// The window systems' types and Vulkan's structures for them, without the macros of <X11/Xlib.h>.
#pragma once

#include <vulkan/vulkan_core.h>
#include <xcb/xcb.h>

struct wl_display;
struct wl_surface;
using Display = struct _XDisplay;
using Window = unsigned long;
using VisualID = unsigned long;

// These need the types above.
#include <vulkan/vulkan_wayland.h>
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>
