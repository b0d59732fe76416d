lanewise_layer(spirv_module USES shader_source)
