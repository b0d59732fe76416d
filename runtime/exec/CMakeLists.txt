lanewise_layer(exec USES compiler abi LIBRARIES Threads::Threads lanewise_fmt)
