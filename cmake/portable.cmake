# A toolchain file for binaries that need no more than the family's oldest glibc. tools/package builds with it, for this
# machine or for the family LANEWISE_FAMILY.
set(LANEWISE_PORTABLE ON)
set(family ${CMAKE_HOST_SYSTEM_PROCESSOR})
if(LANEWISE_FAMILY)
  set(family ${LANEWISE_FAMILY})
  include(${CMAKE_CURRENT_LIST_DIR}/cross.cmake)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/../target/${family}/platform.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LANEWISE_DOWNLOADS LANEWISE_FAMILY)

set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-fuse-ld=lld -static-libstdc++")
# An old libgcc_s lacks the conversions of halves, so the archive comes before it.
set(CMAKE_CXX_STANDARD_LIBRARIES_INIT -lgcc)

# Debian's archives of these C libraries fit any glibc.
set(CMAKE_LIBRARY_ARCHITECTURE ${family}-linux-gnu)
set(debian ${CMAKE_SYSROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
set(ZLIB_LIBRARY ${debian}/libz.a CACHE FILEPATH "")
set(zstd_LIBRARY ${debian}/libzstd.a CACHE FILEPATH "")
set(LANEWISE_ZSTD ${zstd_LIBRARY} CACHE FILEPATH "")

if(NOT LANEWISE_PINNED_TOOLCHAIN)
  set(Vulkan_LIBRARY ${debian}/libvulkan.so.1 CACHE FILEPATH "")
  return()
endif()

lanewise_conda_prefix(toolchain ${LANEWISE_PINNED_TOOLCHAIN})
# Debian's LLVM calls functions of a later glibc. conda-forge's CMake files insist on the tools and the shared library.
lanewise_conda_prefix(LANEWISE_LLVM ${LANEWISE_PINNED_LLVM})
lanewise_conda_prefix(LANEWISE_LOADER ${LANEWISE_PINNED_LOADER})
set(LLVM_DIR ${LANEWISE_LLVM}/lib/cmake/llvm)
set(Vulkan_LIBRARY ${LANEWISE_LOADER}/lib/libvulkan.so.1 CACHE FILEPATH "")

# Debian's headers come last, so they serve only for what the system root lacks: CLI11, fmt, xcb and so on.
set(triple ${family}-conda-linux-gnu)
string(JOIN " " CMAKE_C_FLAGS_INIT --sysroot=${toolchain}/${triple}/sysroot
  --gcc-install-dir=${toolchain}/lib/gcc/${triple}/15.3.0 -idirafter /usr/include -pthread)
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld -L${toolchain}/lib -Wl,--allow-shlib-undefined")
string(APPEND CMAKE_SHARED_LINKER_FLAGS_INIT " -L${toolchain}/lib")
