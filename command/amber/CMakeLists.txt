lanewise_layer(amber USES workload)
