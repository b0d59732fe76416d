lanewise_layer(ir LIBRARIES fmt::fmt-header-only)
