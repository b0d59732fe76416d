lanewise_layer(compiler USES frontend stages passes llvm)
