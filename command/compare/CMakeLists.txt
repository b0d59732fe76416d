find_package(nlohmann_json REQUIRED)
find_library(LANEWISE_ZSTD zstd REQUIRED)
lanewise_layer(compare USES runner capture LIBRARIES nlohmann_json::nlohmann_json ${LANEWISE_ZSTD})
# A report takes no time to write, and the JSON library much to optimize.
set_source_files_properties(report.cpp html.cpp PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON)
