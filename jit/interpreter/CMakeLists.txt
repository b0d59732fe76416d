lanewise_layer(interpreter USES passes abi LIBRARIES lanewise_target)

# Without these, loops that take a root, round or convert are not vectorized. No result depends on them.
set_source_files_properties(arithmetic.cpp PROPERTIES
  SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math")
