# What others call this family, and the builds of conda-forge's packages that are pinned for it.
set(LANEWISE_DEBIAN_ARCHITECTURE amd64)
set(LANEWISE_CONDA_PLATFORM linux-64)

set(LANEWISE_PINNED_CXX_RUNTIME libstdcxx=16.2.0=h934c35e_7)
set(LANEWISE_PINNED_TOOLS spirv-tools=2026.4=h7148c6a_0 glslang=16.6.0=h980caa0_0)
set(LANEWISE_PINNED_LAYER vulkan-validation-layers=1.4.341.0=h95c1ebc_0)
