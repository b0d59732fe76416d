# What `cmake --install` installs. No installed file holds the prefix, so the whole can be moved.
include(CMakePackageConfigHelpers)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME runtime)
install(TARGETS lanewise lanewise_driver)
install(TARGETS lanewise_capture_library DESTINATION ${CMAKE_INSTALL_LIBDIR}/lanewise)

# install_library(<file> <folder>) installs the file that a link leads to, under the link's name.
function(install_library library folder)
  cmake_path(GET library FILENAME name)
  file(REAL_PATH ${library} file)
  install(FILES ${file} RENAME ${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/${folder})
endfunction()
foreach(library IN LISTS LANEWISE_SHADER_LIBRARIES)
  install_library(${library} lanewise)
endforeach()
if(LANEWISE_PORTABLE OR LANEWISE_SHADER_RUNTIME)
  # The command shares its C++ runtime with glslang.
  set(runtime ${PROJECT_BINARY_DIR}/to_install/libstdc++.so.6)
  execute_process(COMMAND ${CMAKE_STRIP} -o ${runtime} ${LANEWISE_CXX_RUNTIME}/lib/libstdc++.so.6 COMMAND_ERROR_IS_FATAL ANY)
  install_library(${runtime} lanewise)
endif()
if(LANEWISE_PORTABLE)
  # Programs are given the loader, so that lies apart.
  install_library(${Vulkan_LIBRARY} lanewise/loader)
endif()
install(FILES ${PROJECT_BINARY_DIR}/command/cli/lanewise.bash RENAME lanewise
  DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${PROJECT_BINARY_DIR}/to_install/lanewise_icd.json DESTINATION ${CMAKE_INSTALL_DATADIR}/vulkan/icd.d)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/lanewise)

set(documents ${CMAKE_INSTALL_DATADIR}/doc/lanewise)
install(FILES README.md CONTRIBUTING.md DESTINATION ${documents})
install(DIRECTORY docs DESTINATION ${documents})

# The packages whose code or tables are linked in ask that their notices travel along.
file(STRINGS ${LANEWISE_TARGET_DIR}/packages.txt family_packages REGEX "^[a-z]")
foreach(package IN ITEMS ${family_packages}
    libcli11-dev libfmt-dev libpng-dev libwayland-dev libxcb-present-dev
    libxcb-randr0-dev libxcb-shm0-dev libxsimd-dev libxxhash-dev libzstd-dev llvm-22-dev nlohmann-json3-dev zlib1g-dev)
  install(FILES ${CMAKE_SYSROOT}/usr/share/doc/${package}/copyright RENAME ${package} DESTINATION ${documents}/notices)
endforeach()
install(DIRECTORY ${LANEWISE_HEADERS}/notices ${LANEWISE_TOOLS}/notices DESTINATION ${documents})
install(DIRECTORY ${LANEWISE_CXX_RUNTIME}/share/licenses/ DESTINATION ${documents}/notices)
if(LANEWISE_LOADER)
  install(DIRECTORY ${LANEWISE_LOADER}/notices DESTINATION ${documents})
elseif(LANEWISE_PORTABLE)
  install(FILES ${CMAKE_SYSROOT}/usr/share/doc/libvulkan1/copyright RENAME libvulkan1 DESTINATION ${documents}/notices)
endif()
# Several refer to these.
install(FILES /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/GPL-3 DESTINATION ${documents}/notices)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME embed)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Lanewise)
install(TARGETS lanewise_embed_library EXPORT Lanewise FILE_SET HEADERS)
install(EXPORT Lanewise NAMESPACE Lanewise:: FILE LanewiseConfig.cmake DESTINATION ${package})
write_basic_package_version_file(to_install/LanewiseConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/to_install/LanewiseConfigVersion.cmake DESTINATION ${package})
