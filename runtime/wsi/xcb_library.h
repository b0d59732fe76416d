// The functions of the X libraries.
#pragma once

#include <xcb/shm.h>

#include <cstdlib>
#include <memory>

#include "runtime/wsi/library.h"
#include "runtime/wsi/platforms.h"

namespace lanewise::wsi {

struct XcbLibrary : Library {
  XcbLibrary() : Library("libxcb.so.1") {}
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
  LANEWISE_IMPORT(xcb_put_image_checked);
  LANEWISE_IMPORT(xcb_request_check);
  LANEWISE_IMPORT(xcb_screen_allowed_depths_iterator);
  LANEWISE_IMPORT(xcb_screen_next);
  LANEWISE_IMPORT(xcb_setup_roots_iterator);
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

/// Owns a reply or an error, which xcb allocates with malloc.
template <typename T>
auto owned(T* reply) {
  return std::unique_ptr<T, void (*)(void*)>(reply, std::free);
}

}  // namespace lanewise::wsi
