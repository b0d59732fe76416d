// Windows of the X server, reached through xcb even when the application uses Xlib.
#pragma once

#include "runtime/wsi/output.h"
#include "runtime/wsi/platforms.h"

namespace lanewise::wsi {

xcb_connection_t* connectionOf(Display* display);
bool canShowFrames(xcb_connection_t* connection, xcb_visualid_t visual);
std::unique_ptr<Output> makeX11Output(xcb_connection_t* connection, xcb_window_t window);

}  // namespace lanewise::wsi
