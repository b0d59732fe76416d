lanewise_test(wsi lanewise_test_vulkan xcb X11 wayland-client wayland-server)
