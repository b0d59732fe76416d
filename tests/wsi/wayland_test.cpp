#include <sys/socket.h>
#include <wayland-client.h>
#include <wayland-server.h>

#include <thread>
#include <utility>

#include "tests/vulkan/fixture/blocked_queue.h"
#include "tests/wsi/chain.h"
//
#include <vulkan/vulkan_wayland.h>

namespace lanewise::test {
namespace {

/// A compositor of one surface, on a thread of its own. As real ones do, it holds each buffer until the next comes.
class Compositor {
 public:
  Compositor() {
    wl_display_init_shm(server_);
    wl_global_create(server_, &wl_compositor_interface, 1, this, bind);
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0);
    departure_.notify = [](wl_listener*, void* client) {
      wl_display_terminate(wl_client_get_display(static_cast<wl_client*>(client)));
    };
    wl_client_add_destroy_listener(wl_client_create(server_, socket_ = ends[0]), &departure_);
    timer_ = wl_event_loop_add_timer(wl_display_get_event_loop(server_), askForNext, this);
    thread_ = std::thread(wl_display_run, server_);
    display = wl_display_connect_to_fd(ends[1]);

    static constexpr wl_registry_listener kListener{
        [](void* self, wl_registry* registry, uint32_t name, const char* interface, uint32_t) {
          if (std::string_view(interface) != "wl_compositor") return;
          auto* compositor = static_cast<wl_compositor*>(wl_registry_bind(registry, name, &wl_compositor_interface, 1));
          static_cast<Compositor*>(self)->surface = wl_compositor_create_surface(compositor);
          wl_compositor_destroy(compositor);
        }};
    wl_registry* registry = wl_display_get_registry(display);
    wl_registry_add_listener(registry, &kListener, this);
    wl_display_roundtrip(display);
    wl_registry_destroy(registry);
  }

  ~Compositor() {
    wl_surface_destroy(surface);
    wl_display_disconnect(display);
    thread_.join();
    wl_event_source_remove(timer_);
    wl_display_destroy(server_);
  }

  Compositor(const Compositor&) = delete;
  Compositor& operator=(const Compositor&) = delete;

  Words shown() {
    const std::lock_guard lock(mutex_);
    return shown_;
  }

  void hangUp() const { shutdown(socket_, SHUT_RDWR); }

  /// The milliseconds after which it asks for the next picture. 0 is never, as for a hidden window.
  std::atomic<int> frameTime = 1;
  std::atomic<bool> wasOverrun = false;  ///< A picture came before it was asked for.
  std::atomic<uint32_t> format = 0;
  wl_display* display = nullptr;
  wl_surface* surface = nullptr;

 private:
  static Compositor& of(wl_resource* resource) {
    return *static_cast<Compositor*>(wl_resource_get_user_data(resource));
  }

  static void bind(wl_client* client, void* self, uint32_t, uint32_t id) {
    static constexpr struct wl_compositor_interface kRequests{.create_surface = createSurface};
    wl_resource_set_implementation(wl_resource_create(client, &wl_compositor_interface, 1, id), &kRequests, self,
                                   nullptr);
  }

  static void createSurface(wl_client* client, wl_resource* compositor, uint32_t id) {
    static constexpr struct wl_surface_interface kRequests{
        .destroy = [](wl_client*, wl_resource*) {},
        .attach = [](wl_client*, wl_resource* self, wl_resource* buffer, int32_t,
                     int32_t) { of(self).attached_ = buffer; },
        .damage = [](wl_client*, wl_resource*, int32_t, int32_t, int32_t, int32_t) {},
        .frame =
            [](wl_client* from, wl_resource* self, uint32_t callback) {
              if (of(self).callback_ != nullptr) of(self).wasOverrun = true;
              of(self).callback_ = wl_resource_create(from, &wl_callback_interface, 1, callback);
            },
        .commit = [](wl_client*, wl_resource* self) { of(self).commit(); }};
    wl_resource_set_implementation(wl_resource_create(client, &wl_surface_interface, 1, id), &kRequests,
                                   &of(compositor), nullptr);
  }

