#include "runtime/wsi/x11.h"

#include <sys/socket.h>

#include <cstring>
#include <span>
#include <vector>

#include "runtime/exec/host_memory.h"
#include "runtime/exec/shared_memory.h"
#include "runtime/wsi/x11_pacer.h"
#include "runtime/wsi/xcb_library.h"

namespace lanewise::wsi {
namespace {

constexpr uint32_t kPixelBytes = 4;
constexpr const char* kWindowGone = "the X window or its connection is gone";

const XcbLibrary& xcb() {
  if (!library<XcbLibrary>().isLoaded()) throw OutputLost("X11 surfaces need libxcb.so.1, which could not be loaded");
  return library<XcbLibrary>();
}

const XcbShmLibrary& shm() { return library<XcbShmLibrary>(); }

struct Drawable {
  bool succeeded(xcb_void_cookie_t request) const { return xcb().succeeded(connection, request); }

  template <typename Cookie, typename Reply>
  Reply ask(Cookie (*request)(xcb_connection_t*, xcb_window_t),
            Reply* (*await)(xcb_connection_t*, Cookie, xcb_generic_error_t**)) const {
    xcb_generic_error_t* error = nullptr;
    const auto reply = owned(await(connection, request(connection, window), &error));
    if (owned(error) != nullptr || reply == nullptr) throw OutputLost(kWindowGone);
    return *reply;
  }

  xcb_get_geometry_reply_t geometry() const { return ask(xcb().xcb_get_geometry, xcb().xcb_get_geometry_reply); }

  /// A file descriptor can only be sent over a local socket. Trying elsewhere would close the connection.
  bool canShareMemory() const {
    sockaddr_storage address{};
    socklen_t length = sizeof address;
    getsockname(xcb().xcb_get_file_descriptor(connection), reinterpret_cast<sockaddr*>(&address), &length);
    return address.ss_family == AF_UNIX && xcb().hasExtension(connection, shm().xcb_shm_id);
  }

  xcb_connection_t* connection;
  xcb_window_t window;
};

/// Memory that the server reads directly. It is null if the server would not attach it.
class SharedPixels {
 public:
  SharedPixels(const Drawable& drawable, size_t bytes) : drawable_(drawable) {
    if (!drawable.canShareMemory()) return;
    // xcb closes the file once it is sent.
    const int file = exec::File::duplicate(memory_.emplace(bytes).file()).release();
    const xcb_shm_seg_t segment = xcb().xcb_generate_id(drawable.connection);
    if (drawable.succeeded(shm().xcb_shm_attach_fd_checked(drawable.connection, segment, file, 1))) segment_ = segment;
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): only the first use of xcb can throw.
  ~SharedPixels() {
    if (segment_ != XCB_NONE) drawable_.succeeded(shm().xcb_shm_detach_checked(drawable_.connection, segment_));
  }

  SharedPixels(const SharedPixels&) = delete;
  SharedPixels& operator=(const SharedPixels&) = delete;

  std::byte* data() const { return segment_ != XCB_NONE ? memory_->bytes().data() : nullptr; }
  xcb_shm_seg_t segment() const { return segment_; }

 private:
  Drawable drawable_;
  std::optional<exec::SharedMemory> memory_;
  xcb_shm_seg_t segment_ = XCB_NONE;
};

class X11Frame final : public Frame {
 public:
  X11Frame(const Drawable& drawable, const FrameLayout& layout, std::shared_ptr<X11Pacer> pacer)
      : drawable_(drawable),
        pacer_(std::move(pacer)),
        layout_(layout),
        depth_(drawable.geometry().depth),
        shared_(drawable, layout.bytes + exec::HostMemory::kSlackBytes),
        unshared_(shared_.data() != nullptr ? 0 : layout.bytes),
        context_(xcb().xcb_generate_id(drawable.connection)) {
    check(xcb().xcb_create_gc_checked(drawable.connection, context_, drawable.window, 0, nullptr));
  }

  // NOLINTNEXTLINE(bugprone-exception-escape): only the first use of xcb can throw.
  ~X11Frame() override {
    drawable_.succeeded(library<XcbLibrary>().xcb_free_gc_checked(drawable_.connection, context_));
  }

  std::byte* pixels() override { return shared_.data() != nullptr ? shared_.data() : unshared_.data(); }

