if(NOT TARGET lanewise_frontend)
  return()
endif()
lanewise_layer(compiler USES frontend stages passes llvm)
