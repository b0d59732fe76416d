lanewise_layer(bare USES workload PRECOMPILED_BY workload)
