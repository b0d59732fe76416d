# Khronos' headers, registry and tools, at pinned versions from conda-forge. docs/installing.md describes the set-up.
include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)

# The tools are newer than the headers, and conda allows only equals in one prefix.
lanewise_conda_prefix(LANEWISE_HEADERS PLATFORM linux-64  # Headers serve any CPU.
  libvulkan-headers=1.4.341.0=h171cf75_0 spirv-headers=1.4.350.0=hb700be7_0)
# The tools need a later C++ runtime than some of the systems that the packages run on.
lanewise_conda_prefix(LANEWISE_CXX_RUNTIME ${LANEWISE_PINNED_CXX_RUNTIME})
if(LANEWISE_PINNED_TOOLS)
  lanewise_conda_prefix(LANEWISE_TOOLS ${LANEWISE_PINNED_TOOLS})
else()
  include(${CMAKE_CURRENT_LIST_DIR}/debian_tools.cmake)
  lanewise_debian_tools(LANEWISE_TOOLS)
  # A program that links them has to run on this.
  set(LANEWISE_SHADER_RUNTIME ${LANEWISE_TOOLS}/lib/libstdc++.so.6)
endif()

# A script that imports vk_registry is run by the first of these, and depends on the second.
set(registry ${LANEWISE_HEADERS}/share/vulkan/registry)
set(LANEWISE_REGISTRY_PYTHON
  ${CMAKE_COMMAND} -E env PYTHONPATH=${CMAKE_CURRENT_LIST_DIR}:${registry} ${Python3_EXECUTABLE} -B)
set(newer ${CMAKE_CURRENT_LIST_DIR}/vk_newer.py ${CMAKE_CURRENT_LIST_DIR}/newer_extensions.toml)
set(LANEWISE_REGISTRY_FILES ${CMAKE_CURRENT_LIST_DIR}/vk_registry.py ${newer} ${registry}/vk.xml)

# Vulkan's headers, with the extensions that are newer than they are. They include each other from their own folder.
set(extended ${PROJECT_BINARY_DIR}/khronos)
file(COPY ${LANEWISE_HEADERS}/include/vulkan DESTINATION ${extended}
  FILES_MATCHING PATTERN *.h PATTERN vulkan_core.h EXCLUDE)
execute_process(COMMAND_ERROR_IS_FATAL ANY OUTPUT_FILE ${extended}/latest.h
  COMMAND ${LANEWISE_REGISTRY_PYTHON} ${CMAKE_CURRENT_LIST_DIR}/vk_newer.py)
file(COPY_FILE ${extended}/latest.h ${extended}/vulkan/vulkan_core.h ONLY_IF_DIFFERENT)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${newer})

# For every target, so that none can find the system's copies instead.
include_directories(BEFORE SYSTEM ${LANEWISE_HEADERS}/include ${LANEWISE_TOOLS}/include)
include_directories(BEFORE SYSTEM ${extended})
set(Vulkan_INCLUDE_DIR ${LANEWISE_HEADERS}/include)
set(GLSLANG_VALIDATOR ${LANEWISE_TOOLS}/bin/glslangValidator)
set(LANEWISE_SPIRV_GRAMMAR ${LANEWISE_HEADERS}/include/spirv/unified1/spirv.core.grammar.json)

# The command links these, and is installed with copies of them.
set(LANEWISE_SHADER_LIBRARIES
  libglslang.so.16 libglslang-default-resource-limits.so.16 libSPIRV-Tools-opt.so libSPIRV-Tools.so)
list(TRANSFORM LANEWISE_SHADER_LIBRARIES PREPEND ${LANEWISE_TOOLS}/lib/)
