# Programs are run under these tools with the driver as it is released, which has no sanitizer of its own. The tools do
# not work under qemu.
if(LANEWISE_SANITIZE OR CMAKE_CROSSCOMPILING)
  return()
endif()

lanewise_test(sanitizers lanewise_test_vulkan)
set(program $<TARGET_FILE:test_sanitizers>)
# The runtime intercepts memcpy, with which the tests read and write mapped memory. It needs fixed addresses.
set(thread_sanitizer setarch -R env LD_PRELOAD=libtsan.so.2)

add_test(NAME thread_sanitizer_quiet COMMAND ${thread_sanitizer} ${program})
add_test(NAME thread_sanitizer_finds_race COMMAND ${thread_sanitizer} ${program} --no-skip -tc=*too*early*)
set_tests_properties(thread_sanitizer_finds_race PROPERTIES
  PASS_REGULAR_EXPRESSION "ThreadSanitizer: data race.*test_sanitizers.*liblanewise")
add_test(NAME valgrind COMMAND valgrind --quiet --error-exitcode=1 ${program} -tc=*copies*)