  void show(bool paced) override {
    if (paced && pacer_) pacer_->pace();
    if (shared_.data() == nullptr) return sendRows();
    const auto [width, height, depth] = layout_.extent;
    check(shm().xcb_shm_put_image_checked(drawable_.connection, drawable_.window, context_,
                                          layout_.rowPitch / kPixelBytes, height, 0, 0, width, height, 0, 0, depth_,
                                          XCB_IMAGE_FORMAT_Z_PIXMAP, 0, shared_.segment(), 0));
  }

 private:
  void check(xcb_void_cookie_t request) const {
    if (!drawable_.succeeded(request)) throw OutputLost(kWindowGone);
  }

  /// As many rows at a time as fit in a request, without their padding.
  void sendRows() {
    constexpr size_t kHeaderBytes = 32;
    const auto [width, height, depth] = layout_.extent;
    const size_t rowBytes = size_t{width} * kPixelBytes;
    const size_t requestBytes = size_t{xcb().xcb_get_maximum_request_length(drawable_.connection)} * 4;
    if (requestBytes < kHeaderBytes + rowBytes) throw OutputLost(kWindowGone);
    const size_t mostRows = std::min<size_t>((requestBytes - kHeaderBytes) / rowBytes, height);
    std::vector<uint8_t> packed(mostRows * rowBytes);
    for (size_t top = 0; top < height; top += mostRows) {
      const size_t rows = std::min(mostRows, height - top);
      for (size_t row = 0; row < rows; ++row) {
        std::memcpy(&packed[row * rowBytes], pixels() + (top + row) * layout_.rowPitch, rowBytes);
      }
      check(xcb().xcb_put_image_checked(drawable_.connection, XCB_IMAGE_FORMAT_Z_PIXMAP, drawable_.window, context_,
                                        width, rows, 0, static_cast<int16_t>(top), 0, depth_, rows * rowBytes,
                                        packed.data()));
    }
  }

  Drawable drawable_;
  std::shared_ptr<X11Pacer> pacer_;
  FrameLayout layout_;
  uint8_t depth_;
  SharedPixels shared_;
  exec::HostMemory unshared_;
  xcb_gcontext_t context_;
};

class X11Output final : public Output {
 public:
  explicit X11Output(const Drawable& drawable) : drawable_(drawable) {}

  WindowId window() const override { return {drawable_.connection, drawable_.window}; }

  bool canShowFrames() override {
    const auto attributes = drawable_.ask(xcb().xcb_get_window_attributes, xcb().xcb_get_window_attributes_reply);
    return wsi::canShowFrames(drawable_.connection, attributes.visual);
  }

  std::optional<abi::Extent> extent() override {
    const xcb_get_geometry_reply_t geometry = drawable_.geometry();
    return abi::Extent{geometry.width, geometry.height};
  }

  Alpha alpha() override { return drawable_.geometry().depth == 32 ? Alpha::Blended : Alpha::Ignored; }

  std::unique_ptr<Frame> makeFrame(const FrameLayout& layout) override {
    std::shared_ptr<X11Pacer> pacer = pacer_.lock();
    if (!pacer) pacer_ = pacer = X11Pacer::of(drawable_.connection, drawable_.window);
    return std::make_unique<X11Frame>(drawable_, layout, pacer);
  }

 private:
  Drawable drawable_;
  std::weak_ptr<X11Pacer> pacer_;
};

}  // namespace

xcb_connection_t* connectionOf(Display* display) {
  const auto& bridge = library<XlibBridgeLibrary>();
  if (!bridge.isLoaded()) throw OutputLost("Xlib surfaces need libX11-xcb.so.1, which could not be loaded");
  return bridge.connectionOf(display);
}

bool canShowFrames(xcb_connection_t* connection, xcb_visualid_t visual) {
  const XcbLibrary& x = xcb();
  if (x.xcb_connection_has_error(connection) != 0) return false;
  for (auto screen = x.xcb_setup_roots_iterator(x.xcb_get_setup(connection)); screen.rem != 0;
       x.xcb_screen_next(&screen)) {
    for (auto depth = x.xcb_screen_allowed_depths_iterator(screen.data); depth.rem != 0; x.xcb_depth_next(&depth)) {
      for (const xcb_visualtype_t& type : std::span(x.xcb_depth_visuals(depth.data), depth.data->visuals_len)) {
        if (type.visual_id != visual) continue;
        return type.red_mask == 0xFF0000 && type.green_mask == 0xFF00 && type.blue_mask == 0xFF;
      }
    }
  }
  return false;
}

std::unique_ptr<Output> makeX11Output(xcb_connection_t* connection, xcb_window_t window) {
  return std::make_unique<X11Output>(Drawable{connection, window});
}

}  // namespace lanewise::wsi
