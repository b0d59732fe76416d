find_package(nlohmann_json REQUIRED)
find_library(LANEWISE_XXHASH libxxhash.a REQUIRED)
lanewise_layer(capture USES calls LIBRARIES nlohmann_json::nlohmann_json ${LANEWISE_XXHASH})
# The journal is small, and the JSON library takes long to optimize.
set_source_files_properties(encoding.cpp PROPERTIES COMPILE_OPTIONS $<IF:$<CONFIG:Debug>,-O0,-O1>
  SKIP_PRECOMPILE_HEADERS ON)
