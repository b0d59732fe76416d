lanewise_layer(codecs USES ir abi)
