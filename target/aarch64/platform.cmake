# What others call this family, and the builds of conda-forge's packages that are pinned for it.
set(LANEWISE_DEBIAN_ARCHITECTURE arm64)
set(LANEWISE_CONDA_PLATFORM linux-aarch64)

# No build of Khronos' tools or layer is pinned, so those come from Debian 14.
set(LANEWISE_PINNED_CXX_RUNTIME libstdcxx=16.2.0=hef695bb_7)
