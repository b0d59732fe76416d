lanewise_layer(passes USES ir)
