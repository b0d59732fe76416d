# Each folder is compared with lavapipe, and all of them with every recording that is committed here.
file(GLOB recordings CONFIGURE_DEPENDS *.lwrec)
file(GLOB entries CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)

# A run in which every workload is skipped has checked nothing, so it fails.
function(add_workload_test name)
  add_test(NAME ${name} COMMAND lanewise ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "\n0 passed")
endfunction()

foreach(entry IN LISTS entries)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
    add_workload_test(gpu_${entry} compare tests/gpu/${entry} --against lavapipe)
  endif()
endforeach()

foreach(recording IN LISTS recordings)
  cmake_path(GET recording STEM name)
  add_workload_test(gpu_replay_${name} compare tests/gpu --against ${recording})
endforeach()

# These workloads are too small to get hot, so each tier has to be asked for.
foreach(tier interpreter compiler)
  add_workload_test(same_bits_${tier} hash tests/gpu --against tests/gpu/hashes.txt)
  set_tests_properties(same_bits_${tier} PROPERTIES ENVIRONMENT "LANEWISE_TIER=${tier};LANEWISE_CACHE_SIZE=0")
endforeach()

add_workload_test(examples run examples/squares.amber examples/knot.amber)
