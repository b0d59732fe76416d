lanewise_layer(rays USES exec compiler abi)
lanewise_vector_builds(rays)
