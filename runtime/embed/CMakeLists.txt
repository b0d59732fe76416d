lanewise_layer(embed USES exec)
target_include_directories(lanewise_embed PRIVATE ${PROJECT_SOURCE_DIR}/include)

lanewise_shared_library(lanewise_embed_library lanewise-embed embed exports.map)
set_target_properties(lanewise_embed_library PROPERTIES EXPORT_NAME embed SOVERSION ${PROJECT_VERSION_MAJOR})
target_sources(lanewise_embed_library INTERFACE
  FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${PROJECT_SOURCE_DIR}/include/lanewise/compute.h)
target_compile_features(lanewise_embed_library INTERFACE cxx_std_20)
add_library(Lanewise::embed ALIAS lanewise_embed_library)
