lanewise_layer(exec USES compiler abi LIBRARIES Threads::Threads fmt::fmt-header-only)
