lanewise_layer(amber USES workload PRECOMPILED_BY workload)
