# The lanewise command, from the bottom up.
foreach(folder IN ITEMS shader spirv registry workload amber vk cli)
  add_subdirectory(${folder})
endforeach()
