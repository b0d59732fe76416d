lanewise_layer(capture_layer USES capture workload PRECOMPILE device.h)
lanewise_shared_library(lanewise_capture_library lanewise-capture capture_layer exports.map)
