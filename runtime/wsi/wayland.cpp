#include "runtime/wsi/wayland.h"

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <list>
#include <string_view>

#include "runtime/exec/host_memory.h"
#include "runtime/exec/shared_memory.h"
#include "runtime/wsi/wayland_library.h"

namespace lanewise::wsi {
namespace {

/// A picture that the compositor may keep for as long as it likes.
struct Buffer {
  Buffer(const Proxy& shm, const FrameLayout& layout) : layout(layout), memory(layout.bytes) {
    const auto [width, height, depth] = layout.extent;
    const uint32_t format = layout.hasAlpha ? WL_SHM_FORMAT_ARGB8888 : WL_SHM_FORMAT_XRGB8888;
    const Proxy pool = construct(shm, WL_SHM_CREATE_POOL, wayland().wl_shm_pool_interface, nullptr, memory.file(),
                                 static_cast<int32_t>(layout.bytes));
    object = construct(pool, WL_SHM_POOL_CREATE_BUFFER, wayland().wl_buffer_interface, nullptr, 0, width, height,
                       layout.rowPitch, format);
    request(pool, WL_SHM_POOL_DESTROY);
    static constexpr wl_buffer_listener kListener{
        [](void* self, wl_buffer*) { static_cast<Buffer*>(self)->isHeld = false; }};
    listen(object, kListener, this);
  }

  ~Buffer() { request(object, WL_BUFFER_DESTROY); }

  FrameLayout layout;
  exec::SharedMemory memory;
  Proxy object{nullptr, nullptr};
  bool isHeld = false;
};

/// The driver's side of a surface. Its events go to a queue of its own, which the application never sees.
class Connection {
 public:
  Connection(wl_display* display, wl_surface* surface)
      : display_(display),
        queue_(wayland().wl_display_create_queue(display), wayland().wl_event_queue_destroy),
        surface_(onOwnQueue(surface)) {
    static constexpr wl_registry_listener kListener{
        [](void* name, wl_registry*, uint32_t announced, const char* interface, uint32_t) {
          if (std::string_view(interface) == "wl_shm") *static_cast<uint32_t*>(name) = announced;
        },
        [](void*, wl_registry*, uint32_t) {}};
    uint32_t name = 0;
    const Proxy registry =
        construct(onOwnQueue(display), WL_DISPLAY_GET_REGISTRY, wayland().wl_registry_interface, nullptr);
    listen(registry, kListener, &name);
    roundTrip();
    if (name == 0) throw OutputLost("the Wayland compositor does not offer wl_shm");
    shm_ = construct(registry, WL_REGISTRY_BIND, wayland().wl_shm_interface, name, "wl_shm", 1U, nullptr);
  }

  void show(const std::byte* pixels, const FrameLayout& layout, bool paced) {
    if (paced) awaitFrameCallback();
    Buffer& buffer = freeBuffer(layout);
    std::memcpy(buffer.memory.bytes().data(), pixels, layout.bytes);
    buffer.isHeld = true;
    request(surface_, WL_SURFACE_ATTACH, buffer.object.get(), 0, 0);
    request(surface_, WL_SURFACE_DAMAGE, 0, 0, INT32_MAX, INT32_MAX);
    if (paced) askForFrame();
    request(surface_, WL_SURFACE_COMMIT);
    roundTrip();
  }

 private:
  Proxy onOwnQueue(void* object) const {
    auto* wrapper = queue_ ? static_cast<wl_proxy*>(wayland().wl_proxy_create_wrapper(object)) : nullptr;
    if (wrapper == nullptr) throw std::bad_alloc();
    wayland().wl_proxy_set_queue(wrapper, queue_.get());
    return {wrapper, [](wl_proxy* proxy) { wayland().wl_proxy_wrapper_destroy(proxy); }};
  }

  static void check(int result) {
    if (result < 0) throw OutputLost("the connection to the Wayland compositor is gone");
  }

  void roundTrip() const { check(wayland().wl_display_roundtrip_queue(display_, queue_.get())); }

  /// The application's threads may be reading the same connection, which is what preparing to read settles.
  void awaitFrameCallback() {
    using std::chrono::steady_clock;
    const WaylandLibrary& library = wayland();
    for (const auto deadline = steady_clock::now() + kLongestFrameWait; frameCallback_;) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - steady_clock::now()).count();
      if (left <= 0) return;
      if (library.wl_display_prepare_read_queue(display_, queue_.get()) == 0) {
        pollfd socket{library.wl_display_get_fd(display_), POLLIN, 0};
        if (poll(&socket, 1, static_cast<int>(left)) > 0) {
          check(library.wl_display_read_events(display_));
        } else {
          library.wl_display_cancel_read(display_);
        }
      }
      check(library.wl_display_dispatch_queue_pending(display_, queue_.get()));
    }
  }

  void askForFrame() {
    static constexpr wl_callback_listener kListener{
        [](void* callback, wl_callback*, uint32_t) { static_cast<Proxy*>(callback)->reset(); }};
    frameCallback_ = construct(surface_, WL_SURFACE_FRAME, wayland().wl_callback_interface, nullptr);
    listen(frameCallback_, kListener, &frameCallback_);
  }

  Buffer& freeBuffer(const FrameLayout& layout) {
    buffers_.remove_if([&](const Buffer& buffer) { return !buffer.isHeld && buffer.layout != layout; });
    const auto found = std::ranges::find(buffers_, false, &Buffer::isHeld);
    return found != buffers_.end() ? *found : buffers_.emplace_back(shm_, layout);
  }

  wl_display* display_;
  std::unique_ptr<wl_event_queue, void (*)(wl_event_queue*)> queue_;
  Proxy surface_;
  Proxy shm_{nullptr, nullptr};
  Proxy frameCallback_{nullptr, nullptr};  ///< Null once the compositor wants another picture.
  std::list<Buffer> buffers_;
};

/// It is copied to be shown, so that acquiring an image never depends on the compositor.
class WaylandFrame final : public Frame {
 public:
  WaylandFrame(std::shared_ptr<Connection> connection, const FrameLayout& layout)
      : connection_(std::move(connection)), layout_(layout), memory_(layout.bytes) {}

  std::byte* pixels() override { return memory_.data(); }
  void show(bool paced) override { connection_->show(pixels(), layout_, paced); }

 private:
  std::shared_ptr<Connection> connection_;
  FrameLayout layout_;
  exec::HostMemory memory_;
};

class WaylandOutput final : public Output {
 public:
  WaylandOutput(wl_display* display, wl_surface* surface) : display_(display), surface_(surface) {}

  WindowId window() const override { return {surface_}; }
  bool canShowFrames() override { return true; }
  std::optional<abi::Extent> extent() override { return std::nullopt; }
  bool showsInCall() const override { return true; }
  Alpha alpha() override { return Alpha::Either; }

  std::unique_ptr<Frame> makeFrame(const FrameLayout& layout) override {
    if (wayland().wl_proxy_marshal_flags == nullptr) {
      throw OutputLost("Wayland surfaces need libwayland-client.so.0, of version 1.20 or later");
    }
    std::shared_ptr<Connection> connection = connection_.lock();
    if (!connection) connection_ = connection = std::make_shared<Connection>(display_, surface_);
    return std::make_unique<WaylandFrame>(connection, layout);
  }

 private:
  wl_display* display_;
  wl_surface* surface_;
  std::weak_ptr<Connection> connection_;
};

}  // namespace

std::unique_ptr<Output> makeWaylandOutput(wl_display* display, wl_surface* surface) {
  return std::make_unique<WaylandOutput>(display, surface);
}

}  // namespace lanewise::wsi
