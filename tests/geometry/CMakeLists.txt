lanewise_test(geometry lanewise_raster lanewise_test_support PRECOMPILE raster/scene.h)
target_sources(test_geometry PRIVATE ../raster/scene.cpp)
