lanewise_layer(stages USES ir abi)
