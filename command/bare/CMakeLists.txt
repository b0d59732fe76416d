lanewise_layer(bare USES workload)
