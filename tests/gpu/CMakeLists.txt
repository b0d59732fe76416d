# Each folder is compared with lavapipe, and all of them with every recording that is committed here.
file(GLOB recordings CONFIGURE_DEPENDS *.lwrec)
file(GLOB entries CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)

# A run in which every workload is skipped has checked nothing, so it fails.
function(add_workload_test name)
  add_test(NAME ${name} COMMAND lanewise ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "\n0 passed")
endfunction()

# The sanitizers see every workload in the tests of hashes below, and have nothing to find in lavapipe.
foreach(entry IN LISTS entries)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry} AND NOT LANEWISE_SANITIZE)
    add_workload_test(gpu_${entry} compare tests/gpu/${entry} --against lavapipe)
  endif()
endforeach()

foreach(recording IN LISTS recordings)
  cmake_path(GET recording STEM name)
  add_workload_test(gpu_replay_${name} compare tests/gpu --against ${recording})
endforeach()

# same_bits(<name> <setting>...) holds the whole suite to the committed hashes, under these LANEWISE_* settings.
function(same_bits name)
  add_workload_test(same_bits_${name} hash tests/gpu --against tests/gpu/hashes.txt)
  list(TRANSFORM ARGN PREPEND LANEWISE_)
  set_tests_properties(same_bits_${name} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

# These workloads are too small to get hot, so the compiler has to be asked for.
same_bits(interpreter TIER=interpreter)
same_bits(compiler TIER=compiler CACHE_SIZE=0)
# The rest differ in generated code, which the sanitizers do not see.
if(NOT LANEWISE_SANITIZE)
  set(wide TIER=compiler ISA=avx2 WIDTH=64 CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
  same_bits(narrow TIER=compiler ISA=baseline WIDTH=8 THREADS=1 CACHE_SIZE=0)
  same_bits(wide ${wide} THREADS=7)
  same_bits(cached ${wide} THREADS=3)
  set_tests_properties(same_bits_cached PROPERTIES DEPENDS same_bits_wide)
  same_bits(supervised TIER=compiler WIDTH=16 CHECK=1 TIMEOUT=600 CACHE_SIZE=0)
  add_workload_test(no_false_report run --check tests/gpu examples/knot.amber)
endif()

add_workload_test(examples run examples/squares.amber examples/knot.amber)
