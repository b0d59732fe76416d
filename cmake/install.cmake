# What `cmake --install` installs. No installed file holds the prefix, so the whole can be moved.
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
install(TARGETS lanewise lanewise_driver)
install(FILES ${PROJECT_BINARY_DIR}/to_install/lanewise_icd.json DESTINATION ${CMAKE_INSTALL_DATADIR}/vulkan/icd.d)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/lanewise)

set(documents ${CMAKE_INSTALL_DATADIR}/doc/lanewise)
install(FILES README.md CONTRIBUTING.md DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents})

# The Debian packages whose code or tables are linked in ask that their notices travel along.
foreach(package IN ITEMS
    glslang-dev libcli11-dev libfmt-dev libpng-dev libvulkan-dev libwayland-dev libxcb-shm0-dev libxsimd-dev
    libxxhash-dev llvm-22-dev nlohmann-json3-dev spirv-headers spirv-tools)
  install(FILES /usr/share/doc/${package}/copyright RENAME ${package} DESTINATION ${documents}/notices)
endforeach()
install(FILES /usr/share/common-licenses/Apache-2.0 DESTINATION ${documents}/notices)  # Several refer to it.

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME embed)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Lanewise)
install(TARGETS lanewise_embed_library EXPORT Lanewise FILE_SET HEADERS)
install(EXPORT Lanewise NAMESPACE Lanewise:: FILE LanewiseConfig.cmake DESTINATION ${package})
write_basic_package_version_file(to_install/LanewiseConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/to_install/LanewiseConfigVersion.cmake DESTINATION ${package})
