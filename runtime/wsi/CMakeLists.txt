# Only the window systems' headers are needed here. Their libraries are loaded when a surface asks for them.
lanewise_layer(wsi USES exec LIBRARIES ${CMAKE_DL_LIBS} Vulkan::Headers)
