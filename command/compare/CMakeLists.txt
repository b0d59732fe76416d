find_package(nlohmann_json REQUIRED)
find_library(LANEWISE_ZSTD zstd REQUIRED)
lanewise_layer(compare USES runner capture LIBRARIES nlohmann_json::nlohmann_json ${LANEWISE_ZSTD}
  PRECOMPILED_BY workload)
lanewise_unoptimized(report.cpp html.cpp)
