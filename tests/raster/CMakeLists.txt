lanewise_test(raster lanewise_raster lanewise_test_support PRECOMPILE raster/scene.h)
