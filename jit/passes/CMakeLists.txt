lanewise_layer(passes USES ir abi)
