lanewise_test(raster lanewise_raster lanewise_test_support)
target_compile_definitions(test_raster PRIVATE LANEWISE_SHARED_SHADERS="${PROJECT_SOURCE_DIR}/../shared/shaders")
