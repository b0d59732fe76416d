lanewise_layer(ir LIBRARIES lanewise_fmt)
