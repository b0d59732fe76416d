# How CPack makes the .deb and the tarball of what is installed. tools/package runs it.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME lanewise)
set(CPACK_PACKAGE_FILE_NAME lanewise-${PROJECT_VERSION}-linux-x86_64)
set(CPACK_PACKAGE_CONTACT "The Lanewise project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Vulkan driver that runs on the CPU")
set(CPACK_PACKAGE_DESCRIPTION "The driver, the lanewise command, which runs, checks and compares workloads,
and a library that runs compute shaders from C++ without Vulkan.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= 2.28), libgcc-s1 | libgcc1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan1)
set(CPACK_DEBIAN_PACKAGE_PROVIDES vulkan-icd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libwayland-client0, libx11-xcb1, libxcb-present0, libxcb-randr0, libxcb-shm0, vulkan-validationlayers")
include(CPack)
