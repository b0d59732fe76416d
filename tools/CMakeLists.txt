# The lanewise command, from the bottom up.
foreach(folder IN ITEMS shader spirv registry workload amber bare vk compare cli)
  add_subdirectory(${folder})
endforeach()