  void commit() {
    wl_shm_buffer* buffer = wl_shm_buffer_get(attached_);
    const std::lock_guard lock(mutex_);
    shown_.clear();
    if (attached_ == held_) return;
    for (int32_t y = 0; y < wl_shm_buffer_get_height(buffer); ++y) {
      const auto* row =
          static_cast<uint32_t*>(wl_shm_buffer_get_data(buffer)) + y * wl_shm_buffer_get_stride(buffer) / 4;
      shown_.insert(shown_.end(), row, row + wl_shm_buffer_get_width(buffer));
    }
    if (wl_resource* last = std::exchange(held_, attached_)) wl_buffer_send_release(last);
    format = wl_shm_buffer_get_format(buffer);
    if (callback_ != nullptr) wl_event_source_timer_update(timer_, frameTime);
  }

  static int askForNext(void* self) {
    wl_resource* callback = std::exchange(static_cast<Compositor*>(self)->callback_, nullptr);
    wl_callback_send_done(callback, 0);
    wl_resource_destroy(callback);
    return 0;
  }

  wl_display* server_ = wl_display_create();
  wl_listener departure_{};
  wl_event_source* timer_ = nullptr;
  int socket_ = -1;
  wl_resource* attached_ = nullptr;
  wl_resource* held_ = nullptr;
  wl_resource* callback_ = nullptr;
  std::mutex mutex_;
  Words shown_;
  std::thread thread_;
};

struct Window : Gpu {
  using Gpu::Gpu;

  VkSurfaceKHR makeSurface() {
    CHECK(vkGetPhysicalDeviceWaylandPresentationSupportKHR(physicalDevice, 0, compositor.display) == VK_TRUE);
    const VkWaylandSurfaceCreateInfoKHR info{VK_STRUCTURE_TYPE_WAYLAND_SURFACE_CREATE_INFO_KHR, nullptr, 0,
                                             compositor.display, compositor.surface};
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    REQUIRE_VK(vkCreateWaylandSurfaceKHR(instance, &info, nullptr, &surface));
    return surface;
  }

  void checkShows(VkExtent2D extent) {
    chain.resize(extent);
    for (const uint32_t color : {0x102030, 0x405060, 0x708090}) {
      CHECK(chain.show(color) == VK_SUCCESS);
      CHECK(compositor.shown() == picture(extent, color));
    }
  }

  Compositor compositor;
  Chain chain{*this, makeSurface()};
};

TEST_CASE_FIXTURE(Window, "Wayland shows each picture, of any size, in a buffer that the compositor does not hold") {
  for (const VkPresentModeKHR mode : {VK_PRESENT_MODE_FIFO_KHR, VK_PRESENT_MODE_MAILBOX_KHR}) {
    chain.mode = mode;
    checkShows({13, 7});
    checkShows({40, 21});
  }
}

TEST_CASE_FIXTURE(Window, "in FIFO mode a picture waits until the Wayland compositor asks for it") {
  compositor.frameTime = 20;
  checkShows({13, 7});
  CHECK(!compositor.wasOverrun);
}

TEST_CASE_FIXTURE(Window, "a hidden Wayland window does not stop the queue") {
  compositor.frameTime = 0;
  checkShows({13, 7});
  CHECK(compositor.wasOverrun);
}

TEST_CASE_FIXTURE(Window, "a Wayland window is see-through only if its swapchain asks for that") {
  checkShows({13, 7});
  CHECK(compositor.format == WL_SHM_FORMAT_XRGB8888);
  chain.alpha = VK_COMPOSITE_ALPHA_PRE_MULTIPLIED_BIT_KHR;
  checkShows({13, 7});
  CHECK(compositor.format == WL_SHM_FORMAT_ARGB8888);
}

TEST_CASE_FIXTURE(Window, "when the Wayland compositor goes, the surface is lost and the device is not") {
  checkShows({13, 7});
  compositor.hangUp();
  CHECK(chain.show(1) == VK_ERROR_SURFACE_LOST_KHR);
  CHECK(takeMessages() == std::vector<std::string>{"the connection to the Wayland compositor is gone"});
}

TEST_CASE("a picture is committed to Wayland inside the call, which does not wait for work that is not its own") {
  Window window({}, false);  // The layer follows the queue on a thread of its own, and waits for that.
  window.chain.resize({13, 7});
  VkSemaphore drawn = window.make(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
  for (uint32_t color = 0; VkSemaphore wait : {drawn, VkSemaphore{}}) {
    REQUIRE_VK(window.chain.prepare(++color));
    CHECK(returnsWhileQueueIsBlocked(window, wait, [&] {
      CHECK(window.chain.present(wait) == VK_SUCCESS);
      CHECK(window.compositor.shown() == picture({13, 7}, color));
    }));
  }
}

}  // namespace
}  // namespace lanewise::test
