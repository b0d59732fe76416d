# What others call this family, and the builds of conda-forge's packages that are pinned for it.
set(LANEWISE_DEBIAN_ARCHITECTURE amd64)
set(LANEWISE_CONDA_PLATFORM linux-64)
set(LANEWISE_NPM_CPU x64)

set(LANEWISE_PINNED_CXX_RUNTIME libstdcxx=16.2.0=h934c35e_7)
set(LANEWISE_PINNED_TOOLS spirv-tools=2026.4=h7148c6a_0 glslang=16.6.0=h980caa0_0)
set(LANEWISE_PINNED_LAYER vulkan-validation-layers=1.4.341.0=h95c1ebc_0)

# What cmake/portable.cmake builds the packages with, and the glibc that they need.
set(LANEWISE_OLDEST_GLIBC 2.28)
set(LANEWISE_PINNED_TOOLCHAIN sysroot_linux-64=2.28=h4ee821c_9 kernel-headers_linux-64=4.18.0=he073ed8_9
  libstdcxx-devel_linux-64=15.3.0=hb2c5482_107 libgcc-devel_linux-64=15.3.0=h2b852eb_107 libgcc=15.3.0=h3363355_7
  libstdcxx=15.3.0=h934c35e_7)
set(LANEWISE_PINNED_LLVM llvmdev=22.1.2=h3b15d91_0 llvm-tools=22.1.2=hb700be7_0 llvm-tools-22=22.1.2
  libllvm22=22.1.2=hf7376ad_0)
set(LANEWISE_PINNED_LOADER libvulkan-loader=1.4.357.0=h0e34353_2)

# A level above the baseline that any machine which runs the tests has, and the CPU that qemu emulates.
set(LANEWISE_COMMON_LEVEL avx2)
set(LANEWISE_EMULATED_CPU max)
