// The functions of the X libraries.
#pragma once

#include <xcb/present.h>
#include <xcb/randr.h>
#include <xcb/shm.h>

#include <cstdlib>
#include <memory>

#include "runtime/wsi/library.h"
#include "runtime/wsi/platforms.h"

namespace lanewise::wsi {

/// Owns a reply, an event or an error, which xcb allocates with malloc.
template <typename T>
auto owned(T* reply) {
  return std::unique_ptr<T, void (*)(void*)>(reply, std::free);
}

struct XcbLibrary : Library {
  XcbLibrary() : Library("libxcb.so.1") {}

  /// Every request is checked, so that no error of the driver's reaches the application's event loop.
  bool succeeded(xcb_connection_t* connection, xcb_void_cookie_t request) const {
    return owned(xcb_request_check(connection, request)) == nullptr && xcb_connection_has_error(connection) == 0;
  }

  /// `id` is null if the extension's library is missing.
  bool hasExtension(xcb_connection_t* connection, xcb_extension_t* id) const {
    const xcb_query_extension_reply_t* extension = id != nullptr ? xcb_get_extension_data(connection, id) : nullptr;
    return extension != nullptr && extension->present != 0;
  }

  LANEWISE_IMPORT(xcb_connection_has_error);
  LANEWISE_IMPORT(xcb_create_gc_checked);
  LANEWISE_IMPORT(xcb_depth_next);
  LANEWISE_IMPORT(xcb_depth_visuals);
  LANEWISE_IMPORT(xcb_free_gc_checked);
  LANEWISE_IMPORT(xcb_generate_id);
  LANEWISE_IMPORT(xcb_get_extension_data);
  LANEWISE_IMPORT(xcb_get_file_descriptor);
  LANEWISE_IMPORT(xcb_get_geometry);
  LANEWISE_IMPORT(xcb_get_geometry_reply);
  LANEWISE_IMPORT(xcb_get_maximum_request_length);
  LANEWISE_IMPORT(xcb_get_setup);
  LANEWISE_IMPORT(xcb_get_window_attributes);
  LANEWISE_IMPORT(xcb_get_window_attributes_reply);
  LANEWISE_IMPORT(xcb_poll_for_special_event);
  LANEWISE_IMPORT(xcb_put_image_checked);
  LANEWISE_IMPORT(xcb_register_for_special_xge);
  LANEWISE_IMPORT(xcb_request_check);
  LANEWISE_IMPORT(xcb_screen_allowed_depths_iterator);
  LANEWISE_IMPORT(xcb_screen_next);
  LANEWISE_IMPORT(xcb_setup_roots_iterator);
  LANEWISE_IMPORT(xcb_unregister_for_special_event);
};

struct XcbPresentLibrary : Library {
  XcbPresentLibrary() : Library("libxcb-present.so.0") {}
  LANEWISE_IMPORT(xcb_present_id);
  LANEWISE_IMPORT(xcb_present_notify_msc_checked);
  LANEWISE_IMPORT(xcb_present_select_input_checked);
};

struct XcbRandrLibrary : Library {
  XcbRandrLibrary() : Library("libxcb-randr.so.0") {}
  LANEWISE_IMPORT(xcb_randr_get_screen_resources_current);
  LANEWISE_IMPORT(xcb_randr_get_screen_resources_current_modes);
  LANEWISE_IMPORT(xcb_randr_get_screen_resources_current_reply);
  LANEWISE_IMPORT(xcb_randr_id);
};

struct XcbShmLibrary : Library {
  XcbShmLibrary() : Library("libxcb-shm.so.0") {}
  LANEWISE_IMPORT(xcb_shm_attach_fd_checked);
  LANEWISE_IMPORT(xcb_shm_detach_checked);
  LANEWISE_IMPORT(xcb_shm_id);
  LANEWISE_IMPORT(xcb_shm_put_image_checked);
};

struct XlibBridgeLibrary : Library {
  XlibBridgeLibrary() : Library("libX11-xcb.so.1") {}
  xcb_connection_t* (*connectionOf)(Display*) = find<decltype(connectionOf)>("XGetXCBConnection");
};

}  // namespace lanewise::wsi
