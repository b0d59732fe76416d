# Each folder is compared with lavapipe, and all of them with every recording that is committed here.
file(GLOB recordings CONFIGURE_DEPENDS *.lwrec)
file(GLOB entries CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)

file(GLOB workloads CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.amber)
list(LENGTH workloads all)

# Every workload is expected to pass, except those that a peer cannot run or gets wrong. For Debian 12's lavapipe they
# are these. A recording NAME.lwrec that skips some lists them in skipped_by_NAME.
set(skipped_by_lavapipe
  depth_stencil/bounds
  float/denormals
  formats/read_eac formats/read_etc2 formats/read_etc2_individual formats/vertex_snorm_minimum
  interpolation/sixteen_bits
  layouts/largest_bindings layouts/mutable_descriptors layouts/non_uniform_buffers
  sampling/anisotropic sampling/non_uniform_images sampling/sizes
  storage/atomics_int64
  subgroups/broadcast_floats subgroups/clusters subgroups/vertex_stage
  widths/double_round_even
  workgroups/explicit_layout workgroups/largest)
# It has no cooperative matrices, mesh shaders or ray tracing.
set(folders_skipped_by_lavapipe cooperative_matrices meshes ray_pipelines ray_queries)
include(../target/${CMAKE_SYSTEM_PROCESSOR}/lavapipe.cmake OPTIONAL)

# add_workload_test(<name> <passes> <argument>...) fails if fewer workloads pass than that.
function(add_workload_test name passes)
  if(CMAKE_CROSSCOMPILING)
    list(APPEND ARGN --timeout 900)  # Emulation takes about 15 times as long.
  endif()
  add_test(NAME ${name} COMMAND ${PROJECT_SOURCE_DIR}/tests/expect_passes ${passes} ${LANEWISE_COMMAND} ${ARGN}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

function(add_comparison name folder peer against)
  list(TRANSFORM workloads REPLACE "\\.amber$" "")
  list(FILTER workloads INCLUDE REGEX "^${folder}")
  list(REMOVE_ITEM workloads ${withheld_from_${peer}})
  list(TRANSFORM workloads REPLACE ".+" "tests/gpu/\\0.amber" OUTPUT_VARIABLE scripts)
  list(REMOVE_ITEM workloads ${skipped_by_${peer}})
  foreach(skipped IN LISTS folders_skipped_by_${peer})
    list(FILTER workloads EXCLUDE REGEX "^${skipped}/")
  endforeach()
  list(LENGTH workloads passes)
  add_workload_test(${name} ${passes} compare --strict ${scripts} --against ${against})
endfunction()

# The sanitizers see every workload in the tests of hashes below, and have nothing to find in lavapipe.
foreach(entry IN LISTS entries)
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry} AND NOT entry IN_LIST folders_skipped_by_lavapipe
     AND NOT LANEWISE_SANITIZE)
    add_comparison(gpu_${entry} ${entry}/ lavapipe lavapipe)
  endif()
endforeach()

foreach(recording IN LISTS recordings)
  cmake_path(GET recording STEM name)
  add_comparison(gpu_replay_${name} "" ${name} ${recording})
endforeach()

# same_bits(<name> <setting>...) holds the whole suite to the committed hashes, under these LANEWISE_* settings.
function(same_bits name)
  add_workload_test(same_bits_${name} ${all} hash tests/gpu --against tests/gpu/hashes.txt)
  list(TRANSFORM ARGN PREPEND LANEWISE_)
  set_tests_properties(same_bits_${name} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

# These workloads are too small to get hot, so LLVM has to be asked for.
same_bits(interpreter TIER=interpreter)
same_bits(compiler TIER=compiler CACHE_SIZE=0)
# The rest differ in generated code, which the sanitizers do not see.
if(NOT LANEWISE_SANITIZE)
  set(wide TIER=compiler ISA=${LANEWISE_COMMON_LEVEL} WIDTH=64 CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
  same_bits(narrow TIER=compiler ISA=baseline WIDTH=8 THREADS=1 CACHE_SIZE=0)
  same_bits(speculated SPECULATE=always CACHE_SIZE=0)
  same_bits(quick TIER=quick)
  same_bits(quick_wide TIER=quick ISA=${LANEWISE_COMMON_LEVEL} WIDTH=64)
  same_bits(wide ${wide} THREADS=7)
  same_bits(cached ${wide} THREADS=3)
  set_tests_properties(same_bits_cached PROPERTIES DEPENDS same_bits_wide)
  same_bits(supervised TIER=compiler WIDTH=16 CHECK=1 TIMEOUT=600 CACHE_SIZE=0)
  math(EXPR with_example "${all} + 1")
  add_workload_test(no_false_report ${with_example} run --check tests/gpu examples/knot.amber)
endif()

# Emulation is too slow for CI to run all of those. A slice takes every so many workloads, each tier different ones.
function(slice name first step)
  math(EXPR last "${all} - 1")
  foreach(index RANGE ${first} ${last} ${step})
    list(GET workloads ${index} workload)
    list(APPEND chosen tests/gpu/${workload})
  endforeach()
  list(LENGTH chosen passes)
  add_workload_test(slice_${name} ${passes} hash ${chosen} --against tests/gpu/hashes.txt)
  list(TRANSFORM ARGN PREPEND LANEWISE_)
  set_tests_properties(slice_${name} PROPERTIES ENVIRONMENT "LANEWISE_CACHE_SIZE=0;${ARGN}")
endfunction()
if(CMAKE_CROSSCOMPILING)
  slice(compiler 0 24 TIER=compiler)
  slice(baseline 12 48 TIER=compiler ISA=baseline)
  slice(quick 1 16 TIER=quick)
  slice(interpreter 2 24 TIER=interpreter)
endif()
add_workload_test(examples 2 run examples/squares.amber examples/knot.amber)
if(NOT LANEWISE_SANITIZE)
  add_workload_test(larger_examples 2 run examples/marbles.amber examples/meadow.amber)
endif()
