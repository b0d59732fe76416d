lanewise_layer(abi)
