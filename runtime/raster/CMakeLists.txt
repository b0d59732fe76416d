lanewise_layer(raster USES exec compiler abi)
lanewise_vector_builds(raster)
