# A toolchain file for binaries that need no more than glibc 2.28. tools/package builds with it.
include(${CMAKE_CURRENT_LIST_DIR}/../target/x86_64/platform.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES LANEWISE_DOWNLOADS)
set(LANEWISE_PORTABLE ON)

lanewise_conda_prefix(toolchain sysroot_linux-64=2.28=h4ee821c_9 kernel-headers_linux-64=4.18.0=he073ed8_9
  libstdcxx-devel_linux-64=15.3.0=hb2c5482_107 libgcc-devel_linux-64=15.3.0=h2b852eb_107 libgcc=15.3.0=h3363355_7
  libstdcxx=15.3.0=h934c35e_7)
# Debian's LLVM calls functions of a later glibc. conda-forge's CMake files insist on the tools and the shared library.
lanewise_conda_prefix(LANEWISE_LLVM llvmdev=22.1.2=h3b15d91_0 llvm-tools=22.1.2=hb700be7_0 llvm-tools-22=22.1.2
  libllvm22=22.1.2=hf7376ad_0)
lanewise_conda_prefix(LANEWISE_LOADER libvulkan-loader=1.4.357.0=h0e34353_2)
set(LLVM_DIR ${LANEWISE_LLVM}/lib/cmake/llvm)

set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22)
# Debian's headers come last, so they serve only for what the system root lacks: CLI11, fmt, xcb and so on.
set(triple x86_64-conda-linux-gnu)
string(JOIN " " CMAKE_C_FLAGS_INIT --sysroot=${toolchain}/${triple}/sysroot
  --gcc-install-dir=${toolchain}/lib/gcc/${triple}/15.3.0 -idirafter /usr/include -pthread)
set(CMAKE_CXX_FLAGS_INIT ${CMAKE_C_FLAGS_INIT})
set(CMAKE_EXE_LINKER_FLAGS_INIT "-fuse-ld=lld -L${toolchain}/lib -Wl,--allow-shlib-undefined")
set(CMAKE_SHARED_LINKER_FLAGS_INIT "-fuse-ld=lld -L${toolchain}/lib -static-libstdc++")
# An old libgcc_s lacks the conversions of halves, so the archive comes before it.
set(CMAKE_CXX_STANDARD_LIBRARIES_INIT -lgcc)

# Debian's archives of these C libraries fit any glibc.
set(CMAKE_LIBRARY_ARCHITECTURE x86_64-linux-gnu)
set(ZLIB_LIBRARY /usr/lib/x86_64-linux-gnu/libz.a CACHE FILEPATH "")
set(zstd_LIBRARY /usr/lib/x86_64-linux-gnu/libzstd.a CACHE FILEPATH "")
set(LANEWISE_ZSTD ${zstd_LIBRARY} CACHE FILEPATH "")
set(Vulkan_LIBRARY ${LANEWISE_LOADER}/lib/libvulkan.so.1 CACHE FILEPATH "")
