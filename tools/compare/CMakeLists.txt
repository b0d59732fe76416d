find_library(LANEWISE_ZSTD zstd REQUIRED)
find_library(LANEWISE_XXHASH xxhash REQUIRED)
lanewise_layer(compare USES runner LIBRARIES ${LANEWISE_ZSTD} ${LANEWISE_XXHASH})
