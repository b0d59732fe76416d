lanewise_layer(embed USES exec)
target_include_directories(lanewise_embed PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_features(lanewise_embed PUBLIC cxx_std_20)
add_library(Lanewise::embed ALIAS lanewise_embed)
