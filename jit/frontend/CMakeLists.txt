set(grammar ${CMAKE_CURRENT_BINARY_DIR}/grammar.inc)
add_custom_command(OUTPUT ${grammar} VERBATIM DEPENDS module/generate_grammar.py ${LANEWISE_SPIRV_GRAMMAR}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/module/generate_grammar.py ${LANEWISE_SPIRV_GRAMMAR} ${grammar})

foreach(original IN ITEMS ${LANEWISE_TOOLS}/lib/libSPIRV-Tools.so ${LANEWISE_CXX_RUNTIME}/lib/libstdc++.so.6)
  cmake_path(GET original STEM name)
  list(APPEND copies ${CMAKE_CURRENT_BINARY_DIR}/${name}.bin)
  add_custom_command(OUTPUT ${name}.bin VERBATIM DEPENDS module/make_private.py ${original}
    COMMAND ${CMAKE_STRIP} -o ${name}.bin ${original}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/module/make_private.py ${name}.bin ${name}.bin)
endforeach()
set_source_files_properties(module/validator.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_COPIES="${CMAKE_CURRENT_BINARY_DIR}" OBJECT_DEPENDS "${copies}")

lanewise_layer(frontend USES ir abi SOURCES ${grammar} PRECOMPILE context.h)
target_include_directories(lanewise_frontend PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lanewise_frontend PRIVATE ${CMAKE_DL_LIBS})
