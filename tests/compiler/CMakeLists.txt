lanewise_test(compiler lanewise_test_support lanewise_fmt)
file(GLOB family_sources CONFIGURE_DEPENDS ../target/${CMAKE_SYSTEM_PROCESSOR}/*.cpp)
target_sources(test_compiler PRIVATE ${family_sources})
