file(GLOB family_sources CONFIGURE_DEPENDS ${LANEWISE_TARGET_DIR}/quick/*.cpp)
lanewise_layer(quick USES interpreter passes abi LIBRARIES lanewise_target SOURCES ${family_sources})
