# Fails if a file under FOLDER includes a project header from outside the folders that ALLOWED matches.
file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.h)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^#include \"(command|jit|runtime)/")
  list(FILTER includes EXCLUDE REGEX "\"(${ALLOWED})/")
  if(includes)
    message(FATAL_ERROR "${file} reaches into a layer that it may not use: ${includes}")
  endif()
endforeach()
