find_package(nlohmann_json REQUIRED)
find_library(LANEWISE_ZSTD zstd REQUIRED)
find_library(LANEWISE_XXHASH libxxhash.a REQUIRED)
lanewise_layer(compare USES runner LIBRARIES nlohmann_json::nlohmann_json ${LANEWISE_ZSTD} ${LANEWISE_XXHASH})
# A report takes no time to write, and the JSON library much to optimize.
set_source_files_properties(report.cpp html.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
