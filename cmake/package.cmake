# How CPack makes the .deb and the tarball of what is installed. tools/package runs it.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME lanewise)
set(CPACK_PACKAGE_FILE_NAME lanewise-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The Lanewise project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Vulkan driver that runs on the CPU")
set(CPACK_PACKAGE_DESCRIPTION "The driver, the lanewise command, which runs, checks and compares workloads,
and a library that runs compute shaders from C++ without Vulkan.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE ${LANEWISE_DEBIAN_ARCHITECTURE})
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${LANEWISE_OLDEST_GLIBC}), libgcc-s1 | libgcc1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS libvulkan1)
set(CPACK_DEBIAN_PACKAGE_PROVIDES vulkan-icd)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "libwayland-client0, libx11-xcb1, libxcb-present0, libxcb-randr0, libxcb-shm0, vulkan-validationlayers")
include(CPack)

# What packaging/wrap needs to know of the build.
file(CONFIGURE OUTPUT to_install/package.sh CONTENT "version=${PROJECT_VERSION} family=${CMAKE_SYSTEM_PROCESSOR}
glibc=${LANEWISE_OLDEST_GLIBC} npm_cpu=${LANEWISE_NPM_CPU}\n")
