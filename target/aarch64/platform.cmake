# What others call this family, and the builds of conda-forge's packages that are pinned for it.
set(LANEWISE_DEBIAN_ARCHITECTURE arm64)
set(LANEWISE_CONDA_PLATFORM linux-aarch64)
set(LANEWISE_NPM_CPU arm64)

# No build of Khronos' tools or layer is pinned, so those come from Debian 14.
set(LANEWISE_PINNED_CXX_RUNTIME libstdcxx=16.2.0=hef695bb_7)

# Nor is a toolchain or LLVM, so the packages are built with Debian 12's.
set(LANEWISE_OLDEST_GLIBC 2.36)

# A level above the baseline that any machine which runs the tests has, and the CPU that qemu emulates. Its default
# authenticates pointers, which takes most of the time.
set(LANEWISE_COMMON_LEVEL dotprod)
set(LANEWISE_EMULATED_CPU neoverse-n1)
