# lanewise_launcher(<script> <program> [<NAME=value>...])
#
# Writes a script that runs a program of the family that is built. In a cross build the kernel cannot, so tests that
# start a program name such a script, which starts the emulator.
function(lanewise_launcher script program)
  set(words ${ARGN} ${CMAKE_CROSSCOMPILING_EMULATOR} ${program})
  list(JOIN words "' '" words)
  file(CONFIGURE OUTPUT ${script} CONTENT "#!/bin/sh\nexec /usr/bin/env '${words}' \"$@\"\n" @ONLY)
  file(CHMOD ${script} PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
endfunction()

# lanewise_runnable(<variable> <program>) sets the variable to the program, or in a cross build to its launcher.
function(lanewise_runnable variable program)
  set(${variable} ${program} PARENT_SCOPE)
  if(CMAKE_CROSSCOMPILING_EMULATOR)
    cmake_path(GET program FILENAME name)
    lanewise_launcher(${PROJECT_BINARY_DIR}/emulated/${name} ${program})
    set(${variable} ${PROJECT_BINARY_DIR}/emulated/${name} PARENT_SCOPE)
  endif()
endfunction()
