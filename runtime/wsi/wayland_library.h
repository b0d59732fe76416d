// The functions of libwayland-client. The protocol header's inline requests would link to it, so they are not used.
#pragma once

#include <wayland-client.h>

#include <memory>

#include "runtime/wsi/library.h"

namespace lanewise::wsi {

struct WaylandLibrary : Library {
  WaylandLibrary() : Library("libwayland-client.so.0") {}
  LANEWISE_IMPORT(wl_buffer_interface);
  LANEWISE_IMPORT(wl_callback_interface);
  LANEWISE_IMPORT(wl_display_cancel_read);
  LANEWISE_IMPORT(wl_display_create_queue);
  LANEWISE_IMPORT(wl_display_dispatch_queue_pending);
  LANEWISE_IMPORT(wl_display_get_fd);
  LANEWISE_IMPORT(wl_display_prepare_read_queue);
  LANEWISE_IMPORT(wl_display_read_events);
  LANEWISE_IMPORT(wl_display_roundtrip_queue);
  LANEWISE_IMPORT(wl_event_queue_destroy);
  LANEWISE_IMPORT(wl_proxy_add_listener);
  LANEWISE_IMPORT(wl_proxy_create_wrapper);
  LANEWISE_IMPORT(wl_proxy_destroy);
  LANEWISE_IMPORT(wl_proxy_marshal_flags);
  LANEWISE_IMPORT(wl_proxy_set_queue);
  LANEWISE_IMPORT(wl_proxy_wrapper_destroy);
  LANEWISE_IMPORT(wl_registry_interface);
  LANEWISE_IMPORT(wl_shm_interface);
  LANEWISE_IMPORT(wl_shm_pool_interface);
};

inline const WaylandLibrary& wayland() { return library<WaylandLibrary>(); }

using Proxy = std::unique_ptr<wl_proxy, void (*)(wl_proxy*)>;

template <typename... Arguments>
void request(const Proxy& object, uint32_t opcode, Arguments... arguments) {
  wayland().wl_proxy_marshal_flags(object.get(), opcode, nullptr, 0, 0, arguments...);
}

/// A request that makes an object, of version 1. Among the arguments, a null pointer stands for its ID.
template <typename... Arguments>
Proxy construct(const Proxy& object, uint32_t opcode, const wl_interface* interface, Arguments... arguments) {
  wl_proxy* made = wayland().wl_proxy_marshal_flags(object.get(), opcode, interface, 1, 0, arguments...);
  if (made == nullptr) throw std::bad_alloc();
  return {made, wayland().wl_proxy_destroy};
}

template <typename Listener>
void listen(const Proxy& object, const Listener& listener, void* data) {
  wayland().wl_proxy_add_listener(object.get(), reinterpret_cast<void (**)()>(const_cast<Listener*>(&listener)), data);
}

}  // namespace lanewise::wsi
