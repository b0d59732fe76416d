lanewise_layer(stages USES frontend ir abi PRECOMPILE arguments.h)
