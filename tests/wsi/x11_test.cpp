#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

#include "tests/wsi/chain.h"

// Xlib's macros come last, and Vulkan's headers need its types.
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <xcb/present.h>
#include <xcb/randr.h>
#include <xcb/xcb.h>
//
#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>

namespace lanewise::test {
namespace {

/// An X server of the test's own, with one window.
class Screen {
 public:
  explicit Screen(bool sharesMemory) {
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    const std::string reportTo = std::to_string(ends[1]);
    const char* arguments[] = {
        "Xvfb",      "-displayfd", reportTo.c_str(), "-screen",    "0",   "64x64x24",
        "-nolisten", "tcp",        "-terminate",     "-extension", "GLX", sharesMemory ? "+extension" : "-extension",
        "MIT-SHM",   nullptr};
    REQUIRE(posix_spawnp(&server_, "Xvfb", nullptr, nullptr, const_cast<char**>(arguments), environ) == 0);
    close(ends[1]);
    for (char digit = 0; read(ends[0], &digit, 1) == 1 && digit != '\n';) name += digit;
    close(ends[0]);
    display = XOpenDisplay(name.c_str());
    REQUIRE(display != nullptr);
    window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 13, 7, 0, 0, 0);
    XMapWindow(display, window);
    XSync(display, False);
  }

  ~Screen() {
    XCloseDisplay(display);
    kill(server_, SIGTERM);
    waitpid(server_, nullptr, 0);
  }

  Screen(const Screen&) = delete;
  Screen& operator=(const Screen&) = delete;

  Words pixels(VkExtent2D extent) const {
    XImage* image = XGetImage(display, window, 0, 0, extent.width, extent.height, AllPlanes, ZPixmap);
    Words colors(size_t{extent.width} * extent.height);
    for (int i = 0; uint32_t& color : colors) {
      color = XGetPixel(image, i % image->width, i / image->width);
      ++i;
    }
    XDestroyImage(image);
    return colors;
  }

  std::string name = ":";
  Display* display = nullptr;
  Window window = 0;

 private:
  pid_t server_ = 0;
};

bool hasSharedMemory() {
  std::string maps;
  std::getline(std::ifstream("/proc/self/maps"), maps, '\0');
  return maps.find("memfd:lanewise") != std::string::npos;
}

void checkShowsAndResizes(Gpu& gpu, const Screen& screen, VkSurfaceKHR surface, bool sharesMemory) {
  Chain chain(gpu, surface);
  CHECK(chain.surfaceExtent() == Words{13, 7});
  chain.resize({13, 7});
  CHECK(hasSharedMemory() == sharesMemory);
  for (const uint32_t color : {0x102030, 0x405060, 0x708090}) {
    CHECK(chain.show(color) == VK_SUCCESS);
    CHECK(screen.pixels({13, 7}) == picture({13, 7}, color));
  }

  XResizeWindow(screen.display, screen.window, 40, 21);
  XSync(screen.display, False);
  CHECK(chain.show(1) == VK_SUBOPTIMAL_KHR);
  CHECK(chain.surfaceExtent() == Words{40, 21});
  chain.resize({40, 21});
  CHECK(chain.show(0xA0B0C0) == VK_SUCCESS);
  CHECK(screen.pixels({40, 21}) == picture({40, 21}, 0xA0B0C0));

  XDestroyWindow(screen.display, screen.window);
  XSync(screen.display, False);
  CHECK(chain.show(1) == VK_ERROR_SURFACE_LOST_KHR);
  CHECK(gpu.takeMessages() == std::vector<std::string>{"the X window or its connection is gone"});
}

TEST_CASE_FIXTURE(Gpu, "an Xlib window shows each picture and follows a resize, with or without shared memory") {
  for (const bool sharesMemory : {true, false}) {
    const Screen screen(sharesMemory);
    const VkXlibSurfaceCreateInfoKHR info{VK_STRUCTURE_TYPE_XLIB_SURFACE_CREATE_INFO_KHR, nullptr, 0, screen.display,
                                          screen.window};
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    REQUIRE_VK(vkCreateXlibSurfaceKHR(instance, &info, nullptr, &surface));
    checkShowsAndResizes(*this, screen, surface, sharesMemory);
  }
}

TEST_CASE_FIXTURE(Gpu, "an xcb window shows each picture and follows a resize") {
  const Screen screen(true);
  xcb_connection_t* connection = xcb_connect(screen.name.c_str(), nullptr);
  const VkXcbSurfaceCreateInfoKHR info{VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, nullptr, 0, connection,
                                       static_cast<xcb_window_t>(screen.window)};
  VkSurfaceKHR surface = VK_NULL_HANDLE;
  REQUIRE_VK(vkCreateXcbSurfaceKHR(instance, &info, nullptr, &surface));
  checkShowsAndResizes(*this, screen, surface, true);
  xcb_disconnect(connection);
}

TEST_CASE_FIXTURE(Gpu, "the queue presents to the screen's visual, and not to one that the server lacks") {
  const Screen screen(true);
  xcb_connection_t* connection = xcb_connect(screen.name.c_str(), nullptr);
  const xcb_visualid_t root = xcb_setup_roots_iterator(xcb_get_setup(connection)).data->root_visual;
  for (const xcb_visualid_t visual : {root, xcb_visualid_t{0xfffffff}}) {
    const VkBool32 expected = visual == root ? VK_TRUE : VK_FALSE;
    CHECK(vkGetPhysicalDeviceXcbPresentationSupportKHR(physicalDevice, 0, connection, visual) == expected);
    CHECK(vkGetPhysicalDeviceXlibPresentationSupportKHR(physicalDevice, 0, screen.display, visual) == expected);
  }
  xcb_disconnect(connection);
}

/// A window on a connection that also hears of the vertical blanks that the driver asks for.
struct XcbWindow : Gpu {
  XcbWindow() : Gpu({}, false) {
    xcb_present_select_input(connection, xcb_generate_id(connection), window, XCB_PRESENT_EVENT_MASK_COMPLETE_NOTIFY);
  }
  ~XcbWindow() { xcb_disconnect(connection); }

