lanewise_test(wsi lanewise_test_vulkan xcb xcb-present xcb-randr X11 wayland-client wayland-server)
