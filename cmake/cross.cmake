# A toolchain file that builds for the family LANEWISE_FAMILY against Debian's libraries for it, and runs what it builds
# under qemu. tools/cross builds with it.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LANEWISE_DOWNLOADS LANEWISE_FAMILY)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${LANEWISE_FAMILY})
include(${CMAKE_CURRENT_LIST_DIR}/../target/${LANEWISE_FAMILY}/platform.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)

# The libraries among the packages of tools/packages.txt, lavapipe, the validation layer, and what g++ would bring.
file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/../target/${LANEWISE_FAMILY}/packages.txt family_packages REGEX "^[a-z]")
lanewise_debian_prefix(CMAKE_SYSROOT system ${family_packages}
  doctest-dev libcli11-dev libfmt-dev libpng-dev libstdc++-12-dev libvulkan-dev libwayland-dev libx11-dev libx11-xcb1
  libxcb-present-dev libxcb-randr0-dev libxcb-shm0-dev libxsimd-dev libxxhash-dev libzstd-dev llvm-22-dev
  mesa-vulkan-drivers nlohmann-json3-dev vulkan-validationlayers zlib1g-dev)
set(CMAKE_LIBRARY_ARCHITECTURE ${LANEWISE_FAMILY}-linux-gnu)
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind IN ITEMS LIBRARY INCLUDE PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_C_COMPILER_TARGET ${CMAKE_LIBRARY_ARCHITECTURE})
set(CMAKE_CXX_COMPILER_TARGET ${CMAKE_LIBRARY_ARCHITECTURE})
set(CMAKE_EXE_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_SHARED_LINKER_FLAGS_INIT -fuse-ld=lld)
set(CMAKE_STRIP llvm-strip-22)

# By its path, since some tests change PATH.
find_program(LANEWISE_QEMU qemu-${LANEWISE_FAMILY} REQUIRED)
set(CMAKE_CROSSCOMPILING_EMULATOR
  ${CMAKE_CURRENT_LIST_DIR}/emulate ${LANEWISE_QEMU} ${LANEWISE_EMULATED_CPU} ${CMAKE_SYSROOT})