  VkSurfaceKHR makeSurface() {
    const VkXcbSurfaceCreateInfoKHR info{VK_STRUCTURE_TYPE_XCB_SURFACE_CREATE_INFO_KHR, nullptr, 0, connection, window};
    VkSurfaceKHR surface = VK_NULL_HANDLE;
    REQUIRE_VK(vkCreateXcbSurfaceKHR(instance, &info, nullptr, &surface));
    return surface;
  }

  void giveScreenARefreshRate() const {
    const xcb_randr_mode_info_t mode{
        .width = 64, .height = 64, .dot_clock = 60 * 64 * 64, .htotal = 64, .vtotal = 64, .name_len = 4};
    std::free(
        xcb_randr_create_mode_reply(connection, xcb_randr_create_mode(connection, window, mode, 4, "test"), nullptr));
  }

  /// The numbers of the vertical blanks that the server has told of by the time that the last picture is shown.
  std::set<uint64_t> blanksDuring(uint32_t pictures, VkPresentModeKHR mode) {
    Chain chain(*this, makeSurface());
    chain.mode = mode;
    chain.resize({13, 7});
    for (uint32_t color = 0; color < pictures; ++color) CHECK(chain.show(color) == VK_SUCCESS);
    CHECK(screen.pixels({13, 7}) == picture({13, 7}, pictures - 1));
    std::set<uint64_t> blanks;
    while (xcb_generic_event_t* event = xcb_poll_for_event(connection)) {
      blanks.insert(uint64_t{reinterpret_cast<xcb_present_complete_notify_event_t*>(event)->msc});
      std::free(event);
    }
    return blanks;
  }

  Screen screen{true};
  xcb_connection_t* connection = xcb_connect(screen.name.c_str(), nullptr);
  xcb_window_t window = screen.window;
};

TEST_CASE_FIXTURE(XcbWindow, "FIFO shows one picture in each vertical blank, if the X screen has a refresh rate") {
  CHECK(blanksDuring(8, VK_PRESENT_MODE_FIFO_KHR).empty());
  giveScreenARefreshRate();
  CHECK(blanksDuring(8, VK_PRESENT_MODE_IMMEDIATE_KHR).empty());
  CHECK(blanksDuring(8, VK_PRESENT_MODE_FIFO_KHR).size() >= 7);
}

TEST_CASE_FIXTURE(XcbWindow, "a paced window that is destroyed loses its surface, and does not stop the queue") {
  giveScreenARefreshRate();
  Chain chain(*this, makeSurface());
  chain.resize({13, 7});
  CHECK(chain.show(1) == VK_SUCCESS);
  XDestroyWindow(screen.display, screen.window);
  XSync(screen.display, False);
  CHECK(chain.show(2) == VK_ERROR_SURFACE_LOST_KHR);
  CHECK(takeMessages().size() == 1);
}

TEST_CASE_FIXTURE(XcbWindow, "an X window has one swapchain, even through two surfaces") {
  Chain first(*this, makeSurface());
  first.resize({13, 7});
  VkSwapchainKHR second = VK_NULL_HANDLE;
  CHECK(Chain(*this, makeSurface()).create({13, 7}, VK_NULL_HANDLE, second) == VK_ERROR_NATIVE_WINDOW_IN_USE_KHR);
  CHECK(takeMessages().size() == 1);
}

}  // namespace
}  // namespace lanewise::test
