# Debian's packages for the family that is built, kept beside those from conda-forge.
include(${CMAKE_CURRENT_LIST_DIR}/conda.cmake)

# lanewise_debian_prefix(<variable> <suite> <package>...)
#
# Unpacks these packages, once for all clones and build folders, and sets the variable to their root.
function(lanewise_debian_prefix variable suite)
  string(SHA1 packages "${ARGN}")
  string(SUBSTRING ${packages} 0 8 packages)
  set(prefix ${LANEWISE_DOWNLOADS}/debian-${suite}-${LANEWISE_DEBIAN_ARCHITECTURE}-${packages})
  set(${variable} ${prefix} PARENT_SCOPE)
  if(EXISTS ${prefix}/complete)
    return()
  endif()
  file(LOCK ${prefix}.lock GUARD FUNCTION)
  if(NOT EXISTS ${prefix}/complete)
    message(NOTICE "Unpacking ${prefix}")
    file(REMOVE_RECURSE ${prefix})
    execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND
      ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/unpack_debian ${prefix} ${LANEWISE_DEBIAN_ARCHITECTURE} ${suite} ${ARGN})
    file(TOUCH ${prefix}/complete)
  endif()
endfunction()
