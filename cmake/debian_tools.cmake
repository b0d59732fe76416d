# Khronos' tools and layer from Debian 14, for a family that pins none from conda-forge. They get the layout and the
# names that conda-forge's have, in the build folder. They need the pinned C++ runtime, so that lies beside them.
include(${CMAKE_CURRENT_LIST_DIR}/debian.cmake)

function(lanewise_run)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND ${ARGN})
endfunction()

# lanewise_debian_tools(<variable>) sets the variable to their prefix.
function(lanewise_debian_tools variable)
  set(prefix ${PROJECT_BINARY_DIR}/khronos_tools)
  set(${variable} ${prefix} PARENT_SCOPE)
  lanewise_launcher(${prefix}/bin/glslangValidator ${prefix}/bin/glslang LD_LIBRARY_PATH=${prefix}/lib)
  if(EXISTS ${prefix}/complete)
    return()
  endif()
  lanewise_debian_prefix(root forky glslang-dev glslang-tools spirv-tools-dev spirv-tools-headers vulkan-validationlayers)
  set(libraries ${root}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  file(MAKE_DIRECTORY ${prefix}/bin ${prefix}/lib)
  file(COPY ${root}/usr/include ${root}/usr/share/vulkan DESTINATION ${prefix}/share)
  file(RENAME ${prefix}/share/include ${prefix}/include)
  file(COPY ${root}/usr/share/doc/glslang-dev ${root}/usr/share/doc/spirv-tools-dev DESTINATION ${prefix}/notices
    FILES_MATCHING PATTERN copyright)
  file(CREATE_LINK ${LANEWISE_CXX_RUNTIME}/lib/libstdc++.so.6 ${prefix}/lib/libstdc++.so.6 SYMBOLIC)

  set(backdate ${Python3_EXECUTABLE} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/backdate.py)
  lanewise_run(${backdate} ${root}/usr/bin/glslang ${prefix}/bin/glslang)
  lanewise_run(${backdate} ${libraries}/libVkLayer_khronos_validation.so ${prefix}/lib/libVkLayer_khronos_validation.so)

  # Debian has only archives. Each library is linked against those before it, and as backdate.py explains.
  set(renamed strtol strtoll strtoul strtoull)
  list(TRANSFORM renamed REPLACE ".+" "--redefine-sym=__isoc23_\\0=\\0")
  set(linked ${prefix}/lib/libstdc++.so.6)
  foreach(name IN ITEMS libSPIRV-Tools.so libSPIRV-Tools-opt.so libglslang.so.16 libglslang-default-resource-limits.so.16)
    cmake_path(GET name STEM archive)
    lanewise_run(llvm-objcopy-22 ${renamed} ${libraries}/${archive}.a ${prefix}/archive.a)
    lanewise_run(clang++-22 --target=${CMAKE_LIBRARY_ARCHITECTURE} --sysroot=${CMAKE_SYSROOT}/ -fuse-ld=lld -nostdlib++
      -shared -s -o ${prefix}/lib/${name} -Wl,-soname,${name},--no-undefined,--disable-new-dtags,-rpath,$ORIGIN
      -Wl,--whole-archive ${prefix}/archive.a -Wl,--no-whole-archive,--as-needed ${linked})
    list(PREPEND linked ${prefix}/lib/${name})
  endforeach()
  file(REMOVE ${prefix}/archive.a)
  file(TOUCH ${prefix}/complete)
endfunction()
